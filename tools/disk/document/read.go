// Package document reads the files with which people extend the agent: skills,
// commands, hooks, memories and standing instructions. The agent can write some
// of them too, so reading is bounded and goes through the caller's Opener.
package document

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"reasonix/providers/phrase"
	"reasonix/tools/disk/textfile"
)

const maxBytes = 1 << 20

// ErrTooLarge comes with the first megabyte of a longer file.
var ErrTooLarge = phrase.Errorf("it is larger than 1 MB; move the bulk into a file of its own")

// Opener opens a file for reading, or refuses one that is hidden from tools. A
// nil Opener refuses nothing.
type Opener func(path string) (*os.File, error)

// Read returns a regular file's text as UTF-8 with LF line ends.
func (open Opener) Read(path string) (string, error) {
	text, _, err := open.Decode(path)
	return text, err
}

// Decode is Read, with the encoding that the file was read in.
func (open Opener) Decode(path string) (text string, encoding textfile.Encoding, err error) {
	if open == nil {
		open = os.Open
	}
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", encoding, phrase.Errorf("it is not a regular file")
	}
	file, err := open(path)
	if err != nil {
		return "", encoding, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err == nil && len(raw) > maxBytes {
		err = ErrTooLarge
	}
	decoded, notText := textfile.Decode(raw)
	if notText != nil || strings.Contains(decoded.Text, "\x00") {
		return "", encoding, phrase.Errorf("it is not text; save it as UTF-8")
	}
	return strings.ReplaceAll(decoded.Text, "\r", "\n"), decoded.Encoding, err
}

// Absent reports whether err only says that there is nothing at a path.
func Absent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Problem says why a file, or a part of one, was left out.
type Problem struct {
	Path   string
	Reason phrase.Phrase
}

// Failed describes an error in loading path.
func Failed(path string, err error) Problem {
	if inner, ok := err.(*fs.PathError); ok {
		err = inner.Err
	}
	return Problem{path, phrase.Of(err)}
}

// Phrase is the problem as a notice.
func (p Problem) Phrase() phrase.Phrase { return phrase.New("%s: %s", p.Path, p.Reason) }

func (p Problem) String() string { return p.Phrase().String() }
