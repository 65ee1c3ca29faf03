package arguments

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// restate returns a value as one of another type, or nil unless that is plainly what it means.
func restate(raw json.RawMessage, want kind) json.RawMessage {
	got, text := kindOf(raw), string(raw)
	if got == kindString {
		text = strings.TrimSpace(unquote(raw))
	}
	var inner kind
	if json.Valid([]byte(text)) {
		inner = kindOf([]byte(text))
	}
	switch {
	case got == kindNull:
	case want == kindString && got != kindArray && got != kindObject:
		return encode(text)
	case want == kindBoolean:
		return map[string]json.RawMessage{
			"true": []byte("true"), "yes": []byte("true"), "1": []byte("true"),
			"false": []byte("false"), "no": []byte("false"), "0": []byte("false"),
		}[strings.ToLower(text)]
	case inner == want && want != kindNull, want == kindNumber && inner == kindInteger:
		return []byte(text)
	case want == kindInteger && inner == kindNumber:
		if n, err := strconv.ParseFloat(text, 64); err == nil && n == math.Trunc(n) && math.Abs(n) < 1<<53 {
			return []byte(strconv.FormatFloat(n, 'f', 0, 64))
		}
	case want == kindArray && strings.HasPrefix(text, "["):
		return quotedList(text)
	case want == kindArray && (inner == kindObject || !strings.ContainsAny(text, ",\n") && text != ""):
		// Text with a comma or a line end could be one item or several.
		return enclose('[', [][]byte{raw}, ']')
	}
	return nil
}

// quotedList reads a list of strings as Python prints one. YAML reads that alike,
// escapes aside.
func quotedList(text string) json.RawMessage {
	var list []string
	if !strings.HasPrefix(text, "['") || strings.Contains(text, `\`) || yaml.Unmarshal([]byte(text), &list) != nil {
		return nil
	}
	return encode(list)
}

func unquote(raw json.RawMessage) (text string) {
	_ = json.Unmarshal(raw, &text) // what is no string has no text
	return text
}
