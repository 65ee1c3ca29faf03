package checkpoint

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

const (
	// smallTree is the most files that are scanned before and after every command.
	// A larger tree is scanned before a turn's first command and at its end, and
	// the times at which files changed decide whose changes they are.
	smallTree = 5000
	warmFor   = 30 * time.Second
)

// Tracker follows the turns of one conversation, which it knows by their numbers.
// It is safe for concurrent use.
//
// A failure to take a copy never stops a tool: End says what was not covered.
type Tracker struct {
	store        *Store
	workspace    *workspace
	conversation string
	skip         func(path string) bool

	mu    sync.Mutex
	turns map[int]*activity
}

// activity is what this process knows of a turn that has not ended.
type activity struct {
	claim
	commands int // how many run now
	large    bool
	beating  chan struct{}
	notes    []phrase.Phrase
}

// Warm brings the mirror up to date in the background, so that the turn's first
// command has little to wait for.
func (t *Tracker) Warm() {
	s := t.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing.Err() != nil || time.Since(t.workspace.warmed) < warmFor {
		return
	}
	t.workspace.warmed = time.Now()
	s.background.Go(func() {
		// Whatever fails here fails again, and is reported, when it matters.
		t.do(s.closing, func() error {
			_, err := t.scan(s.closing, nil)
			return err
		})
	})
}

// BeforeWrite is called just before a file tool changes the file at a real path,
// and done once it has. It copies that file alone, even if it is ignored.
func (t *Tracker) BeforeWrite(ctx context.Context, turn int, file string) (done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	a := t.activity(turn)
	rel, err := filepath.Rel(t.workspace.path, file)
	if err != nil || !filepath.IsLocal(rel) || rel == "." || t.skip(file) {
		a.notes = append(a.notes, phrase.New("Outside the workspace: %s", file))
		return func() {}
	}
	w := write{Started: time.Now().UnixNano(), Path: rawPath(filepath.ToSlash(rel))}
	err = t.do(ctx, func() (err error) {
		if w.Before, err = t.workspace.mirror.Sync(lineage(w.Path), t.ledger().reporter(nil)); err != nil {
			return err
		}
		return t.ledger().add(a.key, line{Opened: &w})
	})
	if err != nil {
		a.failed(phrase.New("No copy was taken of %s", rel), err)
		return func() {}
	}
	return t.afterwards(turn, a, func() {
		a.failed(phrase.New("The change to %s was not recorded", rel), t.do(context.Background(), func() error { return t.closeWrite(a.key, w) }))
	})
}

func (t *Tracker) closeWrite(key string, w write) error {
	paths := lineage(w.Path)
	after, err := t.workspace.mirror.Sync(paths, nil)
	if err != nil {
		return err
	}
	var lines []line
	for i, before := range w.Before {
		if !before.Same(after[i]) {
			lines = append(lines, line{Step: &step{Path: rawPath(paths[i]), Before: before, After: after[i]}})
		}
	}
	return t.ledger().add(key, append(lines, line{Closed: w.Started})...)
}

// lineage returns a path and its folders, which a write may create.
func lineage(file rawPath) []string {
	var paths []string
	for p := string(file); p != "."; p = path.Dir(p) {
		paths = append(paths, p)
	}
	return paths
}

// BeforeCommand is called just before anything that may change any file, such as
// a command or an MCP tool, and done once that has finished. For a background job,
// call done when the job ends, or not at all.
func (t *Tracker) BeforeCommand(ctx context.Context, turn int) (done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	a := t.activity(turn)
	if a.commands == 0 {
		if err := t.do(ctx, func() error { return t.startCommands(ctx, a) }); err != nil {
			if ctx.Err() == nil {
				a.failed(phrase.New("What commands changed is not covered"), err)
			}
			return func() {}
		}
		a.beating = make(chan struct{})
		go beat(t.ledger().file(a.key, claimExt), a.beating)
	}
	a.commands++
	return t.afterwards(turn, a, func() {
		if a.commands--; a.commands == 0 {
			a.stop()
			a.failed(phrase.New("What a command changed is not covered"), t.do(context.Background(), func() error { return t.stopCommands(a) }))
		}
	})
}

func (t *Tracker) startCommands(ctx context.Context, a *activity) error {
	if !a.large {
		files, err := t.scan(ctx, nil)
		if err != nil {
			return err
		}
		a.large, a.spans = files > smallTree, nil
	}
	spans := append(slices.Clip(a.spans), span{time.Now().UnixNano(), running})
	if err := errors.Join(t.ledger().add(a.key), t.ledger().stake(claim{a.key, spans})); err != nil {
		return err
	}
	a.spans = spans
	return nil
}

func (t *Tracker) stopCommands(a *activity) error {
	if a.large {
		return t.ledger().stake(a.claim)
	}
	defer os.Remove(t.ledger().file(a.key, claimExt))
	// Two scans enclose the commands, so no clock need be trusted.
	_, err := t.scan(context.Background(), &claim{a.key, []span{{To: running}}})
	return err
}

func beat(path string, stop <-chan struct{}) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case now := <-ticker.C:
			os.Chtimes(path, now, now)
		case <-stop:
			return
		}
	}
}

// stop ends the span of the running commands.
func (a *activity) stop() {
	close(a.beating)
	a.spans[len(a.spans)-1].To = time.Now().UnixNano()
}

func (a *activity) failed(what phrase.Phrase, err error) {
	if err != nil {
		a.notes = append(a.notes, phrase.New("%s: %v", what, disk.Explain(err)))
	}
}

// afterwards returns a function that runs work once, unless the turn has ended.
func (t *Tracker) afterwards(turn int, a *activity, work func()) func() {
	return sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.turns[turn] == a {
			work()
		}
	})
}

func (t *Tracker) activity(turn int) *activity {
	if t.turns[turn] == nil {
		t.turns[turn] = &activity{claim: claim{key: fileName(t.conversation) + "." + strconv.Itoa(turn)}}
	}
	return t.turns[turn]
}

func (t *Tracker) ledger() ledger { return ledger(t.workspace.mirror.Dir) }

// scan enters every change since the last in the journal of its turn, giving first
// the first pick.
func (t *Tracker) scan(ctx context.Context, first *claim) (int, error) {
	started := time.Now()
	files, err := t.workspace.mirror.Scan(ctx, mirror.Options{Skip: t.skip, Report: t.ledger().reporter(first)})
	if err == nil && first == nil {
		t.ledger().release(started)
	}
	return files, err
}

// do runs work with the workspace's mirror and ledger to itself.
func (t *Tracker) do(ctx context.Context, work func() error) error {
	if err := t.store.check(); err != nil {
		return err
	}
	grown, err := t.workspace.mirror.Do(ctx, work)
	t.store.grew(grown, t.workspace.mirror.Dir)
	return err
}
