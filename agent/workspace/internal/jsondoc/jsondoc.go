// Package jsondoc reads the JSON files that people write, with comments and trailing
// commas, and changes one member of such a file while the order, layout and comments of
// the rest stay as they are.
package jsondoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"reasonix/providers/phrase"
)

const space = " \t\r\n"

// Set gives the member at path a value, adding objects as needed. A nil value
// removes it.
func Set(text string, path []string, value any) (string, error) {
	if Blank(text) {
		text = strings.TrimLeft(strings.TrimRight(text, space)+newline(text), space) + "{}" + newline(text)
	}
	at, err := parse(text)
	if err != nil {
		return "", err
	}
	for depth, key := range path {
		object, ok := at.Value.(*hujson.Object)
		if !ok {
			return "", phrase.Errorf("an object is needed where the file has another value")
		}
		i := slices.IndexFunc(object.Members, func(m hujson.ObjectMember) bool { return name(m) == key })
		switch {
		case i < 0 && value == nil:
			return text, nil
		case i < 0:
			return add(text, at, object.Members, path[depth:], value), nil
		case depth < len(path)-1:
			at = object.Members[i].Value
		case value == nil:
			return remove(text, at, object.Members, i), nil
		default:
			return replace(text, object.Members[i], path, value)
		}
	}
	return text, nil
}

func name(m hujson.ObjectMember) string { return m.Name.Value.(hujson.Literal).String() }

// comma returns the offset of the one that follows a member, or -1.
func comma(text string, m hujson.ObjectMember) int {
	if at := m.Value.EndOffset + len(m.Value.AfterExtra); text[at] == ',' {
		return at
	}
	return -1
}

// replace changes a table entry by entry. The comments in any other value move above it.
func replace(text string, m hujson.ObjectMember, path []string, value any) (_ string, err error) {
	old, wasObject := m.Value.Value.(*hujson.Object)
	if table, ok := value.(map[string]string); ok && wasObject {
		for _, entry := range old.Members {
			if _, stays := table[name(entry)]; !stays && err == nil {
				text, err = Set(text, append(slices.Clip(path), name(entry)), nil)
			}
		}
		for _, key := range slices.Sorted(maps.Keys(table)) {
			if err == nil {
				text, err = Set(text, append(slices.Clip(path), key), table[key])
			}
		}
		return text, err
	}
	indent, comments := indentAt(text, m.Name.StartOffset), ""
	bare := m.Value
	bare.BeforeExtra, bare.AfterExtra = nil, nil
	for part := range bare.All() {
		extras := []hujson.Extra{part.BeforeExtra, part.AfterExtra}
		switch inner := part.Value.(type) {
		case *hujson.Array:
			extras = append(extras, inner.AfterExtra)
		case *hujson.Object:
			extras = append(extras, inner.AfterExtra)
		}
		for _, extra := range extras {
			if comment := strings.Trim(string(extra), space); comment != "" {
				comments += comment + newline(text) + indent
			}
		}
	}
	return text[:m.Name.StartOffset] + comments + text[m.Name.StartOffset:m.Value.StartOffset] + render(text, value, indent) + text[m.Value.EndOffset:], nil
}

func remove(text string, object hujson.Value, members []hujson.ObjectMember, i int) string {
	m := members[i]
	before, after := text[:m.Name.StartOffset], text[m.Value.EndOffset:]
	if at := comma(text, m); at >= 0 {
		after = text[m.Value.EndOffset:at] + text[at+1:]
	} else if i > 0 {
		at = comma(text, members[i-1])
		before = before[:at] + before[at+1:]
		if line := strings.TrimRight(before, " \t"); len(line) == at {
			return line + after
		}
	}
	if len(members) == 1 && strings.Trim(before[object.StartOffset+1:], space) == "" && strings.TrimLeft(after, space)[0] == '}' {
		return text[:object.StartOffset+1] + strings.TrimLeft(after, space)
	}
	// A line that is left empty goes.
	rest, line := strings.TrimLeft(after, " \t"), strings.TrimRight(before, " \t")
	if end, ok := strings.CutPrefix(strings.TrimPrefix(rest, "\r"), "\n"); ok && strings.HasSuffix(line, "\n") {
		return line + end
	}
	return before + rest
}

// add writes after the last member and its comments, with a trailing comma if that has one.
func add(text string, object hujson.Value, members []hujson.ObjectMember, path []string, value any) string {
	for _, key := range slices.Backward(path[1:]) {
		value = map[string]any{key: value}
	}
	return addLine(text, object, members, func(indent string) string {
		return newline(text) + indent + render(text, path[0], "") + ": " + render(text, value, indent)
	})
}

func addLine(text string, object hujson.Value, members []hujson.ObjectMember, line func(indent string) string) string {
	end := len(strings.TrimRight(text[:object.EndOffset-1], space))
	if len(members) == 0 {
		outer := indentAt(text, object.StartOffset)
		return text[:end] + line(outer+indentUnit(text)) + newline(text) + outer + text[object.EndOffset-1:]
	}
	last := members[len(members)-1]
	added := line(indentAt(text, last.Name.StartOffset))
	if comma(text, last) >= 0 {
		return text[:end] + added + "," + text[end:]
	}
	return text[:last.Value.EndOffset] + "," + text[last.Value.EndOffset:end] + added + text[end:]
}

func render(text string, value any, indent string) string {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	enc.SetIndent(indent, indentUnit(text))
	enc.Encode(value) // settings hold nothing that JSON cannot
	return strings.ReplaceAll(strings.TrimSuffix(out.String(), "\n"), "\n", newline(text))
}

func indentAt(text string, at int) string {
	line := text[strings.LastIndexByte(text[:at], '\n')+1 : at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func indentUnit(text string) string {
	return cmp.Or(indentAt(text, max(0, strings.IndexByte(text, '"'))), "  ")
}

func newline(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}
