package checkpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
)

// ledger is a mirror's folder as the home of the turns that have not ended. Each
// has a journal and, while its commands may have changed files that no scan has
// seen yet, a claim. Both are used only within the mirror's Do.
type ledger string

const (
	journalExt = ".journal"
	claimExt   = ".claim"
)

// line is one line of a journal. It has one field set.
type line struct {
	Step *step `json:"step,omitempty"`
	// Opened is a file tool's write that has begun, and Closed its Started once
	// the steps before this line account for it.
	Opened *write `json:"opened,omitempty"`
	Closed int64  `json:"closed,omitempty"`
	// Foreign changed during the turn, but while none of its commands ran.
	Foreign rawPath `json:"foreign,omitempty"`
	Note    string  `json:"note,omitempty"`
}

// step is the change of one path.
type step struct {
	Path   rawPath      `json:"path"`
	Before mirror.State `json:"before"`
	After  mirror.State `json:"after"`
	// Shared says that someone else changed it between two of the turn's changes.
	Shared bool `json:"shared,omitempty"`
}

// write is the states of a file and its folders before a file tool wrote it.
type write struct {
	Started int64          `json:"started"`
	Path    rawPath        `json:"path"`
	Before  []mirror.State `json:"before"`
}

// rawPath is a path from the workspace, with slashes. It need not be UTF-8, which
// JSON would mend, so it is stored with Go's escapes.
type rawPath string

func (p rawPath) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(p))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

func (p *rawPath) UnmarshalText(text []byte) error {
	path, err := strconv.Unquote(`"` + string(text) + `"`)
	*p = rawPath(path)
	return err
}

func (l ledger) file(key, ext string) string { return filepath.Join(string(l), key+ext) }

// add appends to a turn's journal. Lines start with their line break, so a torn
// one does not spoil the next.
func (l ledger) add(key string, lines ...line) error {
	var data []byte
	for _, entry := range lines {
		encoded, err := json.Marshal(entry)
		if err != nil {
			return err
		}
		data = append(append(data, '\n'), encoded...)
	}
	file, err := os.OpenFile(l.file(key, journalExt), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

func (l ledger) read(key string) ([]line, error) {
	data, err := os.ReadFile(l.file(key, journalExt))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var lines []line
	for text := range bytes.Lines(data) {
		var entry line
		if json.Unmarshal(text, &entry) == nil {
			lines = append(lines, entry)
		}
	}
	return lines, err
}

// keys lists the turns that have a file with the given ending.
func (l ledger) keys(ext string) []string {
	entries, _ := os.ReadDir(string(l))
	var keys []string
	for _, entry := range entries {
		if key, ok := strings.CutSuffix(entry.Name(), ext); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

// busy reports whether a turn that was active within the given time has not ended.
func (l ledger) busy(within time.Duration) bool {
	for _, ext := range []string{journalExt, claimExt} {
		for _, key := range l.keys(ext) {
			if info, err := os.Stat(l.file(key, ext)); err == nil && time.Since(info.ModTime()) < within {
				return true
			}
		}
	}
	return false
}

func (l ledger) drop(key string) {
	os.Remove(l.file(key, claimExt))
	os.Remove(l.file(key, journalExt))
}

func (l ledger) forget(conversation string) {
	for _, key := range l.keys(journalExt) {
		if strings.HasPrefix(key, fileName(conversation)+".") {
			l.drop(key)
		}
	}
}
