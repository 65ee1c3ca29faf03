// Package source reads one TOML file of settings, names its lines, and edits its entries.
package source

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/internal/tomldoc"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// The limits on a settings file, and on each kind of entry in it.
const (
	MaxSize    = 1 << 20
	MaxEntries = 500
)

// Error is a setting that cannot be used. Its kind is refusal.Invalid.
type Error struct {
	File string
	Line int
	// Message gives the cause and the remedy.
	Message phrase.Phrase
}

// At is the error for a line of a file.
func At(file string, line int, message phrase.Phrase) *Error { return &Error{file, line, message} }

func (e *Error) Error() string { return e.Phrase().String() }

// Phrase implements phrase.Speaker.
func (e *Error) Phrase() phrase.Phrase {
	return phrase.New("%s: line %d: %s", e.File, e.Line, e.Message)
}

func (e *Error) Unwrap() error { return refusal.Invalid }

// File is one TOML file of settings.
type File struct {
	Path, Text string
	Tree       bind.Table
	// Project is set unless it is the user's.
	Project bool
}

// ReadText returns "" for a file that does not exist. It looks before it reads
// because a project could put a pipe or a device under a settings file's name.
func ReadText(path string, limit int64) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", refusal.Invalid.Errorf("%s is not a regular file; move it away", path)
	case info.Size() > limit:
		return "", refusal.Invalid.Errorf("%s is larger than the limit of %d MB; check that it is the right file", path, limit>>20)
	}
	return disk.ReadText(path)
}

// Read reads and parses a file, which need not exist.
func Read(path string, project bool) (*File, error) {
	text, err := ReadText(path, MaxSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, text, project)
}

// Parse gives a mistake in the text its line and its remedy.
func Parse(path, text string, project bool) (*File, error) {
	if line := tomldoc.TooDeep(text); line > 0 {
		return nil, At(path, line, phrase.New("tables and lists nest too deeply here; check for a missing ] or }"))
	}
	f := &File{Path: path, Text: text, Project: project}
	_, err := toml.Decode(text, &f.Tree)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		message := phrase.New("%s; correct the TOML there", syntax.Message)
		if strings.Contains(syntax.Message, "escape") || strings.Contains(syntax.Message, "hexadecimal") {
			message = phrase.New(`%s; put text with backslashes in single quotes, as in 'C:\Users'`, syntax.Message)
		} else if strings.Contains(syntax.Message, "expected value") {
			message = phrase.New(`%s; put text in straight quotes, as in name = "text"`, syntax.Message)
		}
		// The parser blames a line that ends too soon on the one after it.
		line := syntax.Position.Line
		if strings.Contains(syntax.Message, `'\n'`) {
			line = 1 + strings.Count(text[:min(syntax.Position.Start, len(text))], "\n")
		}
		return nil, At(path, line, message)
	}
	return f, err
}

// Locate words a problem with the key at path as an error at its line.
func (f *File) Locate(bad *bind.Error) *Error {
	return At(f.Path, tomldoc.Line(f.Text, bad.Path), (&bind.Error{Path: KeysOf(bad), Problem: bad.Problem}).Phrase())
}

// KeysOf is the path of a problem without the numbers of entries.
func KeysOf(bad *bind.Error) (keys tomldoc.Path) {
	for _, key := range bad.Path {
		if _, err := strconv.Atoi(key); err != nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// Entries takes an array of tables out of the tree.
func (f *File) Entries(key string) ([]any, *bind.Error) {
	value := tomldoc.Take(f.Tree, key)
	items, ok := tomldoc.List(value)
	if !ok && value != nil {
		return nil, &bind.Error{Path: tomldoc.Path{key}, Problem: phrase.New("must be a list; start each entry with [[%s]]", key)}
	}
	if len(items) > MaxEntries {
		return nil, &bind.Error{Path: tomldoc.Path{key}, Problem: phrase.New("has more than %d entries; remove some", MaxEntries)}
	}
	return items, nil
}

// EntryPath names an entry of an array of tables.
func EntryPath(key string, index int) tomldoc.Path { return tomldoc.Path{key, strconv.Itoa(index)} }
