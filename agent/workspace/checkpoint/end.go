package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/walk"
)

const maxNotes = 20

// End closes a turn and returns what it changed, or nil if nothing. It is also
// called, after a restart, for a turn that a crash cut short, and may be repeated.
func (t *Tracker) End(turn int) (*event.Changes, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	a := t.activity(turn)
	delete(t.turns, turn)
	if a.commands > 0 {
		a.stop()
	}
	var size int64
	if exists(t.ledger().file(a.key, journalExt)) || len(a.notes) > 0 {
		err := t.do(context.Background(), func() (err error) {
			size, err = t.seal(turn, a)
			return err
		})
		if err != nil {
			failed := Review{Uncovered: []phrase.Phrase{phrase.New("This turn cannot be undone: %v", disk.Explain(err))}}
			return failed.Changes(), err
		}
	}
	evicted := t.store.grew(size, t.recordPath(turn))
	review, err := t.Review([]int{turn})
	if errors.Is(err, ErrNothing) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	changes := review.Changes()
	if evicted > 0 {
		changes.Uncover(phrase.New("To stay within the disk cap, the oldest turns (%d) can no longer be undone.", evicted))
	}
	return changes, nil
}

// seal turns a journal into a record, and returns the record's size.
func (t *Tracker) seal(turn int, a *activity) (size int64, err error) {
	l := t.ledger()
	if !exists(t.recordPath(turn)) {
		a.failed(phrase.New("What a command changed is not covered"), t.settleCommands(a))
		a.failed(phrase.New("A file tool's change is not covered"), t.settleWrites(a.key))
		lines, err := l.read(a.key)
		if err != nil {
			return 0, err
		}
		if r := fold(lines, a.notes); len(r.Steps)+len(r.Phrases) > 0 {
			if size, err = r.write(t.recordPath(turn), t.workspace.mirror.Content); err != nil {
				return 0, err
			}
		}
	}
	l.drop(a.key)
	if t.workspace.mirror.Wasteful() && !l.busy(abandoned) {
		t.workspace.mirror.Discard() // What is left of it does no harm.
	}
	return size, nil
}

// settleCommands scans for the changes of commands that no scan has followed.
func (t *Tracker) settleCommands(a *activity) error {
	c, ok := t.ledger().claim(a.key, 0)
	if !ok {
		return nil
	}
	if len(a.spans) > 0 {
		c = a.claim
	}
	_, err := t.scan(context.Background(), &c)
	return err
}

// settleWrites closes the writes that a crash left open. A file that changed long
// after its write began was changed by someone else.
func (t *Tracker) settleWrites(key string) error {
	lines, err := t.ledger().read(key)
	open := map[int64]*write{}
	for _, l := range lines {
		if delete(open, l.Closed); l.Opened != nil {
			open[l.Opened.Started] = l.Opened
		}
	}
	for _, started := range slices.Sorted(maps.Keys(open)) {
		w := open[started]
		if info, _ := os.Lstat(filepath.Join(t.workspace.path, string(w.Path))); info != nil && info.ModTime().Sub(time.Unix(0, started)) > stale {
			err = errors.Join(err, t.ledger().add(key, line{Foreign: w.Path}))
		} else {
			err = errors.Join(err, t.closeWrite(key, *w))
		}
	}
	return err
}

// fold reduces a journal to one step a path, and notes on what has none.
func fold(lines []line, notes []phrase.Phrase) *record {
	var steps []step
	var foreign []string
	gaps := map[mirror.Gap][]string{}
	for _, l := range lines {
		switch {
		case l.Note != "":
			notes = append(notes, phrase.New(overlapNote))
		case l.Foreign != "":
			foreign = append(foreign, string(l.Foreign))
		case l.Step == nil:
		case l.Step.Before.Gap != 0 || l.Step.After.Gap != 0:
			gap := cmp.Or(l.Step.Before.Gap, l.Step.After.Gap)
			gaps[gap] = append(gaps[gap], string(l.Step.Path))
		default:
			steps = append(steps, *l.Step)
		}
	}
	var said []phrase.Phrase
	for _, gap := range slices.Sorted(maps.Keys(gaps)) {
		said = append(said, gapNote(gap, enumerate(gaps[gap])))
	}
	if len(foreign) > 0 {
		said = append(said, phrase.New("Changed while no command was running, so taken to be yours: %s", enumerate(foreign)))
	}
	return &record{Steps: chain(steps), Phrases: distinct(append(said, notes...))}
}

// chain joins the steps of each path, drops those that end as they began, and
// sorts the rest with each folder before its content.
func chain(steps []step) []step {
	joined := map[rawPath]step{}
	for _, s := range steps {
		if earlier, ok := joined[s.Path]; ok {
			// A scan and a file tool can both report one change.
			continues := earlier.After.Same(s.Before) || earlier.After.Same(s.After)
			s.Before, s.Shared = earlier.Before, earlier.Shared || s.Shared || !continues
		}
		joined[s.Path] = s
	}
	maps.DeleteFunc(joined, func(_ rawPath, s step) bool { return s.Before.Same(s.After) })
	return slices.SortedFunc(maps.Values(joined), func(a, b step) int { return walk.Compare(string(a.Path), string(b.Path)) })
}

func gapNote(gap mirror.Gap, paths phrase.Phrase) phrase.Phrase {
	switch gap {
	case mirror.Ignored:
		return phrase.New("Ignored files and dependencies are not copied, and these changed: %s", paths)
	case mirror.Repository:
		return phrase.New("Commits and branches are not undone, and HEAD changed in: %s", paths)
	case mirror.Huge:
		return phrase.New("Files over %d MB are not copied, and these changed: %s", mirror.MaxFile>>20, paths)
	case mirror.Postponed:
		return phrase.New("There was no room under the disk cap, or no time, to copy: %s", paths)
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
