package trust

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

const version = 1

// Bounds on the record, which is read whole.
const (
	maxSpans    = 64
	maxAuthored = 1000
	maxAccepted = 2000
)

// state is the content of the record. It holds paths, times, hashes, rules and hooks only.
type state struct {
	Version int `json:"version"`
	// Open lists the roots of each open window, by the name of its lock file.
	Open map[string]window `json:"open"`
	// Closed lists the past windows of each root, oldest first.
	Closed map[string][]span  `json:"closed"`
	Files  map[string]*record `json:"files"`
	// Authored are hashes of what agents wrote, which stays theirs when copied.
	Authored []string `json:"authored"`
	// Items holds the values with which each item that uses a .env last ran.
	Items    map[string]string `json:"items"`
	Accepted []string          `json:"accepted"`
	// Guards holds the restrictions seen in each project file.
	Guards map[string][]sighting `json:"guards,omitempty"`
	// Unfiled holds the waiting items that no file declares.
	Unfiled map[string]subject `json:"unfiled,omitempty"`
}

func (s *Store) path() string { return filepath.Join(s.dir, "record.json") }

func (s *Store) load() (*state, []byte, error) {
	st := &state{
		Open: map[string]window{}, Closed: map[string][]span{}, Files: map[string]*record{}, Items: map[string]string{},
		Guards: map[string][]sighting{}, Unfiled: map[string]subject{},
	}
	raw, err := os.ReadFile(s.path())
	if errors.Is(err, fs.ErrNotExist) {
		st.Version = version
		return st, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	switch err = json.Unmarshal(raw, st); {
	case st.Version > version:
		return nil, nil, phrase.Errorf("%s has format %d, from a newer Reasonix; update this one", s.path(), st.Version)
	case err != nil || st.Version == 0:
		return nil, nil, phrase.Errorf("%s is damaged; check your projects' hooks and MCP servers, then delete it", s.path())
	}
	return st, raw, nil
}

// update applies change to the record under its lock. Where the home cannot be
// written, change still sees the record, and the error says that it was not kept.
func (s *Store) update(change func(*state)) error {
	lock, lockErr := disk.Lock(filepath.Join(s.dir, "lock"))
	defer lock.Unlock()
	st, before, err := s.load()
	if err != nil {
		return err
	}
	s.closeAbandoned(st)
	if change(st); lockErr != nil {
		return lockErr
	}
	after, err := json.Marshal(st)
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	return disk.Replace(s.path(), after, 0o600)
}

func (st *state) accept(fingerprint string) {
	if !slices.Contains(st.Accepted, fingerprint) {
		st.Accepted = keepLast(append(st.Accepted, fingerprint), maxAccepted)
	}
}
