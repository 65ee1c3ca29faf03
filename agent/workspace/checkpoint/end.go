package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reasonix/agent/kept"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/checkpoint/internal/ledger"
	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/agent/workspace/checkpoint/internal/repos"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/walk"
)

const maxNotes = 20

// End closes a turn and returns what it changed, or nil if nothing. It is also
// called, after a restart, for a turn that a crash cut short, and may be repeated.
func (t *Tracker) End(turn int) (*event.Changes, error) {
	t.mu.Lock()
	notes := t.notes
	t.notes = nil
	t.mu.Unlock()
	// A store of format 1 has its open turns elsewhere.
	if t.ledger.Turns(t.conversation)[turn] || len(notes) > 0 || disk.Exists(filepath.Join(t.store.dir, "workspaces")) {
		if err := t.do(context.Background(), func(w *work) error { return w.end(turn, notes) }); err != nil {
			failed := Review{Uncovered: []phrase.Phrase{phrase.New("This turn cannot be undone: %v", disk.Explain(err))}}
			return failed.Changes(), err
		}
	}
	return t.changesOf(turn)
}

func (t *Tracker) changesOf(turn int) (*event.Changes, error) {
	review, err := t.Review([]int{turn})
	if errors.Is(err, ErrNothing) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return review.Changes(), nil
}

func (w *work) end(turn int, notes []phrase.Phrase) error {
	key := ledger.Key(w.conversation, turn)
	own := func(c *ledger.Claim) bool { return c.Key == key }
	if slices.ContainsFunc(w.ledger.Claims(""), own) {
		if err := w.look(context.Background(), "", false); err != nil {
			notes = append(notes, phrase.New("%s: %v", phrase.New("What a command changed is not covered"), disk.Explain(err)))
		}
	}
	for _, c := range w.ledger.Claims("") {
		if c.Late = true; !own(c) {
		} else if c.To != ledger.Running {
			w.ledger.Release(c.Name)
		} else if err := w.ledger.Stake(c); err != nil {
			return err
		}
	}
	w.looked = 0
	if disk.Exists(w.recordPath(turn)) {
		os.Remove(w.ledger.File(key, ledger.JournalExt))
		return nil
	}
	_, err := w.seal(key, w.recordPath(turn), notes)
	return err
}

// Collect takes in what the jobs of ended turns have changed since it was last called. For
// each such turn it returns all that the turn has now changed. Turns from open on have not ended.
func (t *Tracker) Collect(open int) (grown map[int]*event.Changes, err error) {
	turns := t.ledger.Turns(t.conversation)
	if maps.DeleteFunc(turns, func(turn int, _ bool) bool { return turn >= open }); len(turns) == 0 {
		return nil, nil
	}
	grown = map[int]*event.Changes{}
	err = t.do(context.Background(), func(w *work) error {
		err := w.look(context.Background(), "", false)
		for turn := range turns {
			sealed, failed := w.seal(ledger.Key(t.conversation, turn), fmt.Sprint(t.recordPath(turn), ".", time.Now().UnixNano()), nil)
			if sealed {
				grown[turn], failed = t.changesOf(turn)
			}
			err = errors.Join(err, failed)
		}
		return err
	})
	return grown, err
}

// seal turns a journal into a record, unless it comes to nothing.
func (w *work) seal(key, file string, notes []phrase.Phrase) (sealed bool, err error) {
	lines, err := w.ledger.Read(key)
	if err != nil {
		return false, err
	}
	r, passed := fold(lines, notes, w.ignores)
	r.GitNames = repos.Names(r.git, w.path)
	for i, change := range r.git {
		// What lies in the workspace moves with it.
		if rel, _ := filepath.Rel(w.path, change.Repo); filepath.IsLocal(rel) {
			r.git[i].Repo = rel
		}
	}
	// No undo leads to these. A notice would open the conversation, which may be under way.
	about := kept.About{Kind: kept.Files, Why: phrase.New("A turn changed files and then changed them back"), Workspace: w.path}
	if err := w.keepVersions(about, strays(passed, nil), w.mirror.Content); err != nil {
		return false, err
	}
	if sealed = len(r.Steps)+len(r.git)+len(r.Phrases) > 0; sealed {
		if err := r.write(file, w.mirror.Content); err != nil {
			return false, err
		}
	}
	os.Remove(w.ledger.File(key, ledger.JournalExt))
	if w.mirror.Wasteful(w.store.room) {
		w.store.spawn(w.compact)
	}
	return sealed, nil
}

// compact waits for a moment at which no journal names a copy. One that fails does no harm.
func (t *Tracker) compact(ctx context.Context) {
	t.quietly(ctx, func(*work) error {
		if len(t.ledger.Names(ledger.JournalExt)) > 0 || !t.mirror.Wasteful(t.store.room) {
			return nil
		}
		return t.mirror.Compact(ctx)
	})
}

func (t *Tracker) ignores(file rawPath) bool {
	return walk.Ignores(t.path, filepath.Join(t.path, string(file)), false)
}

// fold reduces a journal to a record, and the steps of the paths that ended as they began.
func fold(lines []ledger.Line, notes []phrase.Phrase, ignores func(rawPath) bool) (r *record, passed []step) {
	r = &record{}
	byPath := map[rawPath][]step{}
	var foreign, converted, aside []string
	for _, l := range lines {
		switch {
		case l.Began != 0:
			r.Began = min(cmp.Or(r.Began, l.Began), l.Began)
		case l.Note != "":
			notes = append(notes, phrase.New("Another conversation ran a command here at the same time, so some of these changes may be its own, or be listed there."))
		case l.Foreign != "":
			foreign = append(foreign, string(l.Foreign))
		case l.Converted != "":
			converted = append(converted, string(l.Converted))
		case l.Git != nil:
			r.git = append(r.git, *l.Git)
		case l.Step != nil:
			byPath[l.Step.Path] = join(byPath[l.Step.Path], *l.Step, ignores)
		}
	}
	r.git = repos.Fold(r.git)
	gaps := map[mirror.Gap][]string{}
	for _, file := range slices.SortedFunc(maps.Keys(byPath), byLineage) {
		steps := byPath[file]
		if unbroken(steps) && steps[0].Before.Same(steps[len(steps)-1].After) && steps[0].Before.Gap == 0 {
			passed = append(passed, steps...)
			continue
		}
		for _, s := range steps {
			if s.Aside && s.After.Exists && ignores(file) {
				continue // a running server's logs and builds
			}
			if gap := cmp.Or(s.Before.Gap, s.After.Gap); gap != 0 && !s.Aside && (gap != mirror.Generated || s.Before.Exists) {
				gaps[gap] = append(gaps[gap], string(file))
			}
			// What has outgrown its copy can still go back to it.
			if s.Before.Gap == 0 && (s.After.Gap == 0 || s.Before.HasContent()) {
				if r.Steps = append(r.Steps, s); s.Aside {
					aside = append(aside, string(file))
				}
			}
		}
	}
	var said []phrase.Phrase
	for _, gap := range slices.Sorted(maps.Keys(gaps)) {
		said = append(said, gapNote(gap, enumerate(gaps[gap])))
	}
	if len(foreign) > 0 {
		said = append(said, phrase.New("Changed while no command was running, so taken to be yours: %s", enumerate(foreign)))
	}
	if len(aside) > 0 {
		said = append(said, phrase.New("Changed after the turn while its job ran, perhaps by you, so only Revert takes these back: %s", enumerate(aside)))
	}
	if len(converted) > 0 {
		said = append(said, phrase.New("These come back as git stores them, which is not byte for byte as they were: %s", enumerate(converted)))
	}
	r.Phrases = distinct(append(said, notes...))
	return r, passed
}

func byLineage(a, b rawPath) int { return walk.Compare(string(a), string(b)) }

// join adds a step to those of its path. It is made one with the last unless the version
// between them may be a person's. A large ignored file is taken to be a program's.
func join(steps []step, s step, ignores func(rawPath) bool) []step {
	if len(steps) == 0 {
		return []step{s}
	}
	last := &steps[len(steps)-1]
	switch {
	case last.After.Same(s.After) && s.After.Gap == 0: // A crash can make a look report a change again.
	case last.After.Same(s.Before) && last.Aside == s.Aside && (last.Sure || last.Aside || !last.After.HasContent() || last.After.Size > 1<<20 && ignores(s.Path)):
		last.After, last.Sure = s.After, s.Sure
	default:
		return append(steps, s)
	}
	return steps
}

// unbroken reports whether each of a path's steps starts where the last ended.
func unbroken(steps []step) bool {
	for i := 1; i < len(steps); i++ {
		if !steps[i-1].After.Same(steps[i].Before) {
			return false
		}
	}
	return true
}

func gapNote(gap mirror.Gap, paths phrase.Phrase) phrase.Phrase {
	switch gap {
	case mirror.Generated:
		return phrase.New("Dependency and build folders are not copied, and these were moved or removed: %s", paths)
	case mirror.Repository:
		return phrase.New("Only git's history is copied, and these came or went: %s", paths)
	case mirror.Huge:
		return phrase.New("Files over %d MB are not copied, and these changed: %s", mirror.MaxFile>>20, paths)
	case mirror.Postponed:
		return phrase.New("There was no room under the disk cap to copy: %s", paths)
	}
	return phrase.New("Not readable, so not copied: %s", paths)
}

// enumerate names the first few paths, leaving out those within a named folder.
func enumerate(paths []string) phrase.Phrase {
	const most = 8
	named := map[string]bool{}
	for _, p := range paths {
		named[p] = true
	}
	var tops []string
	for p := range named {
		if !named[path.Dir(p)] {
			tops = append(tops, p)
		}
	}
	if slices.Sort(tops); len(tops) > most {
		return phrase.New("%s and %d more", strings.Join(tops[:most], ", "), len(tops)-most)
	}
	return phrase.Verbatim(strings.Join(tops, ", "))
}

// distinct returns the first few notes, each once.
func distinct(notes []phrase.Phrase) []phrase.Phrase {
	var kept []phrase.Phrase
	for i, note := range notes {
		if len(kept) == maxNotes {
			return append(kept, phrase.New("And up to %d more.", len(notes)-i))
		}
		if !slices.ContainsFunc(kept, note.Equal) {
			kept = append(kept, note)
		}
	}
	return kept
}
