package mirror

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path"
	"strings"

	"reasonix/providers/phrase"
)

// ErrBlocked says that a file or a link stands where a path needs a folder.
var ErrBlocked = phrase.Errorf("a part of its path is not a folder")

// Sync brings some paths up to date, ignored or not, and returns their states.
func (m *Mirror) Sync(paths []string, report func([]Change) error) ([]State, error) {
	root, err := os.OpenRoot(m.workspace)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var suspects []sighting
	for _, rel := range paths {
		fresh, err := m.look(root, rel)
		if err != nil {
			return nil, err
		}
		if old := m.manifest.get(rel); !old.current(fresh) {
			suspects = append(suspects, sighting{rel, fresh})
		}
	}
	if err := m.absorb(context.Background(), root, suspects, math.MaxInt64, report); err != nil {
		return nil, err
	}
	states := make([]State, len(paths))
	for i, rel := range paths {
		if states[i] = m.manifest.get(rel).State; states[i].Mode.IsDir() {
			states[i] = State{Exists: true, Mode: states[i].Mode}
		}
	}
	return states, nil
}

// look describes one path. A folder that scans stay out of remains marked so.
func (m *Mirror) look(root *os.Root, rel string) (entry, error) {
	var info fs.FileInfo
	parent, err := Parent(root, rel, false)
	if err == nil {
		defer parent.Close()
		info, err = parent.Lstat(path.Base(rel))
	}
	if errors.Is(err, ErrBlocked) || errors.Is(err, fs.ErrNotExist) {
		return entry{}, nil
	} else if err != nil {
		return entry{}, err
	}
	if old := m.manifest.get(rel); info.IsDir() && old.Mode.IsDir() && old.Gap != 0 {
		return old, nil
	}
	return describe(info), nil
}

// Parent opens the folder that holds rel, making it if asked to. It follows no
// link, not even one within root: that could lead into .git or a hidden folder.
func Parent(root *os.Root, rel string, create bool) (*os.Root, error) {
	dir, err := root.OpenRoot(".")
	names := strings.Split(rel, "/")
	for _, name := range names[:len(names)-1] {
		if err != nil {
			break
		}
		outer := dir
		if create {
			outer.Mkdir(name, 0o777) // Entering it tells whether this mattered.
		}
		dir, err = enter(outer, name)
		outer.Close()
	}
	return dir, err
}

func enter(outer *os.Root, name string) (*os.Root, error) {
	named, err := outer.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !named.IsDir() {
		return nil, ErrBlocked
	}
	dir, err := outer.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	if opened, err := dir.Stat("."); err != nil || !os.SameFile(named, opened) {
		dir.Close()
		return nil, ErrBlocked
	}
	return dir, nil
}
