package document

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"reasonix/providers/phrase"
)

// Document is a Markdown file and its frontmatter.
//
// What people write there is often not YAML: "description: Use when: X" and
// "argument-hint: [a] [b]" are both common. So the fields are split by their
// lines, and YAML reads one value at a time, where it can. Keys match in any
// letter case, with or without hyphens and underscores.
type Document struct {
	Body   string
	fields map[string]string
}

// Load reads and parses a file.
func (open Opener) Load(path string) (Document, error) {
	text, err := open.Read(path)
	if err != nil {
		return Document{}, err
	}
	return Parse(text)
}

// Parse splits text with LF line ends into frontmatter, if any, and body.
func Parse(text string) (Document, error) {
	text = strings.TrimSpace(text)
	lines := strings.Split(text, "\n")
	if !isFence(strings.TrimSpace(lines[0])) {
		return Document{Body: text}, nil
	}
	lines = lines[1:]
	first := slices.IndexFunc(lines, hasContent)
	if first < 0 {
		return Document{Body: text}, nil
	}
	if _, _, ok := cutKey(strings.TrimSpace(lines[first])); !ok && !isFence(lines[first]) {
		return Document{Body: text}, nil // It opens with a horizontal rule.
	}
	margin := indent(lines[first])
	end := slices.IndexFunc(lines, func(line string) bool {
		return indent(line) <= margin && isFence(strings.TrimSpace(line))
	})
	if end < 0 {
		return Document{}, phrase.Errorf(`its frontmatter never ends; add a line "---" after the last field`)
	}
	return Document{strings.TrimSpace(strings.Join(lines[end+1:], "\n")), splitFields(lines[:end])}, nil
}

// Format returns a file with header, a struct with yaml tags, as frontmatter.
func Format[Header any](header Header, body string) ([]byte, error) {
	fields, err := yaml.Marshal(header)
	return []byte("---\n" + string(fields) + "---\n\n" + strings.TrimSpace(body) + "\n"), err
}

// Keys lists the fields in order, in lower case without hyphens or underscores.
func (d Document) Keys() []string { return slices.Sorted(maps.Keys(d.fields)) }

// Text returns a field of prose on one line. A "#" in it starts no comment.
func (d Document) Text(key string) string {
	raw := d.fields[canonical(key)]
	if strings.IndexAny(strings.TrimSpace(raw), `"'|>`) == 0 {
		return d.Word(key)
	}
	return OneLine(raw)
}

// Word returns a field that holds a name or a number, less any comment.
func (d Document) Word(key string) string {
	raw := d.fields[canonical(key)]
	if word, ok := decode[string](raw); ok {
		return OneLine(word)
	}
	if marker, rest, _ := strings.Cut(raw, "\n"); strings.Trim(marker, " \t|>+-") == "" {
		return OneLine(rest) // A block indented with tabs, or not at all.
	}
	return OneLine(raw)
}

// Bool reports whether a field says yes.
func (d Document) Bool(key string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(d.Word(key)))
}

// List returns a YAML list, or the words of a field divided by commas or spaces.
// Parentheses keep a word together, as in "Bash(git log:*)".
func (d Document) List(key string) []string {
	if items, ok := decode[[]string](d.fields[canonical(key)]); ok {
		return items
	}
	var items []string
	depth, item := 0, []rune{}
	for _, r := range d.Word(key) + " " {
		if r == '(' {
			depth++
		} else if r == ')' {
			depth--
		}
		if depth > 0 || !strings.ContainsRune(` ,，[]"'`, r) {
			item = append(item, r)
			continue
		}
		if len(item) > 0 && string(item) != "-" {
			items = append(items, string(item))
		}
		item = item[:0]
	}
	return items
}

// Section returns the fields nested under key.
func (d Document) Section(key string) Document {
	return Document{fields: splitFields(strings.Split(d.fields[canonical(key)], "\n"))}
}

// Summary is the description field, or else the body's first line of text.
func (d Document) Summary() string {
	if text := d.Text("description"); text != "" {
		return text
	}
	for line := range strings.Lines(d.Body) {
		if text := OneLine(strings.TrimLeft(line, "#- \t")); text != "" {
			return Clip(text, 120)
		}
	}
	return ""
}

func decode[Value any](raw string) (Value, bool) {
	var field struct{ Value Value }
	if raw == "" { // as most are, of every skill, in every turn
		return field.Value, true
	}
	err := yaml.Unmarshal([]byte("value: "+raw), &field)
	return field.Value, err == nil
}

// splitFields maps each key to the raw text of its value, which runs to the next
// key at the same depth.
func splitFields(lines []string) map[string]string {
	values := map[string][]string{}
	margin, current := -1, ""
	for _, line := range lines {
		if margin < 0 && hasContent(line) {
			margin = indent(line)
		}
		if margin < 0 {
			continue
		}
		line = line[min(margin, indent(line)):]
		if key, value, ok := cutKey(line); ok {
			current = canonical(key)
			values[current] = []string{value}
		} else if current != "" && !strings.HasPrefix(line, "#") {
			values[current] = append(values[current], line)
		}
	}
	fields := make(map[string]string, len(values))
	for key, parts := range values {
		fields[key] = strings.Join(parts, "\n")
	}
	return fields
}

func cutKey(line string) (key, value string, ok bool) {
	colon := strings.IndexAny(line, ":：")
	if colon < 1 || indent(line) > 0 {
		return "", "", false
	}
	key = strings.Trim(line[:colon], `"' `)
	foreign := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' }
	if key == "" || key[0] == '-' || strings.ContainsFunc(key, foreign) {
		return "", "", false
	}
	return key, strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(line[colon:], ":"), "：")), true
}

func canonical(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "-", ""), "_", ""))
}

func isFence(line string) bool { return len(line) >= 3 && strings.Trim(line, "-") == "" }

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func hasContent(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}
