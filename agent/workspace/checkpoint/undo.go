package checkpoint

import (
	"context"
	"errors"
	"os"
	"slices"

	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/providers/phrase"
)

// OnConflict is what to do about a file that someone else has changed too.
type OnConflict int

const (
	// Stop changes nothing, and returns a *ConflictError.
	Stop OnConflict = iota
	// Spare leaves such files as they are, says so, and restores the rest.
	Spare
)

// ConflictError names the files that stood in the way.
type ConflictError struct {
	Paths []string
}

func (e *ConflictError) Error() string        { return e.Phrase().String() }
func (e *ConflictError) Is(target error) bool { return target == refusal.Conflict }

// Phrase makes the error a phrase.Speaker.
func (e *ConflictError) Phrase() phrase.Phrase {
	return phrase.New("nothing was restored, because that would overwrite later changes to %s", enumerate(e.Paths))
}

// Undo takes back what some ended turns changed: all of it, or on an error none.
// It returns what it did to the files. One that is already as it was is no conflict.
func (t *Tracker) Undo(ctx context.Context, policy OnConflict, turns ...int) (*event.Changes, error) {
	return t.travel(ctx, policy, turns, reversed)
}

// Redo makes the changes of undone turns again, in the manner of Undo.
func (t *Tracker) Redo(ctx context.Context, policy OnConflict, turns ...int) (*event.Changes, error) {
	return t.travel(ctx, policy, turns, slices.Clone)
}

// Revert takes back one file, as Review shows it for the same turns.
func (t *Tracker) Revert(ctx context.Context, path string, turns ...int) (*event.Changes, error) {
	return t.travel(ctx, Stop, turns, func(steps []step) []step {
		steps = slices.DeleteFunc(chain(steps), func(s step) bool { return s.label() != path })
		for i := range steps {
			steps[i].Shared = false // The person has seen all that goes.
		}
		return reversed(steps)
	})
}

func reversed(steps []step) []step {
	back := make([]step, 0, len(steps))
	for _, s := range slices.Backward(steps) {
		s.Before, s.After = s.After, s.Before
		back = append(back, s)
	}
	return back
}

// travel carries out the steps that route makes of the turns' own.
func (t *Tracker) travel(ctx context.Context, policy OnConflict, turns []int, route func([]step) []step) (*event.Changes, error) {
	h, err := t.history(turns)
	if err != nil {
		return nil, err
	}
	if h.evicted != nil {
		return nil, h.evicted
	}
	steps := route(h.steps)
	if len(steps) == 0 && len(h.steps) > 0 {
		return nil, ErrNothing
	}
	var changes *event.Changes
	err = t.do(ctx, func() error {
		root, err := os.OpenRoot(t.workspace.path)
		if err != nil {
			return err
		}
		defer root.Close()
		moves, conflicts, err := t.plan(root, steps)
		if err != nil {
			return err
		}
		if len(conflicts) > 0 && policy == Stop {
			return &ConflictError{conflicts}
		} else if len(conflicts) > 0 {
			h.notes = slices.Insert(h.notes, 0, phrase.New("Changed by someone else too, so left alone: %s", enumerate(conflicts)))
		}
		changes, err = t.carryOut(root, moves, h)
		return err
	})
	return changes, err
}

// carryOut makes the moves, or puts back those that it made before one failed.
func (t *Tracker) carryOut(root *os.Root, moves []step, h *history) (*event.Changes, error) {
	failure := restore(root, moves, h.content)
	// Without a report, no running command is blamed for these changes.
	now, err := t.workspace.mirror.Sync(pathsOf(moves), nil)
	if failure != nil {
		if err == nil {
			err = t.rollBack(root, moves, now)
		}
		if err != nil {
			return nil, phrase.Errorf("only some files were restored; fix the cause and try again: %w", errors.Join(failure, err))
		}
		return nil, phrase.Errorf("nothing was restored: %w", failure)
	}
	var done []step
	var kept []string
	for i, move := range moves {
		switch {
		case err == nil && now[i].Mode.IsDir() && !move.After.Exists:
			kept = append(kept, string(move.Path))
		case !move.Before.Same(move.After):
			done = append(done, move)
		}
	}
	if len(kept) > 0 {
		h.notes = append(h.notes, phrase.New("These folders stay, because they hold other files: %s", enumerate(kept)))
	}
	review, err := h.review(done)
	if err != nil {
		return nil, phrase.Errorf("the files were restored, but cannot be listed: %w", err)
	}
	return review.Changes(), nil
}

func (t *Tracker) rollBack(root *os.Root, moves []step, now []mirror.State) error {
	back := make([]step, len(moves))
	for i, move := range moves {
		back[i] = step{Path: move.Path, Before: now[i], After: move.Before}
	}
	err := restore(root, back, t.workspace.mirror.Content)
	t.workspace.mirror.Sync(pathsOf(moves), nil) // The next scan would catch up.
	return err
}

func pathsOf(steps []step) []string {
	paths := make([]string, len(steps))
	for i, s := range steps {
		paths[i] = string(s.Path)
	}
	return paths
}
