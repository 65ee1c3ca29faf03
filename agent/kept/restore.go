package kept

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reasonix/providers/phrase"
)

// Restore puts back what an entry holds, which stays. It returns the entry with what that
// replaced. A folder that did not exist stays if other files have been put in it.
func (s *Store) Restore(ctx context.Context, id string) (replaced Entry, err error) {
	if _, err := s.Get(id); err != nil {
		return Entry{}, err
	}
	lock, err := s.share(ctx)
	if err != nil {
		return Entry{}, err
	}
	defer lock.Close()
	r, err := s.load(entriesDir, id, true)
	if err != nil {
		return Entry{}, err
	}
	if s.Prepare != nil {
		var paths []string
		for _, n := range r.Nodes {
			paths = append(paths, string(n.Path))
		}
		done, err := s.Prepare(ctx, r.About, paths)
		if err != nil {
			return Entry{}, err
		}
		defer done()
	}
	return s.restore(ctx, r, phrase.New("Replaced by a restore: %s", r.Why), false)
}

// restore does not take back a rollback that fails, since that could go on for ever.
func (s *Store) restore(ctx context.Context, from *record, why phrase.Phrase, rollback bool) (Entry, error) {
	a := Action{About: from.About}
	a.Why = why
	r := newRecord(a.About)
	r.Rollback = rollback
	nodes := slices.DeleteFunc(slices.Clone(from.Nodes), func(n node) bool { return n.Left || n.Type == other })
	for _, n := range nodes {
		a.ByLine = a.ByLine || n.After != nil
		// Only a file or link displaces what lies in a folder.
		r.Targets = append(r.Targets, target{n.Path, n.Sum == ""})
	}
	for _, h := range from.Repos {
		a.Repos = append(a.Repos, Repo{string(h.Dir), h.names()})
	}
	if len(nodes) == 0 && len(a.Repos) == 0 {
		return Entry{}, nil
	}
	if folders := slices.DeleteFunc([]string{from.Workspace, from.Folder}, func(dir string) bool { return dir == "" }); s.AsAgent != nil && len(folders) > 0 {
		release, err := s.AsAgent(folders)
		if err != nil {
			return Entry{}, err
		}
		defer release()
	}
	mend := s.rollBack
	if rollback {
		mend = func(context.Context, *record) error { return errors.ErrUnsupported }
	}
	return s.do(ctx, r, a, func() error {
		w := writer{store: s, sync: rollback || a.ByLine, found: statesOf(r.Nodes)}
		for i, n := range nodes {
			// Lines come back, but not a mode that would open a file of keys to others.
			if found := w.found[n.Path]; n.After != nil && n.Type == File && found.Type == File {
				nodes[i].Mode = found.Mode
			}
			if text, merged := s.byLine(n); merged {
				sum, err := s.put(strings.NewReader(text))
				if err != nil {
					return err
				}
				nodes[i].state = state{File, w.found[n.Path].Mode, sum}
			}
		}
		for _, h := range from.Repos {
			if err := (&writer{store: s, sync: rollback}).write(h.missing()); err != nil {
				return err
			}
		}
		// Files come before refs, for among them may be the locks of a git that was killed.
		if err := w.write(nodes); err != nil {
			return err
		}
		for _, h := range from.Repos {
			if err := s.setRefs(context.WithoutCancel(ctx), h); err != nil {
				return err
			}
		}
		return nil
	}, mend)
}

func statesOf(nodes []node) map[rawPath]state {
	states := map[rawPath]state{}
	for _, n := range nodes {
		states[n.Path] = n.state
	}
	return states
}

// writer makes paths as some nodes have them.
type writer struct {
	store *Store
	sync  bool
	// found is what the paths hold, where that is known.
	found  map[rawPath]state
	cursor cursor
}

func (w *writer) write(nodes []node) error {
	defer w.cursor.close()
	backward := slices.Clone(nodes)
	slices.Reverse(backward)
	for _, pass := range []struct {
		nodes []node
		act   func(node) error
	}{{nodes, w.unlock}, {backward, w.clear}, {nodes, w.place}, {backward, w.setFolderMode}} {
		for _, n := range pass.nodes {
			if err := pass.act(n); err != nil {
				return phrase.Errorf("%s cannot be restored: %w", n.Path, err)
			}
		}
		w.cursor.close()
	}
	return nil
}

// unlock lets a read-only folder be written in.
func (w *writer) unlock(n node) error {
	if found := w.found[n.Path]; found.Type == Folder && found.Mode&0o700 != 0o700 {
		return w.chmod(n.Path, found.Mode|0o700)
	}
	return nil
}

func (w *writer) setFolderMode(n node) error {
	if n.Type == Folder {
		return w.chmod(n.Path, n.Mode)
	}
	return nil
}

func (w *writer) chmod(folder rawPath, mode fs.FileMode) error {
	dir, err := w.cursor.enter(string(folder), false)
	if err != nil {
		return err
	}
	return dir.Chmod(".", mode)
}

// clear removes what must go and cannot be renamed over.
func (w *writer) clear(n node) error {
	found := w.found[n.Path]
	switch {
	case found.Type == "" || n.Type != "" && (found.Type == Folder) == (n.Type == Folder):
		return nil
	case n.Sum != "":
		return RemoveAll(string(n.Path))
	}
	dir, name, err := w.cursor.at(n.Path, false)
	if err == nil {
		err = dir.Remove(name)
	}
	if absent(err) || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func (w *writer) place(n node) error {
	if n.Type == "" || n.state == w.found[n.Path] {
		return nil
	}
	dir, name, err := w.cursor.at(n.Path, true)
	if err != nil {
		return err
	}
	if n.Type == Folder {
		if err := dir.Mkdir(name, 0o700); !errors.Is(err, fs.ErrExist) {
			own(dir, name, n.Owner)
			return err
		}
		return nil
	}
	draft := ".reasonix-" + rand.Text()
	if err = w.create(dir, draft, n); err == nil {
		err = dir.Rename(draft, name)
	}
	if err != nil {
		dir.Remove(draft)
	}
	return err
}

func (w *writer) create(dir *os.Root, name string, n node) error {
	if n.Type == Link {
		link, err := w.store.read(n.Sum)
		if err == nil {
			err = dir.Symlink(string(link), name)
			own(dir, name, n.Owner)
		}
		return err
	}
	content, err := w.store.object(n.Sum)
	if err != nil {
		return err
	}
	defer content.Close()
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	own(dir, name, n.Owner)
	if _, err = io.Copy(file, content); err == nil && w.sync {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Chmod(n.Mode), file.Close()); err == nil && isGitIndex(n, content) {
		// Git trusts the sizes and times in an index that is newer than the files. With
		// today's date, this one would hide edits made in the second of its writing.
		err = dir.Chtimes(name, time.Time{}, time.Unix(1, 0))
	}
	return err
}

func isGitIndex(n node, content io.ReaderAt) bool {
	var magic [4]byte
	if filepath.Base(string(n.Path)) == "index" {
		content.ReadAt(magic[:], 0)
	}
	return string(magic[:]) == "DIRC"
}
