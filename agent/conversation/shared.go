package conversation

import (
	"context"
	"sync"

	"reasonix/agent/conversation/turn"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/log/usage"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/errand"
)

// Shared is what the conversations of one process have in common.
type Shared struct {
	turn.Options
	// Interactive says that a person can answer cards. Otherwise whatever would ask is
	// denied, and the model is told.
	Interactive bool
	// Served says that people come and go, so that a turn may fail with nobody looking.
	Served bool
	// Terminals lets people have terminals, and run commands as themselves.
	Terminals bool

	Host     Opener
	Catalog  *catalog.Catalog
	Ledger   *usage.Ledger
	Counters *Counters
	Life     *Lifetime
	Working  Working
	// News is for one listener, who tells people that are elsewhere.
	News chan News
	// Errands are what people have git doing.
	Errands errand.Board
}

// Opener opens workspaces and conversations. The caller must Release a conversation.
type Opener interface {
	// Workspace returns a folder's workspace, or the first one's for "".
	Workspace(dir string) *workspace.Workspace
	Create(n New) (*Conversation, error)
	// Start makes a conversation from the events that it inherits and its first own ones.
	Start(header store.Header, inherited []event.Event, first ...event.Payload) (*Conversation, error)
	Get(id string) (*Conversation, error)
	Delete(ctx context.Context, id string) error
}

// New says how a conversation starts. An empty field takes its default.
type New struct {
	Workspace, Preset, Mode, Model, Effort string
	// Title replaces the automatic one.
	Title string
	// Worktree gives the conversation a git worktree of its own.
	Worktree bool
	// Carry gives that worktree the workspace's uncommitted changes.
	Carry bool
	// CapUSD replaces the configured spending cap.
	CapUSD float64
}

// Lifetime is the time until a shutdown, which then waits for the work begun in it.
type Lifetime struct {
	context.Context
	end  context.CancelCauseFunc
	mu   sync.Mutex
	work sync.WaitGroup
}

// NewLifetime starts one.
func NewLifetime() *Lifetime {
	ctx, end := context.WithCancelCause(context.Background())
	return &Lifetime{Context: ctx, end: end}
}

// Go runs work, unless the lifetime has ended.
func (l *Lifetime) Go(work func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Err() == nil {
		l.work.Go(work)
	}
	return l.Err() == nil
}

// End interrupts the work, and returns the function that waits for it.
func (l *Lifetime) End() (wait func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.end(turn.ErrShutdown)
	return l.work.Wait
}
