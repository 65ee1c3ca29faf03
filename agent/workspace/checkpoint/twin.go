package checkpoint

import (
	"errors"
	"maps"
	"os"
	"slices"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/tools/walk"
)

// UndoInTwin puts the files that some turns changed back as they were before the first of
// them, in a fresh copy of the workspace. It keeps nothing, and leaves git alone.
func (t *Tracker) UndoInTwin(dir string, turns ...int) error {
	h, err := t.history(turns)
	if errors.Is(err, ErrNothing) {
		return nil
	} else if err != nil {
		return err
	}
	if h.evicted != nil {
		return h.evicted
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	moves := map[rawPath]step{}
	for _, s := range slices.Backward(h.steps) {
		move := step{Path: s.Path, After: s.Before}
		if info, err := root.Lstat(string(s.Path)); err == nil {
			move.Before = mirror.State{Exists: true, Mode: info.Mode()}
		}
		if s.Before.Gap == 0 {
			moves[s.Path] = move
		}
	}
	return restore(root, slices.SortedFunc(maps.Values(moves), func(a, b step) int { return walk.Compare(string(a.Path), string(b.Path)) }), h.content)
}
