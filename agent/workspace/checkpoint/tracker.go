package checkpoint

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"reasonix/agent/workspace/checkpoint/internal/ledger"
	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/agent/workspace/checkpoint/internal/repos"
	"reasonix/agent/workspace/checkpoint/internal/vault"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

const (
	warmFor = 30 * time.Second
	// patience is how long a person waits before they are told why.
	patience = time.Second
)

// Tracker follows the turns of one conversation, which it knows by their numbers. It is
// safe for concurrent use.
//
// A failure to take a copy never stops a tool: End says what was not covered.
type Tracker struct {
	// Waiting, if set before any use, hears how far slow work has come, and then a zero phrase.
	Waiting func(phrase.Phrase)

	store *Store
	*workspace
	conversation string
	hidden       Hidden

	mu sync.Mutex
	// notes are for the turn's end.
	notes []phrase.Phrase
	// looked is when a command of the turn last had a look taken.
	looked int64
}

// Warm brings the mirror up to date in the background, so that the next command has little
// to wait for. The channel is closed when that is over.
func (t *Tracker) Warm() <-chan struct{} {
	t.store.mu.Lock()
	if time.Since(t.warming.began) < warmFor {
		defer t.store.mu.Unlock()
		return t.warming.over.Done()
	}
	ctx, stop := context.WithCancel(t.store.closing)
	t.warming = warming{time.Now(), ctx, stop}
	t.store.mu.Unlock()
	t.store.spawn(func(context.Context) {
		defer stop()
		// Whatever fails here fails again, and is reported, when it matters.
		t.quietly(ctx, func(w *work) error { return w.look(ctx, "", true) })
	})
	return ctx.Done()
}

// BeforeWrite is called just before a file tool changes the file at a real path, and done
// once it has. It copies that file alone, wherever in the workspace it lies.
func (t *Tracker) BeforeWrite(ctx context.Context, turn int, file string) (done func()) {
	rel, ok := t.local(file)
	if !ok {
		t.note(phrase.New("Outside the workspace: %s", file))
		return func() {}
	}
	return t.beforeFiles(ctx, &ledger.Claim{Key: ledger.Key(t.conversation, turn), Targets: []rawPath{rel}, Only: true, Brief: true})
}

// beforeFiles stakes a claim that writes only its targets, and looks at nothing else.
func (t *Tracker) beforeFiles(ctx context.Context, c *ledger.Claim) (done func()) {
	// A few files are not worth waiting for a first copy of all the others.
	t.store.mu.Lock()
	defer time.AfterFunc(patience, t.warming.stop).Stop()
	t.store.mu.Unlock()
	var paths []string
	for _, file := range c.Targets {
		paths = append(paths, lineage(file)...)
	}
	var end func()
	if err := t.do(ctx, func(w *work) (err error) {
		if _, err = w.sync(paths, "", true); err == nil {
			end, err = t.ledger.Hold(c)
		}
		return err
	}); err != nil {
		t.failed(phrase.New("No copy was taken of %s", c.Targets[0]), err)
		return func() {}
	}
	return sync.OnceFunc(func() {
		defer end()
		t.failed(phrase.New("The change to %s was not recorded", c.Targets[0]), t.do(context.Background(), func(w *work) error {
			defer t.ledger.Release(c.Name)
			_, err := w.sync(paths, c.Name, false)
			return err
		}))
	})
}

func (t *Tracker) local(file string) (rawPath, bool) {
	rel, err := filepath.Rel(t.path, file)
	return rawPath(filepath.ToSlash(rel)), err == nil && filepath.IsLocal(rel) && rel != "." && !t.hidden.Has(file)
}

// Declare says that until done is called, a person is changing the state of git and the files
// at some real paths. No command that runs meanwhile takes that for its own.
func (t *Tracker) Declare(ctx context.Context, files ...string) (done func()) {
	if len(t.ledger.Names(ledger.ClaimExt)) == 0 {
		return func() {}
	}
	c := ledger.Claim{Only: true}
	for _, file := range files {
		if rel, ok := t.local(file); ok {
			c.Targets = append(c.Targets, rel)
		}
	}
	done, _ = t.beforeAny(ctx, c)
	return done
}

// lineage returns a path and its folders, which a write may create.
func lineage(file rawPath) []string {
	var paths []string
	for p := string(file); p != "."; p = path.Dir(p) {
		paths = append(paths, p)
	}
	return paths
}

// BeforeCommand is called just before a command, and done once that has finished, which for
// a job may be after its turn. The warning names what the command could destroy for good.
func (t *Tracker) BeforeCommand(ctx context.Context, turn int, cmd Command) (done func(), warning phrase.Phrase) {
	c, need := cmd.reach(t.path)
	inGit := func(file rawPath) bool { return strings.Contains("/"+string(file)+"/", "/.git/") }
	switch c.Key = ledger.Key(t.conversation, turn); {
	case !c.Only, len(c.Removes) > 0, slices.ContainsFunc(c.Targets, inGit):
	case len(c.Targets) == 0:
		return func() {}, warning
	default:
		return t.beforeFiles(ctx, &c), warning
	}
	done, lacking := t.beforeAny(ctx, c)
	defer t.showProgress()()
	for _, v := range t.repos.Vaults() {
		if exposed := v.Await(ctx, need); need == vault.All && ctx.Err() == nil {
			lacking = append(lacking, exposed...)
		}
	}
	if len(lacking) > 0 {
		warning = phrase.New("Undo could not bring these back if a command changed them, because they are over %d MB or there is no room for them: %s", mirror.MaxFile>>20, enumerate(lacking))
	}
	return done, warning
}

// Exposed lists the real paths of git's objects that have no copy yet, and that the
// sandbox must therefore keep commands from changing.
func (t *Tracker) Exposed() (paths []string) {
	for _, v := range t.repos.Vaults() {
		paths = append(paths, v.Exposed()...)
	}
	return paths
}

func (t *Tracker) beforeAny(ctx context.Context, c ledger.Claim) (done func(), lacking []string) {
	var end func()
	if err := t.do(ctx, func(w *work) (err error) {
		// Where a look is slow, a turn takes one at each end, and the clock decides in between.
		if now := time.Now().UnixNano(); t.mirror.Slow() && t.looked != 0 {
			c.Since, c.From = t.looked, now
		} else if err = w.look(ctx, "", true); err == nil {
			t.looked = now
		} else {
			return err
		}
		lacking = t.mirror.Lacking()
		end, err = t.ledger.Hold(&c)
		return err
	}); err != nil {
		if ctx.Err() == nil {
			t.failed(phrase.New("What commands changed is not covered"), err)
		}
		return func() {}, nil
	}
	return sync.OnceFunc(func() {
		defer end()
		t.failed(phrase.New("What a command changed is not covered"), t.do(context.Background(), func(w *work) error { return w.finish(c.Name) }))
	}), lacking
}

func (t *Tracker) note(says phrase.Phrase) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.notes = append(t.notes, says)
}

func (t *Tracker) failed(what phrase.Phrase, err error) {
	if err != nil {
		t.note(phrase.New("%s: %v", what, disk.Explain(err)))
	}
}

// showProgress has Waiting called until stop is, if that takes long.
func (t *Tracker) showProgress() (stop func()) {
	if t.Waiting == nil {
		return func() {}
	}
	progress := func() (files, bytes int64) {
		for _, v := range t.repos.Vaults() {
			bytes += v.Copied.Load()
		}
		return t.mirror.Handled.Load(), bytes
	}
	files, bytes := progress()
	stopped, ended := make(chan struct{}), make(chan struct{})
	timer := time.AfterFunc(patience, func() {
		defer close(ended)
		defer t.Waiting(phrase.Phrase{})
		for ticks := time.Tick(patience / 2); ; {
			if f, b := progress(); b > bytes && f == files {
				t.Waiting(phrase.New("Copying git's history for undo: %d MB so far", (b-bytes)>>20))
			} else {
				t.Waiting(phrase.New("Going through the files for undo: %d so far", f-files))
			}
			select {
			case <-ticks:
			case <-stopped:
				return
			}
		}
	})
	return func() {
		if close(stopped); !timer.Stop() {
			<-ended
		}
	}
}

// work is the use of a workspace's mirror, repositories and ledger, with nobody else at them.
type work struct {
	*Tracker
	git *repos.Session
}

func (t *Tracker) do(ctx context.Context, job func(*work) error) error {
	defer t.showProgress()()
	return t.quietly(ctx, job)
}

func (t *Tracker) quietly(ctx context.Context, job func(*work) error) error {
	if err := t.store.check(); err != nil {
		return err
	}
	return t.mirror.Do(ctx, func() error {
		w := &work{t, t.repos.Begin(t.hidden.Has, t.store.room)}
		defer w.git.Close()
		return job(w)
	})
}

func (w *work) attribution(claims []*ledger.Claim) ledger.Attribution {
	return ledger.Attribution{Ledger: w.ledger, Workspace: w.path, Claims: claims}
}

// options has changes go to some claims. Before a tool runs, what is copied is a person's
// and must be durable.
func (w *work) options(claims []*ledger.Claim, before bool) mirror.Options {
	opts := mirror.Options{Hides: w.hidden.Has, Hiding: w.hidden.Rules, Room: w.store.room, Lender: w.git, Durable: before}
	if len(claims) > 0 {
		opts.Report = w.attribution(claims).Files
	}
	return opts
}

func (w *work) sync(paths []string, first string, before bool) (map[string]mirror.State, error) {
	return w.mirror.Sync(paths, w.options(w.ledger.Claims(first), before))
}

// look enters every change since the last in the journal of its turn, with the claim named
// first having the first pick. Claims that had ended have then done their work.
func (w *work) look(ctx context.Context, first string, before bool) error {
	claims := w.ledger.Claims(first)
	if err := w.mirror.Look(ctx, w.options(claims, before)); err != nil {
		return err
	}
	err := w.lookAtGit(claims)
	for _, c := range claims {
		if c.To != ledger.Running {
			w.ledger.Release(c.Name)
		}
	}
	return err
}

func (w *work) lookAtGit(claims []*ledger.Claim) error {
	var report func([]repos.Change) error
	if len(claims) > 0 {
		report = w.attribution(claims).Git
	}
	return w.git.Look(w.mirror.Checkouts(), report, func(paths []string) error { return w.mirror.Recall(paths, w.options(claims, false)) })
}

// finish ends a claim. If no look is taken now, or it fails, the next has the claim to go by.
func (w *work) finish(name string) (err error) {
	claims := w.ledger.Claims(name)
	i := slices.IndexFunc(claims, func(c *ledger.Claim) bool { return c.Name == name })
	if i < 0 {
		return nil
	}
	if c := claims[i]; !w.mirror.Slow() || c.Late || c.Key == "" {
		if err = w.look(context.Background(), name, false); err == nil {
			w.ledger.Release(name)
			return nil
		}
	}
	claims[i].To = time.Now().UnixNano()
	return errors.Join(err, w.ledger.Stake(claims[i]))
}
