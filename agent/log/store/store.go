// Package store keeps conversations on disk, one private folder each:
//
//	log.jsonl   a header line, then one event a line; only ever appended to
//	meta.json   what a list shows, so that listing reads no log
//	lock        held by the one process that may append
//	blobs/      attachments, by content
//	tmp/        what the conversation's tools see as /tmp
//
// An open Log also carries its events, and the reply being written, to any
// number of subscribers.
package store

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// format is the version of a conversation's folder.
const format = 1

const (
	logFile    = "log.jsonl"
	metaFile   = "meta.json"
	lockFile   = "lock"
	holderFile = "holder"
	blobDir    = "blobs"
	tmpDir     = "tmp"
)

// Why a conversation cannot be opened.
var (
	ErrNotFound = refusal.NotFound.Errorf("no such conversation")
	// ErrUnreadable is a log that is damaged, or in a newer format.
	ErrUnreadable = refusal.Conflict.Errorf("cannot be opened")
	ErrHeld       = refusal.Conflict.Errorf("in use by another Reasonix process")
)

// Store is the folder of all conversations.
type Store struct {
	Dir string
	// Link, if set, tells another process where this one shows a conversation.
	Link func(id string) string
}

// LogPath is where a conversation's log lies.
func (s *Store) LogPath(id string) string { return filepath.Join(s.Dir, id, logFile) }

// Header is what never changes about a conversation.
type Header struct {
	Format int    `json:"format"`
	ID     string `json:"id"`
	// Created is in Unix milliseconds.
	Created   int64  `json:"created"`
	Workspace string `json:"workspace"`
	// Parent is set in a subagent's or planner's conversation.
	Parent   string    `json:"parent,omitempty"`
	Worktree *Worktree `json:"worktree,omitempty"`
	// Inherited counts the events that a fork took over, whose cost is not its own.
	Inherited int `json:"inherited,omitempty"`
}

// Worktree is a git worktree of the workspace that a conversation works in.
type Worktree struct {
	Dir string `json:"dir"`
	// Workspace is the folder in Dir that stands for the conversation's workspace.
	Workspace string `json:"workspace"`
	Branch    string `json:"branch"`
}

// NewID returns an id that sorts by the time it was made.
func NewID() string {
	return time.Now().UTC().Format("060102-150405-") + strings.ToLower(rand.Text()[:6])
}

// Create starts a conversation with the events that it inherits, which keep their
// times, and then its first own ones. Nothing is durable before the first Sync.
func (s *Store) Create(h Header, inherited []event.Event, first ...event.Payload) (*Log, error) {
	h.Format, h.Created = format, time.Now().UnixMilli()
	dir := filepath.Join(s.Dir, h.ID)
	if err := os.MkdirAll(filepath.Join(dir, tmpDir), 0o700); err != nil {
		return nil, phrase.Errorf("start a conversation: %w", disk.Explain(err))
	}
	l, err := s.open(h.ID, os.O_CREATE, func(*os.File) (contents, error) { return contents{header: h}, nil })
	if err == nil {
		l.unlinked = true
		if err = errors.Join(l.add(inherited, first), l.saveMeta()); err != nil {
			l.Close()
		}
	}
	if err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	return l, nil
}

// Open takes a stored conversation for appending. A torn last line is dropped.
func (s *Store) Open(id string) (*Log, error) {
	if err := s.exists(id); err != nil {
		return nil, err
	}
	// A deletion may end before the lock is taken, and the log must then stay gone.
	return s.open(id, 0, func(f *os.File) (contents, error) { return s.parse(id, f) })
}

func (s *Store) open(id string, flag int, load func(*os.File) (contents, error)) (_ *Log, err error) {
	l := &Log{dir: filepath.Join(s.Dir, id), subscribers: map[*Subscription]struct{}{}}
	if l.lock, err = s.acquire(id); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			l.Close()
		}
	}()
	if l.file, err = os.OpenFile(filepath.Join(l.dir, logFile), os.O_RDWR|flag, 0o600); errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	} else if err != nil {
		return nil, phrase.Errorf("open conversation %s: %w", id, disk.Explain(err))
	}
	found, err := load(l.file)
	if err != nil {
		return nil, err
	}
	if err := l.adopt(found); err != nil {
		return nil, err
	}
	if s.Link != nil {
		// The link only makes another process's refusal more helpful.
		_ = os.WriteFile(filepath.Join(l.dir, holderFile), []byte(s.Link(id)), 0o600)
	}
	return l, nil
}

// Tmp is the folder that a conversation's tools see as /tmp.
func (s *Store) Tmp(id string) string { return filepath.Join(s.Dir, id, tmpDir) }

// Read returns a conversation without taking it, even from another process.
func (s *Store) Read(id string) (Header, []event.Event, error) {
	if err := s.exists(id); err != nil {
		return Header{}, nil, err
	}
	f, err := os.Open(s.LogPath(id))
	if err != nil {
		return Header{}, nil, err
	}
	defer f.Close()
	found, err := s.parse(id, f)
	return found.header, found.events, err
}

// Lock keeps every process from opening a conversation that none has open, so that it can be deleted.
func (s *Store) Lock(id string) (io.Closer, error) {
	if err := s.exists(id); err != nil {
		return nil, err
	}
	lock, err := s.acquire(id)
	if err != nil {
		return nil, err
	}
	return lock, nil
}

// IsLock reports whether a file in a conversation's folder says only who has it open.
func IsLock(path string) bool {
	return filepath.Base(path) == lockFile || filepath.Base(path) == holderFile
}

func (s *Store) exists(id string) error {
	if filepath.IsLocal(id) && filepath.Base(id) == id {
		if _, err := os.Stat(s.LogPath(id)); err == nil {
			return nil
		}
	}
	return phrase.Errorf("%w: %q; `reasonix session list` shows the stored ones", ErrNotFound, id)
}

func (s *Store) acquire(id string) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(s.Dir, id, lockFile))
	taken, err := lock.TryLock()
	if err != nil {
		return nil, phrase.Errorf("lock conversation %s: %w", id, disk.Explain(err))
	}
	holder := filepath.Join(s.Dir, id, holderFile)
	if taken {
		os.Remove(holder)
		return lock, nil
	}
	if link, _ := os.ReadFile(holder); len(link) > 0 {
		return nil, phrase.Errorf("conversation %s is %w; carry on at %s", id, ErrHeld, link)
	}
	return nil, phrase.Errorf("conversation %s is %w; wait for it to end, or start a new conversation", id, ErrHeld)
}
