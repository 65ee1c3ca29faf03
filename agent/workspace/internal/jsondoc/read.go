package jsondoc

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// SyntaxError is a place where a file is not JSON.
type SyntaxError struct {
	Line    int
	Problem string
}

func (e *SyntaxError) Error() string { return e.Problem }

// maxNesting is encoding/json's own limit. The library's parser has none.
const maxNesting = 10_000

func parse(text string) (hujson.Value, error) {
	for depth, i := 0, 0; i < len(text); i++ {
		if c := text[i]; c == '[' || c == '{' {
			depth++
		} else if c == ']' || c == '}' {
			depth = max(0, depth-1)
		}
		if depth > maxNesting {
			return hujson.Value{}, &SyntaxError{1 + strings.Count(text[:i], "\n"), "exceeded max depth"}
		}
	}
	// A comment on the last line needs its end.
	root, err := hujson.Parse([]byte(text + "\n"))
	if err == nil {
		return root, nil
	}
	bad := &SyntaxError{Line: 1}
	place, problem, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
	fmt.Sscanf(place, "line %d", &bad.Line)
	bad.Line, bad.Problem = min(bad.Line, 1+strings.Count(strings.TrimRight(text, space), "\n")), problem
	return root, bad
}

// Blank reports whether text has nothing but comments.
func Blank(text string) bool {
	_, err := parse(text + "\n{}")
	return err == nil
}

// Unmarshal is json.Unmarshal for a file that may have comments and trailing commas. A
// Blank one leaves into as it is.
func Unmarshal[T any](text string, into *T) error {
	root, err := parse(text)
	if err != nil && Blank(text) {
		return nil
	} else if err != nil {
		return err
	}
	root.Standardize()
	return json.Unmarshal(root.Pack(), into)
}
