// Package conversation owns one open conversation: its log, its queue of messages and
// the turn that is running. What people do to a conversation beyond sending, answering
// and stopping is written on top of it, in agent/slash and agent/review.
package conversation

import (
	"cmp"
	"sync"
	"sync/atomic"

	"reasonix/agent"
	"reasonix/agent/conversation/account"
	"reasonix/agent/conversation/console"
	"reasonix/agent/conversation/jobs"
	"reasonix/agent/conversation/journal"
	"reasonix/agent/conversation/turn"
	"reasonix/agent/gate"
	"reasonix/agent/kept"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/providers/phrase"
)

// Conversation is safe for concurrent use. While a turn runs, one goroutine drives it.
// Everything else is a short change under mu, which is never held across a request, a
// tool or a card.
type Conversation struct {
	*Shared
	Log       *journal.Journal
	Workspace *workspace.Workspace
	Gate      *gate.Gate
	Account   *account.Account
	Jobs      *jobs.Set
	Console   *console.Console
	Scratch   turn.Scratch
	// Automation holds the name of the one that follows a run here.
	Automation atomic.Pointer[string]

	parts    turn.Parts
	lease    Lease
	presence *presence

	// restoring is held while files are put back, which no turn may overlap.
	restoring sync.Mutex

	mu     sync.Mutex
	active *activeTurn
	// dismiss ends a subagent, also while it waits for its turn.
	dismiss func(cause error)
	closed  bool
	// gitting is set during WhileGitWorks, and heldBack once a message has come meanwhile.
	gitting, heldBack bool
}

// Lease keeps a conversation in memory while anything refers to it.
type Lease struct{ Retain, Release func() }

// Open takes over a log, and carries on or closes the turn that a restart may have left open in it.
func Open(shared *Shared, w *workspace.Workspace, log *store.Log, lease Lease) *Conversation {
	c := &Conversation{Shared: shared, Log: journal.New(log), Workspace: w, lease: lease}
	c.presence = &presence{log: c.Log, catalog: c.Catalog, asks: func() { c.report(NeedsPerson) }}
	c.Gate = gate.New(c.Log, shared.Interactive, c.presence.setWaiting)
	c.Account = &account.Account{Log: c.Log, Home: w.Home, Ledger: c.Ledger, Counted: c.Counters.request}
	c.Jobs = jobs.New(c.presence.announce)
	c.Scratch = turn.Scratch(c.Catalog.Store.Tmp(cmp.Or(c.Log.Header.Parent, c.ID())))
	c.Console = console.New(console.Options{
		Allowed: shared.Terminals, Log: c.Log, Jobs: c.Jobs, Dir: c.Dir, Setup: c.Setup, Tmp: string(c.Scratch),
		Changed: func() { c.presence.setShells(c.Console.Busy) },
	})
	c.parts = turn.Parts{
		Options: shared.Options, Log: c.Log, History: agent.NewHistory(log), Workspace: w, Gate: c.Gate, Account: c.Account,
		Jobs: c.Jobs, Scratch: c.Scratch, Catalog: c.Catalog, Children: c, Changed: c.presence.announce, Called: c.Counters.call,
		Copying: c.presence.setCopying,
	}
	c.takeUp()
	return c
}

// ID names the conversation.
func (c *Conversation) ID() string { return c.Log.Header.ID }

// Release says that the caller is done with the conversation. Its work goes on.
func (c *Conversation) Release() { c.lease.Release() }

// Events returns every stored event. Callers must not change them.
func (c *Conversation) Events() []event.Event { return c.Log.Events() }

// Subscribe follows the conversation from after the given number.
func (c *Conversation) Subscribe(after int) *store.Subscription { return c.Log.Subscribe(after) }

// Result is the model's answer to the latest message.
func (c *Conversation) Result() string { return journal.Result(c.Events()) }

// Dir is the folder that the conversation works in: its worktree's, or the workspace.
func (c *Conversation) Dir() string { return turn.WorkDir(c.Log, c.Workspace) }

// Setup reads the workspace's files, for work in Dir.
func (c *Conversation) Setup() (*workspace.Setup, error) { return c.Workspace.SetupIn(c.Dir()) }

// Tracker keeps the conversation's checkpoints.
func (c *Conversation) Tracker() *checkpoint.Tracker { return c.parts.Tracker() }

// About describes an action in the conversation, for the door that keeps what it replaces.
// The entry's notice then appears in the log by itself.
func (c *Conversation) About(kind kept.Kind, why phrase.Phrase) kept.About {
	about := kept.About{Kind: kind, Why: why, Workspace: c.Workspace.Dir, Conversation: c.ID()}
	if dir := c.Dir(); dir != about.Workspace {
		about.Folder = dir
	}
	return about
}

// StopJobs ends the running jobs, which would otherwise keep a boundary or a folder
// that the conversation no longer has.
func (c *Conversation) StopJobs() {
	for _, job := range c.Jobs.List() {
		if job.Running && c.Jobs.Stop(job.ID) == nil {
			c.Log.Notice(event.Info, "job", phrase.New("The background job %s was stopped, because it had more reach than the conversation now has.", job.ID))
		}
	}
}

// Go runs work beside the turns, and keeps the conversation in memory meanwhile. It
// reports false, and runs nothing, once the process is shutting down.
func (c *Conversation) Go(work func()) bool {
	c.lease.Retain()
	started := c.Life.Go(func() {
		defer c.Release()
		work()
	})
	if !started {
		c.Release()
	}
	return started
}

// HoldsUnsavedState reports whether the conversation has what its log cannot keep: grants, jobs or shells.
func (c *Conversation) HoldsUnsavedState() bool {
	_, grants := c.Gate.Open()
	return len(grants) > 0 || c.Jobs.Running() || c.Console.Busy()
}

// Close ends the turn and the jobs, and lets go of the log.
func (c *Conversation) Close() error {
	c.mu.Lock()
	active, already := c.active, c.closed
	c.closed = true
	c.mu.Unlock()
	if already {
		return nil
	}
	c.presence.leave()
	if active != nil {
		active.Cancel(turn.ErrStopped)
		<-active.done
	}
	c.Console.Close()
	if news := c.Jobs.Close(); news != "" {
		_ = c.Log.Tell("job", news) // The model can do without it.
	}
	return c.Log.Close()
}
