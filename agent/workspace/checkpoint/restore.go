package checkpoint

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
)

// restore takes each path from its Before to its After. The moves are sorted with
// each folder before its content.
func restore(root *os.Root, moves []step, content func(mirror.State) ([]byte, error)) error {
	backward := slices.Clone(moves)
	slices.Reverse(backward)
	phases := []struct {
		moves  []step
		create bool
		due    func(step) bool
		act    func(dir *os.Root, name string, s step) error
	}{
		{moves, false, step.locked, func(dir *os.Root, name string, s step) error { return dir.Chmod(name, s.Before.Mode|0o700) }},
		{backward, false, step.clears, remove},
		{moves, true, func(s step) bool { return s.After.Exists }, func(dir *os.Root, name string, s step) error { return place(dir, name, s, content) }},
		{backward, false, step.setsFolderMode, func(dir *os.Root, name string, s step) error { return dir.Chmod(name, s.After.Mode) }},
	}
	for _, phase := range phases {
		for _, move := range phase.moves {
			if !phase.due(move) {
				continue
			}
			dir, err := mirror.Parent(root, string(move.Path), phase.create)
			if err == nil {
				err = errors.Join(phase.act(dir, path.Base(string(move.Path)), move), dir.Close())
			}
			if err != nil {
				return fmt.Errorf("%s: %w", move.Path, err)
			}
		}
	}
	return nil
}

// locked reports whether the path is a folder that its owner cannot write in.
func (s step) locked() bool { return s.Before.Mode.IsDir() && s.Before.Mode&0o700 != 0o700 }

// clears reports whether what is there must go, and cannot just be renamed over.
func (s step) clears() bool {
	return s.Before.Exists && (!s.After.Exists || s.Before.Mode.IsDir() != s.After.Mode.IsDir())
}

func (s step) setsFolderMode() bool {
	return s.After.Mode.IsDir() && (s.locked() || !s.Before.Same(s.After))
}

// remove leaves a folder that holds someone else's files.
func remove(dir *os.Root, name string, s step) error {
	err := dir.Remove(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) && !s.After.Exists {
		return nil
	}
	return err
}

func place(dir *os.Root, name string, s step, content func(mirror.State) ([]byte, error)) error {
	// Where letter case is ignored, removing "a" may have taken an unchanged "A".
	neighbour, err := dir.Lstat(name)
	if err == nil && (s.Before.Same(s.After) || neighbour.IsDir() && s.After.Mode.IsDir()) {
		return nil
	} else if err != nil {
		if neighbour, err = dir.Stat("."); err != nil {
			return err
		}
	}
	fresh := ".reasonix-" + rand.Text()
	if err = create(dir, fresh, s.After, content); err == nil {
		// A server that runs as root must not take files from their owner.
		if uid, gid := mirror.Owner(neighbour); os.Geteuid() == 0 && uid > 0 {
			dir.Lchown(fresh, uid, gid)
		}
		err = dir.Rename(fresh, name)
	}
	if err != nil {
		dir.Remove(fresh)
	}
	return err
}

func create(dir *os.Root, name string, state mirror.State, content func(mirror.State) ([]byte, error)) error {
	if state.Mode.IsDir() {
		return dir.Mkdir(name, 0o700)
	}
	data, err := content(state)
	if err != nil {
		return err
	}
	if state.Mode&fs.ModeSymlink != 0 {
		return dir.Symlink(string(data), name)
	}
	file, err := dir.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Chmod(state.Mode), file.Close())
}
