package lsp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
)

// The codes of a server's refusals.
const (
	contentModified = -32801
	serverCancelled = -32802
)

const capabilities = `{"workspace":{"didChangeWatchedFiles":{"dynamicRegistration":true}},"window":{"workDoneProgress":true},
	"textDocument":{"documentSymbol":{"hierarchicalDocumentSymbolSupport":true},"diagnostic":{"dynamicRegistration":true},
	"publishDiagnostics":{"versionSupport":true,"relatedInformation":true}},"experimental":{"serverStatusNotification":true}}`

// position counts from 0, and its characters in UTF-16.
type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct{ Start, End position }

type location struct {
	URI   uri
	Range span
}

// locations is one, a list, or null.
type locations []location

func (l *locations) UnmarshalJSON(text []byte) error {
	if bytes.HasPrefix(text, []byte("{")) {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]location)(l))
}

type diagnostic struct {
	Range    span
	Severity int
	Message  string
}

// textDocument names one, with whatever else a message says of it.
type textDocument struct {
	URI      uri     `json:"uri"`
	Language string  `json:"languageId,omitempty"`
	Version  int     `json:"version,omitempty"`
	Text     *string `json:"text,omitempty"`
}

// about is the parameters of a message on a document.
type about struct {
	Document textDocument    `json:"textDocument"`
	Position *position       `json:"position,omitempty"`
	Context  json.RawMessage `json:"context,omitempty"`
	Changes  []wholeText     `json:"contentChanges,omitempty"`
}

type wholeText struct {
	Text string `json:"text"`
}

type uri string

func uriOf(path string) uri {
	return uri((&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String())
}

// path is "" for what is not a file.
func (u uri) path() string {
	address, err := url.Parse(string(u))
	if err != nil || address.Scheme != "file" {
		return ""
	}
	rest := strings.TrimPrefix(address.Path, "/")
	if drive := filepath.VolumeName(rest); drive != "" {
		return strings.ToUpper(drive) + filepath.FromSlash(rest[len(drive):])
	}
	return address.Path
}

func frame(message []byte) []byte {
	return fmt.Appendf(nil, "Content-Length: %d\r\n\r\n%s", len(message), message)
}

// unframe is a bufio.SplitFunc. Whatever a wrapper script prints first passes as a header.
func unframe(data []byte, _ bool) (advance int, message []byte, err error) {
	head, rest, whole := bytes.Cut(data, []byte("\r\n\r\n"))
	if !whole {
		return 0, nil, nil
	}
	_, value, _ := strings.Cut(strings.ToLower(string(head)), "content-length:")
	value, _, _ = strings.Cut(value, "\n")
	size, err := strconv.Atoi(strings.TrimSpace(value))
	if err != nil || size < 0 {
		return 0, nil, fmt.Errorf("no length in the header %.100q", head)
	} else if len(rest) < size {
		return 0, nil, nil
	}
	return len(data) - len(rest) + size, rest[:size], nil
}
