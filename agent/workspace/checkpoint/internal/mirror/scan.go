package mirror

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"reasonix/providers/phrase"
	"reasonix/tools/walk"
)

// A workspace can be a whole home folder, and a command is waiting.
const (
	maxEntries = 200_000
	maxWalk    = 30 * time.Second
	maxCopying = 10 * time.Second
	retryAfter = 10 * time.Minute
)

// ErrTooLarge is the result of a scan that gave up.
var ErrTooLarge = phrase.Errorf("the workspace has over 200,000 files, or takes over 30 s to list")

// Options adjusts a Scan or a Sync.
type Options struct {
	// Skip picks, by real path, what must never be copied.
	Skip func(path string) bool
	// Report gets the changes, before the mirror forgets the earlier states. If it
	// is nil nobody wants them, and what takes long to copy is Postponed.
	Report func([]Change) error
}

// scanner gathers the paths that do not look as the manifest says.
type scanner struct {
	*Mirror
	skip  func(string) bool
	count atomic.Int64

	mu       sync.Mutex
	suspects []sighting
	closed   map[string]bool // folders that the walk did not enter
}

// Scan brings the whole mirror up to date, and returns how many files it had to
// look at.
func (m *Mirror) Scan(ctx context.Context, opts Options) (int, error) {
	if time.Since(m.gaveUp) < retryAfter {
		return 0, ErrTooLarge
	}
	root, err := os.OpenRoot(m.workspace)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	m.scans++
	s := &scanner{Mirror: m, skip: opts.Skip, closed: map[string]bool{}}
	walking, stop := context.WithTimeoutCause(ctx, maxWalk, ErrTooLarge)
	defer stop()
	err = walk.Parallel(walking, m.workspace, walk.Options{
		Top:     m.workspace,
		Skip:    func(e walk.Entry) bool { return opts.Skip(e.Path) },
		Skipped: s.skipped,
	}, s.visit)
	if errors.Is(err, ErrTooLarge) {
		m.gaveUp = time.Now()
	}
	if err != nil {
		return 0, err
	}
	s.enclosingRepository()
	s.missing(root)
	copying, stop := context.WithTimeout(ctx, maxCopying)
	defer stop()
	return int(s.count.Load()), m.absorb(copying, root, s.latest(), m.room, opts.Report)
}

func (s *scanner) visit(e walk.Entry) error {
	if s.count.Add(1) > maxEntries {
		return ErrTooLarge
	}
	if info, err := e.Info(); err == nil {
		s.meet(e.Rel, describe(info))
	} else if !errors.Is(err, os.ErrNotExist) {
		s.meet(e.Rel, entry{State: State{Exists: true, Mode: e.Type(), Gap: Unreadable}})
	}
	return nil
}

func (s *scanner) skipped(e walk.Entry, reason walk.Reason) {
	info, err := e.Info()
	if err != nil {
		return
	}
	s.count.Add(1)
	fresh := describe(info)
	switch {
	case reason == walk.Repository:
		fresh = describeRepository(e.Path, info)
	case reason == walk.Unreadable:
		fresh.Gap = Unreadable
	case info.IsDir():
		s.count.Add(int64(fresh.sample(e.Path)))
	case !isSettings(info) && !s.manifest.get(e.Rel).HasContent():
		// An ignored file that has a copy, because a file tool wrote it, keeps one.
		fresh.Gap = Ignored
	}
	if info.IsDir() {
		s.mu.Lock()
		s.closed[e.Rel] = true
		s.mu.Unlock()
	}
	s.meet(e.Rel, fresh)
}

func (s *scanner) meet(rel string, fresh entry) {
	if k := s.manifest.entries[rel]; k != nil {
		k.seen = s.scans
		if k.current(fresh) {
			return
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.suspects = append(s.suspects, sighting{rel, fresh})
}

// current reports whether an entry needs no work, given a fresh description.
func (e entry) current(fresh entry) bool {
	return e.matches(fresh) && !e.Racy && (e.Gap == 0 || e.Gap == fresh.Gap && e.Gap != Postponed)
}

// enclosingRepository watches HEAD when the workspace is a repository's subfolder.
func (s *scanner) enclosingRepository() {
	for dir := s.workspace; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		git := filepath.Join(dir, ".git")
		if info, err := os.Lstat(git); err == nil {
			if dir != s.workspace {
				s.meet(".git", describeRepository(git, info))
			}
			return
		}
	}
}

// missing deals with the known paths that the walk did not meet. They are gone,
// unless they lie in a folder that it stayed out of.
func (s *scanner) missing(root *os.Root) {
	for rel, k := range s.manifest.entries {
		if k.seen == s.scans || s.skip(filepath.Join(s.workspace, rel)) {
			continue
		}
		inClosed := false
		for dir := path.Dir(rel); dir != "." && !inClosed; dir = path.Dir(dir) {
			inClosed = s.closed[dir]
		}
		if !inClosed {
			s.meet(rel, entry{})
		} else if fresh, err := s.look(root, rel); err == nil {
			s.meet(rel, fresh)
		}
	}
}

// latest keeps each path's last sighting: a folder that cannot be listed is met
// twice.
func (s *scanner) latest() []sighting {
	kept := s.suspects[:0]
	for _, suspect := range s.suspects {
		if !s.closed[suspect.path] || suspect.Gap != 0 {
			kept = append(kept, suspect)
		}
	}
	return kept
}
