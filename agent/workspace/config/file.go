package config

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
	maxFileSize = 1 << 20
	maxEntries  = 500
)

// Error is a setting that cannot be used. Its kind is refusal.Invalid.
type Error struct {
	File string
	Line int
	// Message gives the cause and the remedy.
	Message phrase.Phrase
}

func (e *Error) Error() string { return e.Phrase().String() }

// Phrase implements phrase.Speaker.
func (e *Error) Phrase() phrase.Phrase {
	return phrase.New("%s: line %d: %s", e.File, e.Line, e.Message)
}

func (e *Error) Unwrap() error { return refusal.Invalid }

// file is one TOML file of settings.
type file struct {
	path    string
	text    string
	tree    bind.Table
	project bool
}

// readText returns "" for a file that does not exist. It looks before it reads
// because a project could put a pipe or a device under a settings file's name.
func readText(path string, limit int64) (string, error) {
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

func readFile(path string, project bool) (*file, error) {
	text, err := readText(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	return parseFile(path, text, project)
}

func parseFile(path, text string, project bool) (*file, error) {
	if line := tomldoc.TooDeep(text); line > 0 {
		return nil, &Error{path, line, phrase.New("tables and lists nest too deeply here; check for a missing ] or }")}
	}
	f := &file{path: path, text: text, project: project}
	_, err := toml.Decode(text, &f.tree)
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
		return nil, &Error{path, line, message}
	}
	return f, err
}

// locate words a problem with the key at path as an error at its line.
func (f *file) locate(bad *bind.Error) *Error {
	return &Error{f.path, tomldoc.Line(f.text, bad.Path), problem(keysOf(bad), bad.Problem).Phrase()}
}

// keysOf is the path of a problem without the numbers of entries.
func keysOf(bad *bind.Error) (keys tomldoc.Path) {
	for _, key := range bad.Path {
		if _, err := strconv.Atoi(key); err != nil {
			keys = append(keys, key)
		}
	}
	return keys
}

// entries takes an array of tables out of the tree.
func (f *file) entries(key string) ([]any, *bind.Error) {
	value := tomldoc.Take(f.tree, key)
	items, ok := tomldoc.List(value)
	if !ok && value != nil {
		return nil, problem(tomldoc.Path{key}, phrase.New("must be a list; start each entry with [[%s]]", key))
	}
	if len(items) > maxEntries {
		return nil, problem(tomldoc.Path{key}, phrase.New("has more than %d entries; remove some", maxEntries))
	}
	return items, nil
}

func entryPath(key string, index int) tomldoc.Path { return tomldoc.Path{key, strconv.Itoa(index)} }

func keyPath(key string) tomldoc.Path { return strings.Split(key, ".") }

func problem(path tomldoc.Path, what phrase.Phrase) *bind.Error {
	return &bind.Error{Path: path, Problem: what}
}
