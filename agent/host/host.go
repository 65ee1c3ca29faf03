// Package host knows which workspaces and conversations of one Reasonix home are open.
// It opens, lists and closes them, and nothing else.
package host

import (
	"cmp"
	"log/slog"
	"sync"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/turn"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/store"
	"reasonix/agent/log/usage"
	"reasonix/agent/storage"
	"reasonix/agent/workspace"
)

// maxNews is how much news waits for a listener.
const maxNews = 256

// Options set up a host.
type Options struct {
	workspace.Options
	// Dir, the first workspace, defaults to the current folder.
	Dir string
	// Model, Effort, Preset and Mode outrank the configured defaults of new conversations.
	Model, Effort, Preset, Mode string
	// MaxSteps outranks agent.max_steps unless it is zero.
	MaxSteps int
	// Interactive says that a person can answer cards.
	Interactive bool
	// Resumes has turns go on after a restart where they safely can, as a server's do.
	Resumes bool
	// Terminals lets people have terminals, and run commands as themselves.
	Terminals bool
	// Link, if set, gives the address at which a conversation is shown.
	Link func(id string) string
	// Logger gets no secret and no content. Nil discards.
	Logger *slog.Logger
}

// Host is safe for concurrent use.
type Host struct {
	*conversation.Shared
	Home *workspace.Home
	Disk storage.Disk
	// Dir is the workspace that the host was started in.
	Dir string

	preset, mode string
	open         resident

	mu         sync.Mutex
	workspaces map[string]*workspace.Workspace
}

// Open returns a host. It starts no program, and reads no settings.
func Open(opts Options) (*Host, error) {
	home, err := workspace.OpenHome(opts.Options)
	if err != nil {
		return nil, err
	}
	h := &Host{Home: home, preset: opts.Preset, mode: opts.Mode, open: resident{slots: map[string]*slot{}}, workspaces: map[string]*workspace.Workspace{}}
	logger := cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	h.Shared = &conversation.Shared{
		Options: turn.Options{Model: opts.Model, Effort: opts.Effort, MaxSteps: opts.MaxSteps, Resumes: opts.Resumes, Logger: logger},
		Working: conversation.Working(home.Path("serve", "working")), News: make(chan conversation.News, maxNews),
		Interactive: opts.Interactive, Terminals: opts.Terminals, Host: h, Life: conversation.NewLifetime(), Counters: &conversation.Counters{},
		Catalog: catalog.New(&store.Store{Dir: home.Path("conversations"), Link: opts.Link}, home.Path("index"), logger), Ledger: usage.Open(home.Dir),
	}
	if h.Dir, err = workspace.RealFolder(opts.Dir); err != nil {
		return nil, err
	}
	h.openKept()
	h.Life.Go(h.keepIndexes)
	h.Disk = storage.Disk{Home: home, Conversations: h.Catalog.Store}
	h.Life.Go(func() {
		h.Disk.Keep(h.Life, func(err error) { logger.Warn("disk space was not reclaimed", "error", err) })
	})
	return h, nil
}

// Close interrupts the running turns, which store their text so far, and ends
// every job and MCP server.
func (h *Host) Close() error {
	wait := h.Life.End()
	h.Home.Close()
	wait()
	err := h.open.closeAll()
	for _, w := range h.Opened() {
		w.Servers.Close()
	}
	return err
}
