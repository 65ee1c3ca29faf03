package checkpoint

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"reasonix/agent/workspace/internal/confined"
)

// restore takes each path from its Before to its After. The moves are sorted with
// each folder before its content.
func restore(root *os.Root, moves []step, content source) error {
	backward := slices.Clone(moves)
	slices.Reverse(backward)
	phases := []struct {
		moves  []step
		create bool
		due    func(step) bool
		act    func(dir *os.Root, name string, s step) error
	}{
		{moves, false, readOnly, func(dir *os.Root, name string, s step) error { return dir.Chmod(name, s.Before.Mode|0o700) }},
		{backward, false, clears, remove},
		{moves, true, func(s step) bool { return s.After.Exists }, func(dir *os.Root, name string, s step) error { return place(dir, name, s, content) }},
		{backward, false, setsFolderMode, func(dir *os.Root, name string, s step) error { return dir.Chmod(name, s.After.Mode) }},
	}
	for _, phase := range phases {
		for _, move := range phase.moves {
			if !phase.due(move) {
				continue
			}
			dir, err := confined.Folder(root, path.Dir(string(move.Path)), phase.create)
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

// readOnly reports whether the path is a folder that its owner cannot write in.
func readOnly(s step) bool { return s.Before.Mode.IsDir() && s.Before.Mode&0o700 != 0o700 }

// clears reports whether what is there must go, and cannot just be renamed over.
func clears(s step) bool {
	return s.Before.Exists && (!s.After.Exists || s.Before.Mode.IsDir() != s.After.Mode.IsDir())
}

func setsFolderMode(s step) bool {
	return s.After.Mode.IsDir() && (readOnly(s) || !s.Before.Same(s.After))
}

// remove leaves a folder that holds someone else's files.
func remove(dir *os.Root, name string, s step) error {
	err := dir.Remove(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist) && !s.After.Exists {
		return nil
	}
	return err
}

func place(dir *os.Root, name string, s step, content source) error {
	// Where letter case is ignored, removing "a" may have taken an unchanged "A".
	if there, err := dir.Lstat(name); err == nil && (s.Before.Same(s.After) || there.IsDir() && s.After.Mode.IsDir()) {
		return nil
	}
	data, err := content(s.After)
	if err != nil {
		return err
	}
	return confined.Place(dir, name, s.After.Mode, bytes.NewReader(data))
}
