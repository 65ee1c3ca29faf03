// Package checkpoint lets a turn's changes be reviewed, undone and redone, whether file
// tools or commands made them, and whether to files or to the state of git.
//
// Around each tool that may write, the workspace is compared with a mirror of it and its
// repositories with snapshots. Each change goes to the claim that best explains it, and
// into the journal of that claim's turn. When the turn ends, its journal becomes a record,
// which holds the files' content before and after.
//
//	turns/CONVERSATION/N   a record; N.TIME is what its jobs changed later
//	mirrors/WORKSPACE/     the mirror, the snapshots, and open turns' claims and journals
//	objects/REPOSITORY/    copies of git's objects
package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"reasonix/agent/kept"
	"reasonix/agent/workspace/checkpoint/internal/ledger"
	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/agent/workspace/checkpoint/internal/repos"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

const (
	format = 2
	// minRoom keeps a small cap from turning undo off. Copies that are not in use go anyway.
	minRoom = 256 << 20

	turnsDir   = "turns"
	mirrorsDir = "mirrors"
	objectsDir = "objects"
)

// Store is the folder of all conversations' checkpoints. Several processes may share it.
type Store struct {
	dir  string
	door *kept.Store
	// room is what one mirror, or the packs of one repository, may take.
	room   int64
	vaults *repos.Vaults

	closing    context.Context
	close      context.CancelFunc
	background sync.WaitGroup
	check      func() error

	mu         sync.Mutex
	workspaces map[string]*workspace
}

// workspace is what the trackers of one folder share.
type workspace struct {
	path   string
	mirror *mirror.Mirror
	repos  *repos.Set
	ledger ledger.Ledger

	// warming is guarded by Store.mu.
	warming warming
}

// warming is the latest look that nobody waited for.
type warming struct {
	began time.Time
	over  context.Context
	stop  context.CancelFunc
}

// Open returns the store in dir, which is meant to keep within capBytes and overwrites
// nothing but through door. It touches no file until it is used.
func Open(dir string, capBytes int64, door *kept.Store) *Store {
	s := &Store{dir: dir, door: door, room: max(capBytes/2, minRoom), workspaces: map[string]*workspace{}}
	s.closing, s.close = context.WithCancel(context.Background())
	s.vaults = &repos.Vaults{Dir: filepath.Join(dir, objectsDir), Spawn: s.spawn}
	var mu sync.Mutex
	checked := false
	s.check = func() (err error) {
		mu.Lock()
		defer mu.Unlock()
		if !checked {
			err = s.checkFormat()
		}
		checked = err == nil
		return err
	}
	return s
}

// Close stops the work in the background, and waits for it. Turns can still be ended.
func (s *Store) Close() {
	s.mu.Lock()
	s.close()
	workspaces := slices.Collect(maps.Values(s.workspaces))
	s.mu.Unlock()
	s.background.Wait()
	for _, w := range workspaces {
		w.mirror.Unload()
	}
}

// spawn runs work in the background, unless the store is closing.
func (s *Store) spawn(work func(context.Context)) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing.Err() == nil {
		s.background.Go(func() { work(s.closing) })
	}
	return s.closing.Err() == nil
}

// Hidden is what is never copied, shown or restored.
type Hidden struct {
	// Has judges a real path, and is called from many goroutines.
	Has func(path string) bool
	// Rules differs whenever the answers of Has may.
	Rules string
}

// Tracker returns a conversation's tracker for the workspace at a real path. Subagents use
// their parent's.
func (s *Store) Tracker(conversation, workspacePath string, hidden Hidden) *Tracker {
	has := hidden.Has
	hidden.Has = func(path string) bool { return path == s.dir || has(path) }
	return &Tracker{store: s, workspace: s.workspace(workspacePath), conversation: conversation, hidden: hidden}
}

func (s *Store) workspace(path string) *workspace {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.workspaces[path] == nil {
		dir := filepath.Join(s.dir, mirrorsDir, repos.Name(path))
		s.workspaces[path] = &workspace{
			path: path, mirror: mirror.New(dir, path), repos: repos.New(filepath.Join(dir, "git"), path, s.vaults),
			ledger: ledger.In(dir), warming: warming{stop: func() {}},
		}
		s.workspaces[path].mirror.Unloaded = s.workspaces[path].repos.Unload
	}
	return s.workspaces[path]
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
		if _, ok := turnOf(entry.Name()); !ok || os.Link(source, target) == nil {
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
	if !disk.Exists(filepath.Join(s.dir, "format")) {
		return nil
	}
	if err := s.check(); err != nil {
		return err
	}
	mirrors, _ := os.ReadDir(filepath.Join(s.dir, mirrorsDir))
	for _, entry := range mirrors {
		ledger.In(filepath.Join(s.dir, mirrorsDir, entry.Name())).Forget(conversation)
	}
	return os.RemoveAll(s.records(conversation))
}

// Folder holds a conversation's ended turns, for keeping them when it is deleted.
func (s *Store) Folder(conversation string) string { return s.records(conversation) }

func (s *Store) records(conversation string) string {
	return filepath.Join(s.dir, turnsDir, ledger.FileName(conversation))
}

// checkFormat refuses a store that a later release wrote, and brings up any other.
func (s *Store) checkFormat() error {
	path := filepath.Join(s.dir, "format")
	text, err := os.ReadFile(path)
	n, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist), n == format:
		return err
	case n > format:
		return phrase.Errorf("%s has checkpoint format %d, and this Reasonix reads up to %d; update Reasonix", s.dir, n, format)
	}
	if err := ledger.Upgrade(filepath.Join(s.dir, "workspaces"), filepath.Join(s.dir, mirrorsDir)); err != nil {
		return err
	}
	return disk.Replace(path, fmt.Appendln(nil, format), 0o600)
}
