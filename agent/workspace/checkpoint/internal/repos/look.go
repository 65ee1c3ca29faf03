package repos

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"reasonix/agent/workspace/checkpoint/internal/vault"
	"reasonix/agent/workspace/internal/confined"
	"reasonix/agent/workspace/internal/gitfile"
	"reasonix/tools/disk"
)

// snapshot is a repository as it was last seen. Each of its own indexes has a copy beside it.
type snapshot struct {
	Repo string
	// Own has the trees of the checkouts that are the workspace's, by their folders in Repo.
	Own     map[string]string
	Files   state
	Indexes map[string]confined.Stamp
	Hash    gitfile.Hash
	Loss    string

	// stored is the stamp of its file, by which another process's look is noticed.
	stored confined.Stamp
}

// Session is one stretch of work on a Set. What it reads of indexes and objects, it reads once.
type Session struct {
	*Set
	hides func(path string) bool
	room  int64

	mu      sync.Mutex
	indexes map[checkout]func() staged
	lenders sync.Map
	objects *gitfile.Objects
	opened  []*gitfile.Objects
}

// Begin starts a session, which the caller must Close. Room is for the copies of each
// repository's packs.
func (s *Set) Begin(hides func(path string) bool, room int64) *Session {
	return &Session{Set: s, hides: hides, room: room, indexes: map[checkout]func() staged{}}
}

// Close lets go of what was read. The session can be used again.
func (s *Session) Close() {
	for _, objects := range s.opened {
		objects.Close()
	}
	s.objects, s.opened = nil, nil
	clear(s.indexes)
	s.lenders.Clear()
}

// staged is an index as it was read.
type staged struct {
	gitfile.Index
	stamp confined.Stamp
	// raw is the file, unless that does not stand alone.
	raw string
	err error
}

func (s *Session) index(c checkout, h gitfile.Hash) staged {
	c.tree = ""
	s.mu.Lock()
	if s.indexes[c] == nil {
		s.indexes[c] = sync.OnceValue(func() staged { return s.readIndex(c, h) })
	}
	load := s.indexes[c]
	s.mu.Unlock()
	return load()
}

func (s *Session) readIndex(c checkout, h gitfile.Hash) (index staged) {
	dir, err := openIn(s.workspace, c.repo, c.admin, false)
	if err != nil {
		return staged{}
	}
	defer dir.Close()
	// Should it be replaced in between, the older stamp errs on the safe side.
	if index.stamp = stampOf(dir.Lstat("index")); index.stamp == (confined.Stamp{}) {
		return staged{}
	}
	const maxIndex = 1 << 30
	if index.raw, index.err = confined.Read(dir, "index", maxIndex); index.err == nil {
		index.Index, index.err = gitfile.ParseIndex(index.raw, h, func(name string) (string, error) {
			index.raw = ""
			return confined.Read(dir, name, maxIndex)
		})
	}
	if index.err != nil {
		index.raw = ""
	}
	return index
}

func stampOf(info fs.FileInfo, err error) confined.Stamp {
	if err != nil {
		return confined.Stamp{}
	}
	return confined.Describe(info).Stamp
}

// load brings the snapshots in memory up to date with those on disk.
func (s *Session) load() {
	files, _ := os.ReadDir(s.dir)
	known := map[string]*snapshot{}
	for _, f := range files {
		name, ok := strings.CutSuffix(f.Name(), ".state")
		if !ok {
			continue
		}
		snap, stamp := s.snapshots[name], stampOf(f.Info())
		if snap == nil || snap.stored != stamp {
			snap = &snapshot{stored: stamp}
			if data, err := os.ReadFile(filepath.Join(s.dir, f.Name())); err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(snap) != nil {
				continue
			}
		}
		known[name] = snap
	}
	s.snapshots = known
}

// Look brings the snapshots up to date. Trees are the folders of the workspace that have a
// .git. Report, which may be nil, gets the changes before they are forgotten, and recall
// the files of the workspace that an index no longer has as they were.
func (s *Session) Look(trees []string, report func([]Change) error, recall func(paths []string) error) error {
	s.load()
	marker, now := filepath.Join(s.dir, "looked"), time.Now()
	last := stampOf(os.Lstat(marker))
	owners := map[string]map[string]string{}
	for _, snap := range s.snapshots {
		owners[snap.Repo] = maps.Collect(maps.All(snap.Own))
	}
	for _, c := range s.checkouts(trees) {
		if owners[c.repo] == nil {
			owners[c.repo] = map[string]string{}
		}
		owners[c.repo][c.admin] = cmp.Or(c.tree, owners[c.repo][c.admin])
	}
	var vaults []*vault.Vault
	var err error
	for _, repo := range slices.Sorted(maps.Keys(owners)) {
		if !s.hides(repo) {
			err = errors.Join(err, s.lookAt(repo, owners[repo], last.Modified, report, recall))
			vaults = append(vaults, s.vaults.of(s.workspace, repo))
		}
	}
	s.Set.mu.Lock()
	s.inUse = vaults
	s.Set.mu.Unlock()
	if last.Modified == 0 {
		return errors.Join(err, os.MkdirAll(s.dir, 0o700), os.WriteFile(marker, nil, 0o600))
	}
	return errors.Join(err, os.Chtimes(marker, now, now))
}

func (s *Session) checkouts(trees []string) (found []checkout) {
	if c, ok := s.enclosing(); ok {
		found = append(found, c)
	}
	for _, tree := range trees {
		if tree == "." {
		} else if c, ok := s.checkoutAt(filepath.Join(s.workspace, tree)); ok {
			found = append(found, c)
		}
	}
	for _, c := range found {
		found = modules(filepath.Join(c.repo, c.admin, "modules"), found)
	}
	return found
}

func (s *Session) lookAt(repo string, own map[string]string, lastLook int64, report func([]Change) error, recall func([]string) error) error {
	root, err := openIn(s.workspace, repo, ".", false)
	if err == nil {
		defer root.Close()
	} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, confined.ErrBlocked) {
		return nil // One that cannot be read cannot be harmed either.
	}
	old, known := s.snapshots[Name(repo)]
	if !known {
		old = &snapshot{}
	}
	next := &snapshot{Repo: repo, Own: own, Hash: old.Hash, Indexes: map[string]confined.Stamp{}}
	var changed bool
	if next.Files, changed = readState(root, old.Files, own); next.Files.text("config") != "" || !known {
		next.Hash = next.Files.hash()
	}
	if next.Loss, err = s.vaults.of(s.workspace, repo).Look(next.Hash, s.room); err != nil {
		return err
	}
	// A repository that is new to the snapshots may only have come into sight.
	if created := next.Files["config"].Stamp.Changed >= lastLook-int64(50*time.Millisecond); !known && (lastLook == 0 || !created) {
		report = nil
	}
	var changes []Change
	copies := map[string]staged{}
	for admin, tree := range own {
		if root != nil {
			next.Indexes[admin] = stampOf(root.Lstat(admin + "index"))
		}
		if _, seen := old.Own[admin]; next.Indexes[admin] != old.Indexes[admin] {
			index := s.index(checkout{repo: repo, admin: admin}, next.Hash)
			next.Indexes[admin] = index.stamp
			var moved []Change
			if seen || report != nil {
				moved = s.restaged(old, admin, index)
			}
			if len(moved) > 0 || !seen {
				copies[admin] = index
			}
			if err := recall(s.inWorkspace(tree, moved)); err != nil {
				return err
			}
			// Reasonix itself marks the entries of hidden files while a command runs.
			changes = append(changes, slices.DeleteFunc(moved, func(c Change) bool {
				return c.Before != "" && c.After != "" && s.hides(filepath.Join(tree, c.Item))
			})...)
		}
	}
	if !changed && next.Loss == old.Loss && maps.Equal(next.Indexes, old.Indexes) && maps.Equal(own, old.Own) {
		return nil
	}
	if report != nil {
		if changes = compare(old, next, changes, known); len(changes) > 0 {
			if err := report(changes); err != nil {
				return err
			}
		}
	}
	return s.store(next, copies)
}

func (s *Session) indexCopy(repo, admin string) string {
	return filepath.Join(s.dir, Name(repo+"/"+admin)+".index")
}

func (s *Session) restaged(old *snapshot, admin string, index staged) (changes []Change) {
	var was gitfile.Index
	if dir, err := os.OpenRoot(s.dir); err == nil {
		defer dir.Close()
		data, err := confined.Read(dir, filepath.Base(s.indexCopy(old.Repo, admin)), 1<<40)
		if err == nil {
			was, err = gitfile.ParseIndex(data, old.Hash, func(string) (string, error) { return "", gitfile.ErrMalformed })
		}
		if err != nil && old.Indexes[admin] != (confined.Stamp{}) {
			return nil // Without the copy, every path would seem to be new.
		}
	}
	for path, both := range was.Changes(index.Index) {
		changes = append(changes, Change{Key: Key{admin + "index", path}, Before: both[0], After: both[1], At: index.stamp.Changed})
	}
	return changes
}

func (s *Session) inWorkspace(tree string, moved []Change) (paths []string) {
	for _, change := range moved {
		if tree == "" || change.Before == "" {
		} else if rel, err := filepath.Rel(s.workspace, filepath.Join(tree, change.Item)); err == nil && filepath.IsLocal(rel) {
			paths = append(paths, filepath.ToSlash(rel))
		}
	}
	return paths
}

func (s *Session) store(snap *snapshot, indexes map[string]staged) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	for admin, index := range indexes {
		if index.raw == "" {
			index.raw = string(index.Encode(snap.Hash))
		}
		// Renaming over a file makes some file systems write the new one out first.
		os.Remove(s.indexCopy(snap.Repo, admin))
		if err := swap(s.indexCopy(snap.Repo, admin), index.raw); err != nil {
			return err
		}
	}
	var data strings.Builder
	path := filepath.Join(s.dir, Name(snap.Repo)+".state")
	if err := gob.NewEncoder(&data).Encode(snap); err != nil {
		return err
	}
	if err := swap(path, data.String()); err != nil {
		return err
	}
	snap.stored, s.snapshots[Name(snap.Repo)] = stampOf(os.Lstat(path)), snap
	return nil
}

// swap replaces a file without waiting for the disk. One that a power cut spoils is taken afresh.
func swap(path, content string) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return disk.Explain(err)
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	return err
}
