// Package checkpoint lets a turn's changes to files be reviewed, undone and
// redone, whether file tools or commands made them, with or without git.
//
// A mirror of the workspace is compared with it around each tool that may write.
// What changed goes into the journal of the turn that was at work. When the turn
// ends, its journal becomes a record that holds the files' content before and
// after, and so depends on nothing else.
package checkpoint

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

const (
	format = 1
	// defaultCap is the disk space that a store may take unless told otherwise.
	defaultCap = 2 << 30
)

// Store is the folder of all conversations' checkpoints. Several processes may
// share it.
type Store struct {
	dir string
	cap int64

	closing    context.Context
	close      context.CancelFunc
	background sync.WaitGroup

	mu         sync.Mutex
	checked    bool
	workspaces map[string]*workspace
}

// workspace is what the trackers of one folder share.
type workspace struct {
	path   string
	mirror *mirror.Mirror
	warmed time.Time // guarded by Store.mu
}

// Open returns the store in dir, which keeps to about capBytes, or defaultCap if
// that is 0. It touches no file until it is used.
func Open(dir string, capBytes int64) *Store {
	if capBytes <= 0 {
		capBytes = defaultCap
	}
	s := &Store{dir: dir, cap: capBytes, workspaces: map[string]*workspace{}}
	s.closing, s.close = context.WithCancel(context.Background())
	return s
}

// Close stops the work that Warm started, and waits for it.
func (s *Store) Close() {
	s.mu.Lock()
	s.close()
	s.mu.Unlock()
	s.background.Wait()
}

// Tracker returns a conversation's tracker for the workspace at a real path. What
// skip picks, by real path, is never copied, shown or restored; it is called from
// many goroutines, and may be nil. Subagents use their parent's tracker.
func (s *Store) Tracker(conversation, workspacePath string, skip func(path string) bool) *Tracker {
	s.mu.Lock()
	defer s.mu.Unlock()
	w := s.workspaces[workspacePath]
	if w == nil {
		sum := sha256.Sum256([]byte(workspacePath))
		dir := filepath.Join(s.dir, "workspaces", hex.EncodeToString(sum[:10]))
		w = &workspace{path: workspacePath, mirror: mirror.New(dir, workspacePath, s.cap/2)}
		s.workspaces[workspacePath] = w
	}
	hidden := func(path string) bool { return path == s.dir || skip != nil && skip(path) }
	return &Tracker{store: s, workspace: w, conversation: conversation, skip: hidden, turns: map[int]*activity{}}
}

// Copy gives a fork the ended turns of the conversation that it came from.
func (s *Store) Copy(from, to string) error {
	entries, err := os.ReadDir(s.records(from))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err = errors.Join(err, s.check()); err != nil {
		return err
	}
	if err := os.MkdirAll(s.records(to), 0o700); err != nil {
		return disk.Explain(err)
	}
	for _, entry := range entries {
		source, target := filepath.Join(s.records(from), entry.Name()), filepath.Join(s.records(to), entry.Name())
		// Records never change, so two conversations can share one.
		if _, err := strconv.Atoi(entry.Name()); err != nil || os.Link(source, target) == nil {
			continue
		}
		data, err := os.ReadFile(source)
		if err == nil {
			err = disk.Replace(target, data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Forget removes a conversation's checkpoints.
func (s *Store) Forget(conversation string) error {
	mirrors, err := os.ReadDir(filepath.Join(s.dir, "workspaces"))
	if errors.Is(err, fs.ErrNotExist) && !exists(s.records(conversation)) {
		return nil
	}
	if err := s.check(); err != nil {
		return err
	}
	for _, entry := range mirrors {
		ledger(filepath.Join(s.dir, "workspaces", entry.Name())).forget(conversation)
	}
	return os.RemoveAll(s.records(conversation))
}

// Folder holds a conversation's ended turns, for keeping them when it is deleted.
func (s *Store) Folder(conversation string) string { return s.records(conversation) }

func (s *Store) records(conversation string) string {
	return filepath.Join(s.dir, "turns", fileName(conversation))
}

// fileName makes an id safe as a part of a file's name, which dots divide.
func fileName(id string) string { return "c" + strings.ReplaceAll(url.QueryEscape(id), ".", "%2E") }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// check refuses a store that a later release wrote, and marks a new one.
func (s *Store) check() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.checked {
		return nil
	}
	path := filepath.Join(s.dir, "format")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = disk.Replace(path, fmt.Appendln(nil, format), 0o600)
	} else if n, _ := strconv.Atoi(strings.TrimSpace(string(text))); n > format {
		err = phrase.Errorf("%s has checkpoint format %d, and this Reasonix reads up to %d; update Reasonix", s.dir, n, format)
	}
	s.checked = err == nil
	return err
}
