// Package jsondoc changes one member of a JSON file and leaves the order and
// layout of the rest as they are.
package jsondoc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"reasonix/providers/phrase"
)

const space = " \t\r\n"

// member is a key, which begins at start, and its value, which spans from to to.
type member struct {
	key             string
	start, from, to int
}

// Set gives the member at path a value, adding objects as needed. A nil value
// removes it.
func Set(text string, path []string, value any) (string, error) {
	if strings.Trim(text, space) == "" {
		text = "{}\n"
	}
	from := len(text) - len(strings.TrimLeft(text, space))
	for ; ; path = path[1:] {
		list, end, err := members(text, from)
		if err != nil {
			return "", err
		}
		i := slices.IndexFunc(list, func(m member) bool { return m.key == path[0] })
		switch {
		case i < 0 && value == nil:
			return text, nil
		case i < 0:
			return add(text, from, end, list, path, value), nil
		case len(path) > 1:
			from = list[i].from
		case value != nil:
			return text[:list[i].from] + render(text, value, indentAt(text, list[i].start)) + text[list[i].to:], nil
		case i > 0:
			return text[:list[i-1].to] + text[list[i].to:], nil
		case len(list) > 1:
			return text[:list[0].start] + text[list[1].start:], nil
		default:
			return text[:from+1] + text[end:], nil
		}
	}
}

// members lists the object that opens at from, and finds its closing brace.
func members(text string, from int) (list []member, end int, err error) {
	dec := json.NewDecoder(strings.NewReader(text[from:]))
	if opener, err := dec.Token(); err != nil || opener != json.Delim('{') {
		return nil, 0, cmp.Or(err, phrase.Errorf("an object is needed where the file has another value"))
	}
	offset := func() int { return from + int(dec.InputOffset()) }
	for dec.More() {
		start := len(text) - len(strings.TrimLeft(text[offset():], space+","))
		key, err := dec.Token()
		var value json.RawMessage
		if err = cmp.Or(err, dec.Decode(&value)); err != nil {
			return nil, 0, err
		}
		list = append(list, member{key.(string), start, offset() - len(value), offset()})
	}
	_, err = dec.Token()
	return list, offset() - 1, err
}

func add(text string, from, end int, list []member, path []string, value any) string {
	for _, key := range slices.Backward(path[1:]) {
		value = map[string]any{key: value}
	}
	line := func(indent string) string {
		return newline(text) + indent + render(text, path[0], "") + ": " + render(text, value, indent)
	}
	if len(list) == 0 {
		outer := indentAt(text, from)
		return text[:from+1] + line(outer+indentUnit(text)) + newline(text) + outer + text[end:]
	}
	last := list[len(list)-1]
	return text[:last.to] + "," + line(indentAt(text, last.start)) + text[last.to:]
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
