// Package turn runs one stretch of work, from a message to the model's last word. It
// gives the loop in package agent its prompt and tools, and takes each call through
// hooks, the gate and the checkpoint. It knows nothing of the queue of turns around it.
package turn

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"reasonix/agent"
	"reasonix/agent/conversation/account"
	"reasonix/agent/conversation/jobs"
	"reasonix/agent/conversation/journal"
	"reasonix/agent/conversation/team"
	"reasonix/agent/gate"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/agent/workspace/hooks"
	"reasonix/agent/workspace/permission"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/disk"
	"reasonix/tools/lsp"
	"reasonix/tools/sandbox"
)

// Why a turn's context ends.
var (
	ErrStopped  = errors.New("stopped by the user")
	ErrShutdown = refusal.Conflict.Errorf("Reasonix is shutting down; try again once it is back")
)

// warmAfter delays the first snapshot until the request is on its way, and spares a
// quick answer one.
const warmAfter = 100 * time.Millisecond

// Options are the process's own choices, which outrank the settings.
type Options struct {
	// Model and Effort are the defaults of new conversations and of delegated tasks.
	Model, Effort string
	// MaxSteps outranks agent.max_steps unless it is zero.
	MaxSteps int
	// Resumes has turns go on after a restart where they safely can.
	Resumes bool
	// Logger gets no secret and no content.
	Logger *slog.Logger
}

// Parts are what a turn borrows from its conversation.
type Parts struct {
	Options
	Log       *journal.Journal
	History   *agent.History
	Workspace *workspace.Workspace
	Gate      *gate.Gate
	Account   *account.Account
	Jobs      *jobs.Set
	Scratch   Scratch
	Catalog   *catalog.Catalog
	Children  Children
	// Changed says that the running calls, a retry's countdown or a silence did.
	Changed func()
	// Copying hears how far slow work on the checkpoints has come.
	Copying func(phrase.Phrase)
	// Called hears how each call went.
	Called func(failed bool)
}

// Turn is driven by one goroutine, which calls Run. Cancel and Activity are for any.
type Turn struct {
	Parts
	// ID is the number of the message that began it.
	ID     int
	ctx    context.Context
	cancel context.CancelCauseFunc
	// Suspended is set by Run if a shutdown leaves the turn open for the next server, and
	// cut by a call that it may have ended half-way.
	Suspended bool
	cut       atomic.Bool
	// role is that of a subagent or planner, and top the turn that a person began.
	role *Role
	top  *Turn
	// message is the last of those that began the turn, and fresh those whose
	// references have not been expanded yet.
	message event.User
	fresh   []event.User

	// These are made by equip, before any tool runs.
	setup    *workspace.Setup
	agent    *agent.Agent
	team     *team.Team
	tracker  *checkpoint.Tracker
	registry tools.Registry
	// edits is nil where language servers are off.
	edits *lsp.Watch
	// survey is nil unless the model has yet to hear of the repository.
	survey *survey
	// spending is held by whoever is checking the caps.
	spending chan struct{}
	terms    *account.Terms

	mu       sync.Mutex
	running  []RunningCall
	retry    *agent.Retry
	silences []*agent.Silence
	// folders are those that calls have worked in, each true once it has been looked into.
	folders    map[string]bool
	boundaries map[reach]*sandbox.Boundary
}

// RunningCall is a tool call that has started and has no result yet.
type RunningCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Started is in Unix milliseconds.
	Started int64 `json:"started"`
}

// New returns the turn that messages began, which are in the log. With a role it
// raises its cards at the parent's gate, and bills the parent.
func New(ctx context.Context, id int, parts Parts, role *Role, messages []event.User) *Turn {
	t := &Turn{Parts: parts, ID: id, role: role, fresh: messages, folders: map[string]bool{}, spending: make(chan struct{}, 1), boundaries: map[reach]*sandbox.Boundary{}}
	if t.top = t; role != nil {
		t.top, ctx = role.parent, role.ctx
		t.Gate, t.Account = t.top.Gate, t.Account.PaidBy(t.top.Account, role.purpose())
	}
	if len(messages) > 0 {
		t.message = messages[len(messages)-1]
	}
	t.ctx, t.cancel = context.WithCancelCause(ctx)
	return t
}

// Cancel ends the turn with its request, commands and subagents.
func (t *Turn) Cancel(cause error) { t.cancel(cause) }

// Cause is why the turn was cancelled, or nil.
func (t *Turn) Cause() error { return context.Cause(t.ctx) }

// Activity returns the calls that run, and the wait before another attempt if one is on.
func (t *Turn) Activity() ([]RunningCall, *agent.Retry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return append([]RunningCall{}, t.running...), t.retry
}

// show changes the Activity.
func (t *Turn) show(change func()) {
	t.mu.Lock()
	change()
	t.mu.Unlock()
	t.Changed()
}

// Run does the turn's work, such as Answer, and returns the end to be logged.
func (t *Turn) Run(work func(*Turn) error) (event.TurnEnd, error) {
	began := time.Now()
	err := CatchPanic(t.Logger, func() error {
		if err := t.equip(); err != nil {
			return err
		}
		return work(t)
	})
	end := t.ending(err)
	if end.Outcome == event.Stopped {
		t.Jobs.Browser().Close()
	}
	end.Millis = time.Since(began).Milliseconds()
	if end.Outcome == event.Done && t.role == nil && t.setup.HasHooks() {
		t.RunHooks(t.ctx, t.setup, hooks.Payload{Event: hooks.Stop, LastAssistantText: new(journal.Result(t.Log.Events()))})
	}
	t.Suspended = t.suspends(end)
	if t.cancel(nil); t.tracker != nil && t.role == nil && !t.Suspended {
		end.Changes = changesOf(t.tracker.End(t.ID))
		CollectJobs(t.Log, t.tracker)
	}
	return end, err
}

// CatchPanic turns a panic into an error, so that it ends one piece of work and no more.
func CatchPanic(logger *slog.Logger, work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			logger.Error("panic", "stack", string(debug.Stack()))
			err = phrase.Errorf("an internal error (%v) ended this work; the conversation is intact, so try again and please report it", cause)
		}
	}()
	return work()
}

// equip reads the workspace's files and gives the turn its tools.
func (t *Turn) equip() (err error) {
	steps := t.MaxSteps
	if t.role != nil {
		t.setup, t.tracker, t.team, steps = t.top.setup, t.top.tracker, t.top.team, cmp.Or(t.role.MaxSteps, steps)
	} else {
		work := WorkDir(t.Log, t.Workspace)
		if t.setup, err = t.Workspace.SetupIn(work); err != nil {
			return err
		}
		t.terms = account.NewTerms(t.setup.Config, t.Workspace.Config)
		if err := os.MkdirAll(string(t.Scratch), 0o700); err != nil {
			return disk.Explain(err)
		}
		t.tracker, t.team = t.Tracker(), team.New(t, t.setup.Config.Agent, t.setup.Skills)
		if t.Gate.Preset() != permission.ReadOnly {
			warm := time.AfterFunc(warmAfter, func() { t.tracker.Warm() })
			context.AfterFunc(t.ctx, func() { warm.Stop() })
		}
		t.setup.SyncServersFor(t.Gate.Preset())
		t.reportSetup()
	}
	limits := t.setup.Config.Agent
	t.agent = agent.New(t.History, t, agent.Options{
		MaxSteps:  cmp.Or(steps, limits.MaxSteps),
		SnipRatio: limits.ToolResultSnipRatio, CompactRatio: limits.CompactRatio, ForceRatio: limits.CompactForceRatio,
	})
	return t.register()
}

// WorkDir is the folder that a conversation works in: its worktree's, or the workspace.
func WorkDir(log *journal.Journal, w *workspace.Workspace) string {
	if tree := log.Worktree(); tree != nil {
		return tree.Workspace
	}
	return w.Dir
}

// boundary is what the turn's tools may touch under a preset.
func (t *Turn) boundary(preset permission.Preset) *sandbox.Boundary {
	by := reach{preset, t.binding()}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.boundaries[by] == nil {
		t.boundaries[by] = t.newBoundary(by)
	}
	return t.boundaries[by]
}

// reach is what decides a boundary.
type reach struct {
	preset permission.Preset
	role   *Role
}

// newBoundary joins the network of the person's conversation, which its subagents share.
func (t *Turn) newBoundary(by reach) *sandbox.Boundary {
	b := by.role.boundary(t.setup, by.preset, string(t.Scratch))
	b.Net, b.Frozen = t.top.Jobs.Network(), t.tracker.Exposed
	return b
}

// reader is for looks at the workspace and the conversation's /tmp, whatever the preset.
func (t *Turn) reader() *sandbox.Boundary {
	b := t.setup.Boundary(permission.ReadOnly, string(t.Scratch))
	if t.Gate.Preset() == permission.FullAccess {
		b.Secrets.Credentials, b.Secrets.Masker = nil, nil
	}
	return b
}
