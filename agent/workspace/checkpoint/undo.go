package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"reasonix/agent/kept"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/agent/workspace/checkpoint/internal/repos"
	"reasonix/agent/workspace/checkpoint/internal/vault"
	"reasonix/agent/workspace/internal/confined"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/realpath"
)

// OnConflict is what to do about a file that someone else has changed since.
type OnConflict int

const (
	// Stop changes nothing, and returns a *ConflictError.
	Stop OnConflict = iota
	// Spare leaves such files as they are, says so, and restores the rest.
	Spare
	// Overwrite restores them too. What they held is kept like all else.
	Overwrite
)

// Request says what to restore.
type Request struct {
	// About is for the entry that keeps what is replaced.
	About      kept.About
	Turns      []int
	OnConflict OnConflict
	// Releasing says that a Release of the turns follows.
	Releasing bool
}

// ConflictError names the files that stood in the way.
type ConflictError struct {
	Paths []string
}

func (e *ConflictError) Error() string        { return e.Phrase().String() }
func (e *ConflictError) Is(target error) bool { return target == refusal.Conflict }

// Phrase makes the error a phrase.Speaker.
func (e *ConflictError) Phrase() phrase.Phrase {
	return phrase.New("nothing was restored, because that would overwrite later changes to %s; add `spare` to leave those, or `overwrite` to restore them too and keep your version", enumerate(e.Paths))
}

// Undo takes back what some ended turns changed: all of it, or on an error none. It returns
// what it did. A file that is already as it was is no conflict.
func (t *Tracker) Undo(ctx context.Context, r Request) (*event.Changes, error) {
	return t.travel(ctx, r, func(steps []step, git []repos.Change) ([]step, []repos.Change) {
		return reversed(slices.DeleteFunc(steps, func(s step) bool { return s.Aside })), repos.Reversed(git)
	})
}

// Redo makes the changes of undone turns again, in the manner of Undo.
func (t *Tracker) Redo(ctx context.Context, r Request) (*event.Changes, error) {
	return t.travel(ctx, r, func(steps []step, git []repos.Change) ([]step, []repos.Change) {
		return slices.DeleteFunc(steps, func(s step) bool { return s.Aside || s.After.Gap != 0 }), git
	})
}

// Revert takes back one file, named as Review shows it for the same turns.
func (t *Tracker) Revert(ctx context.Context, r Request, file string) (*event.Changes, error) {
	return t.travel(ctx, r, func(steps []step, _ []repos.Change) ([]step, []repos.Change) {
		steps = slices.DeleteFunc(steps, func(s step) bool { return string(s.Path) != path.Clean(file) })
		for i := range steps {
			steps[i].Shared = false // The person has seen all that goes.
		}
		return reversed(steps), nil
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

// journey is a restore under way.
type journey struct {
	*work
	*history
	Request
	root  *os.Root
	moves []step
	short []string
	plans []*repos.Plan
	said  []phrase.Phrase
}

// travel carries out what pick makes of the turns' own changes.
func (t *Tracker) travel(ctx context.Context, r Request, pick func([]step, []repos.Change) ([]step, []repos.Change)) (changes *event.Changes, err error) {
	h, err := t.history(r.Turns)
	if err != nil {
		return nil, err
	}
	git, err := h.gitChanges(t.path)
	if err = cmp.Or(h.evicted, err); err != nil {
		return nil, err
	}
	steps, git := pick(slices.Clone(h.steps), git)
	if len(steps)+len(git)+len(h.notes) == 0 {
		return nil, ErrNothing
	}
	err = t.do(ctx, func(w *work) error {
		j := &journey{work: w, history: h, Request: r}
		if j.root, err = os.OpenRoot(t.path); err != nil {
			return err
		}
		defer j.root.Close()
		if err := cmp.Or(j.planGit(ctx, git), j.planFiles(steps)); err != nil {
			return err
		}
		changes, err = j.carryOut(ctx, steps)
		return err
	})
	return changes, err
}

func (j *journey) planGit(ctx context.Context, git []repos.Change) (err error) {
	if len(git) == 0 {
		return nil
	}
	if err := j.look(ctx, "", false); err != nil {
		return err
	}
	if j.plans, err = j.work.git.Plan(git, j.began); err != nil {
		return err
	}
	for _, plan := range j.plans {
		j.said = append(j.said, plan.Notes...)
		for _, v := range j.repos.Vaults() {
			if plan.Removes {
				v.Await(ctx, vault.All) // Redo will need them.
			}
		}
	}
	return ctx.Err()
}

func (j *journey) planFiles(steps []step) error {
	r, err := j.plan(j.root, steps, j.OnConflict == Overwrite)
	if err != nil {
		return err
	}
	// Running programs keep writing their logs and databases, which must not block every undo.
	blocking := slices.DeleteFunc(slices.Clone(r.conflicts), func(file string) bool { return len(r.moves) > 0 && j.ignores(rawPath(file)) })
	moving := slices.ContainsFunc(r.moves, func(s step) bool { return !s.Before.Same(s.After) })
	if !moving && len(j.plans) == 0 {
		blocking = append(blocking, r.short...)
	}
	if len(blocking) > 0 && j.OnConflict == Stop {
		return &ConflictError{blocking}
	}
	if j.moves = r.moves; len(r.conflicts) > 0 {
		j.said = append(j.said, phrase.New("Changed by someone else too, so left alone: %s", enumerate(r.conflicts)))
	}
	if j.short = r.short; len(r.short) > 0 {
		j.said = append(j.said, phrase.New("Restored only as far as your own edit, which stays: %s", enumerate(r.short)))
	}
	return nil
}

// content also has what the files held when the journey was planned.
func (j *journey) content(state mirror.State) ([]byte, error) {
	if _, recorded := j.copies[state.Sum]; !recorded && state.HasContent() {
		return j.mirror.Content(state)
	}
	return j.history.content(state)
}

// action names all that the journey may write, with the drafts that a kill would leave.
func (j *journey) action(steps []step) kept.Action {
	inGit := func(file string) bool {
		return slices.ContainsFunc(j.plans, func(p *repos.Plan) bool { return file != p.Repo && realpath.Within(file, p.Repo) })
	}
	a := kept.Action{About: j.About, Always: true, Skip: j.hidden.Has, Plain: inGit}
	alone := map[string]bool{}
	add := func(base, file string) {
		alone[filepath.Join(base, path.Dir(file), confined.Draft)] = true
		for _, name := range lineage(rawPath(file)) {
			alone[filepath.Join(base, name)] = true
		}
	}
	moved := map[rawPath]bool{}
	for _, move := range j.moves {
		if moved[move.Path] = !move.Before.Same(move.After); moved[move.Path] {
			add(j.path, string(move.Path))
		}
	}
	for _, plan := range j.plans {
		if plan.Removes {
			a.Paths = append(a.Paths, plan.Repo)
		}
		for file := range plan.Files {
			add(plan.Repo, file)
		}
	}
	for file := range alone {
		a.Alone = append(a.Alone, file)
	}
	var unsure []string
	for _, s := range steps {
		if !s.Sure && moved[s.Path] && (s.Before.HasContent() || s.After.HasContent()) {
			unsure = append(unsure, string(s.Path))
		}
	}
	if len(j.short) > 0 {
		a.Why = phrase.New("%s, in %s only as far as your own edit", a.Why, enumerate(j.short))
	}
	if len(unsure) > 0 {
		a.Why = phrase.New("%s, with anything that you or another conversation saved to %s while a command ran", a.Why, enumerate(unsure))
	}
	return a
}

// carryOut makes the moves. The door takes back those that were made before a failure or a kill.
func (j *journey) carryOut(ctx context.Context, steps []step) (*event.Changes, error) {
	// These may be a person's too, and are in neither the workspace nor the entry below.
	ends := map[rawPath][]mirror.State{}
	for _, move := range j.moves {
		ends[move.Path] = []mirror.State{move.Before, move.After}
	}
	passed := slices.DeleteFunc(slices.Clone(j.steps), func(s step) bool {
		return j.Releasing || len(ends[s.Path]) == 0 || ends[s.Path][0].Same(ends[s.Path][1])
	})
	about := j.About
	about.Why = phrase.New("%s, past versions that may be yours", about.Why)
	if err := j.keepVersions(about, strays(passed, ends), j.content); err != nil {
		return nil, err
	}
	_, failure := j.store.door.Do(ctx, j.action(steps), j.apply)
	// Without a report, no running command is blamed for these changes.
	j.work.git.Close()
	now, err := j.mirror.Sync(lineages(j.moves), j.options(nil, false))
	if len(j.plans) > 0 {
		// A repository that has come back is among the changes to folders.
		err = errors.Join(err, j.mirror.Look(context.Background(), j.options(j.ledger.Claims(""), false)), j.lookAtGit(nil))
	}
	if _, refused := errors.AsType[*kept.UnkeptError](failure); refused {
		return nil, failure
	} else if failure != nil {
		return nil, phrase.Errorf("nothing was restored: %w", failure)
	}
	var done []step
	var staying, git []string
	for _, move := range j.moves {
		switch {
		case err == nil && now[string(move.Path)].Mode.IsDir() && !move.After.Exists:
			staying = append(staying, string(move.Path))
		case !move.Before.Same(move.After):
			done = append(done, move)
		}
	}
	if len(staying) > 0 {
		j.said = append(j.said, phrase.New("These folders stay, because they hold other files: %s", enumerate(staying)))
	}
	for _, plan := range j.plans {
		git = append(git, repos.Names(plan.Done, j.path)...)
	}
	review, err := review(done, git, append(j.said, j.history.notes...), j.content)
	if err != nil {
		return nil, phrase.Errorf("the files were restored, but cannot be listed: %w", err)
	}
	return review.Changes(), nil
}

func (j *journey) apply() (err error) {
	for _, plan := range j.plans {
		if plan.Removes {
			err = cmp.Or(err, kept.RemoveAll(plan.Repo))
		}
	}
	if err == nil {
		err = restore(j.root, j.moves, j.content)
	}
	for _, plan := range j.plans {
		if err == nil && !plan.Removes {
			err = plan.Apply()
		}
	}
	return err
}
