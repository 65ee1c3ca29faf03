package usage

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// Ledger is the usage.jsonl of one home. Any number of goroutines and processes
// may use it at once.
type Ledger struct {
	path, digestPath string

	mu        sync.Mutex
	today     tally
	allowance allowance
}

// Open returns the ledger in a Reasonix home. It does no I/O.
func Open(home string) *Ledger {
	return &Ledger{path: filepath.Join(home, "usage.jsonl"), digestPath: filepath.Join(home, "index", "usage")}
}

// Append records a request that a conversation made.
func (l *Ledger) Append(at time.Time, session string, r event.Request) error {
	line, err := json.Marshal(recordOf(at, session, r))
	if err == nil {
		err = disk.Explain(l.write(append(line, '\n')))
	}
	if err != nil {
		return phrase.Errorf("record usage: %w", err)
	}
	return nil
}

// write relies on O_APPEND, under which the system keeps single writes apart.
func (l *Ledger) write(line []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := os.MkdirAll(filepath.Dir(l.path), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(l.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if torn(f) {
		line = append([]byte{'\n'}, line...)
	}
	_, err = f.Write(line)
	return errors.Join(err, f.Close())
}

// torn reports whether the last line lacks its end, and would swallow the next.
func torn(f *os.File) bool {
	info, err := f.Stat()
	if err != nil || info.Size() == 0 {
		return false
	}
	var last [1]byte
	_, err = f.ReadAt(last[:], info.Size()-1)
	return err == nil && last[0] != '\n'
}
