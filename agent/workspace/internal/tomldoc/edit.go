package tomldoc

import (
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"reasonix/providers/phrase"
)

// Set gives the key at path a value, adding its table if need be.
func Set(text string, path Path, value any) (string, error) {
	return change(text, path, value, func(statements []statement) string {
		if i := slices.IndexFunc(statements, func(s statement) bool { return !s.header && s.path.is(path) }); i >= 0 {
			s := statements[i]
			return text[:s.from] + restyle(text[s.from:s.to], value, newline(text)) + text[s.to:]
		}
		return insert(cut(text, statements, path), path, Inline(value))
	})
}

// Remove deletes a key, a table or an entry of an array of tables.
func Remove(text string, path Path) (string, error) {
	return change(text, path, nil, func(statements []statement) string { return cut(text, statements, path) })
}

// Append adds an entry, which is a struct, to the array of tables under key.
func Append(text, key string, entry any) (string, error) {
	path := Path{key, strconv.Itoa(maxIndex)}
	return change(text, path, entry, func(statements []statement) string {
		lines := []string{"[[" + key + "]]"}
		for _, f := range Fields(entry) {
			if !f.Omitted {
				lines = append(lines, f.Key+" = "+Inline(f.Value))
			}
		}
		return appendBlock(text, lines...)
	})
}

// change makes one edit twice, on the parsed tree and on the text, and returns
// the text only if the two agree. A nil value removes.
func change(text string, path Path, value any, edit func([]statement) string) (string, error) {
	var before, after, parsed map[string]any
	if _, err := toml.Decode(text, &before); err != nil {
		return "", err
	}
	if value != nil {
		if _, err := toml.Decode("v = "+Inline(value), &parsed); err != nil {
			return "", err
		}
	}
	want := put(before, path, parsed["v"])
	statements := scan(text)
	inside := func(s statement) bool { return !s.header && len(s.path) < len(path) && path.under(s.path) }
	if i := slices.IndexFunc(statements, inside); i < 0 {
		text = edit(statements)
	} else if s, whole := statements[i], get(want, statements[i].path); whole != nil {
		text = text[:s.from] + Inline(whole) + text[s.to:] // the key is part of an inline table or array
	}
	if _, err := toml.Decode(text, &after); err != nil || !sameTree(after, want) {
		return "", phrase.Errorf("the file is laid out in a way that cannot be changed safely; make this change by hand")
	}
	return text, nil
}

// cut deletes everything under path, with the comments inside its tables.
func cut(text string, statements []statement, path Path) string {
	for i, s := range slices.Backward(statements) {
		if !s.path.under(path) {
			continue
		}
		if !s.header && s.depth >= len(path) {
			s.start = statements[i-1].end
		} else if nl := newline(text); s.header && strings.HasSuffix(text[:s.start], nl+nl) {
			s.start -= len(nl)
		}
		text = text[:s.start] + text[s.end:]
	}
	return text
}

// insert adds a key after the last of its table's own keys.
func insert(text string, path Path, literal string) string {
	table, at, depth := path[:len(path)-1], -1, 0
	for _, s := range scan(text) {
		switch {
		case s.header && s.path.is(table):
			at, depth = s.end, len(table)
		case !s.header && s.depth <= len(table) && s.path.under(table):
			at, depth = s.end, s.depth
		}
	}
	nl := newline(text)
	switch {
	case at < 0 && len(table) > 0:
		return appendBlock(text, "["+dotted(table)+"]", dotted(path[len(table):])+" = "+literal)
	case at < 0 && text != "":
		return dotted(path) + " = " + literal + nl + nl + text
	}
	at = max(at, 0)
	return endLine(text[:at], nl) + dotted(path[depth:]) + " = " + literal + nl + text[at:]
}

func appendBlock(text string, lines ...string) string {
	nl := newline(text)
	if text = endLine(text, nl); text != "" && !strings.HasSuffix(text, nl+nl) {
		text += nl
	}
	return text + strings.Join(lines, nl) + nl
}

func newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func endLine(text, nl string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + nl
}

// restyle writes a list one item a line if the old one was, and keeps each
// comment with its item. Comment lines above a removed item go last.
func restyle(old string, value any, nl string) string {
	items, isList := value.([]string)
	if !isList || !strings.HasPrefix(old, "[") || !strings.Contains(old, "\n") {
		return Inline(value)
	}
	type notes struct{ above, beside string }
	byItem, item, above := map[string]notes{}, "", ""
	var order []string
	for s, fresh := (scanner{text: old}), true; s.at < len(old); {
		switch start := s.at; s.peek() {
		case '"', '\'':
			s.quoted()
			var one struct{ V string }
			toml.Decode("v = "+old[start:s.at], &one) // it has been parsed as part of the file
			item, fresh, order = one.V, false, append(order, one.V)
			byItem[item], above = notes{byItem[item].above + above, byItem[item].beside}, ""
		case '#':
			s.toLineEnd()
			if comment := strings.TrimSpace(old[start:s.at]); fresh {
				above += "  " + comment + nl
			} else {
				byItem[item] = notes{byItem[item].above, byItem[item].beside + " " + comment}
			}
		default:
			fresh = fresh || s.peek() == '\n'
			s.at++
		}
	}
	out := "[" + nl
	for _, item := range items {
		out += byItem[item].above + "  " + Inline(item) + "," + byItem[item].beside + nl
		delete(byItem, item)
	}
	for _, item := range order {
		out += byItem[item].above
		delete(byItem, item)
	}
	return out + above + "]"
}
