// Package mend undoes what models and gateways commonly do to a reply: a tool's name
// or arguments garbled in a way whose meaning is plain, and text that goes round in a loop.
package mend

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"reasonix/providers"
)

// Name returns the offered tool that a garbled name stands for, or else the name.
// Servers leave their model's markup on it, as in functions.bash:0 or
// bash<|channel|>commentary, and gateways join its repeats.
func Name(name string, offered []providers.ToolSchema) string {
	if slices.ContainsFunc(offered, func(tool providers.ToolSchema) bool { return tool.Name == name }) {
		return name
	}
	bare, _, _ := strings.Cut(name, "<")
	bare = strings.TrimRight(strings.TrimSpace(bare), "()")
	for _, namespace := range []string{"functions.", "functions:", "tools.", "default_api.", "default_api:"} {
		bare = strings.TrimPrefix(bare, namespace)
	}
	bare, _, _ = strings.Cut(bare, ":")
	for _, tool := range offered {
		if copies := len(bare) / len(tool.Name); copies > 0 && strings.EqualFold(bare, strings.Repeat(tool.Name, copies)) {
			return tool.Name
		}
	}
	return name
}

// Arguments returns the one JSON object that was meant, or false if that is in any doubt.
// It never completes an object, since half a command is not the command.
func Arguments(written string) (string, bool) {
	text := strings.TrimSpace(written)
	if isObject(text) {
		return written, true
	}
	if text == "null" {
		return "{}", true
	}
	json.Unmarshal([]byte(text), &text) // some wrap the object in a string
	if inner, fenced := strings.CutPrefix(text, "```"); fenced {
		text = strings.TrimSuffix(strings.TrimPrefix(inner, "json"), "```")
	}
	return onlyObject(escapeControls(text))
}

func isObject(text string) bool { return strings.HasPrefix(text, "{") && json.Valid([]byte(text)) }

// onlyObject reads a run of objects that are all the same, or empty.
func onlyObject(text string) (only string, ok bool) {
	for values := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		switch err := values.Decode(&value); {
		case err == io.EOF:
			return only, only != ""
		case err != nil || value[0] != '{':
			return "", false
		case only == "" || only == "{}":
			only = string(value)
		case string(value) != only && string(value) != "{}":
			return "", false
		}
	}
}

// escapeControls escapes the line breaks and tabs that stand raw in strings.
func escapeControls(text string) string {
	var out strings.Builder
	inString, escaped := false, false
	for _, b := range []byte(text) {
		if inString && !escaped && b < ' ' {
			fmt.Fprintf(&out, `\u%04x`, b)
			continue
		}
		inString = inString != (b == '"' && !escaped)
		escaped = b == '\\' && !escaped
		out.WriteByte(b)
	}
	return out.String()
}
