// Package workspace owns all that belongs to a folder and is shared by its
// conversations: settings, trust, hooks, skills, memory, MCP servers, git and
// checkpoints. Each of those has a subpackage, and a Setup is all of them as they
// were read at one moment.
package workspace

import (
	"fmt"
	// The kinds of provider that settings may name.
	"sync"
	"time"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/finder"
	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/memory"
	"reasonix/agent/workspace/permission"
	"reasonix/mcp"
	_ "reasonix/providers/anthropic"
	_ "reasonix/providers/openai"
	_ "reasonix/providers/responses"
)

// Workspace is one project's folder. It is safe for concurrent use.
type Workspace struct {
	Dir     string
	Home    *Home
	Servers *mcp.Manager

	keeper *keeper
	finder finder.Finder

	mu sync.Mutex
	// recent and recentErr are what the settings files held when they were read.
	recent    *config.Config
	recentErr error
	read      time.Time
	// editorServers join the MCP servers of the settings.
	editorServers []config.Plugin
	// serverPreset is the widest that a turn has had here, as far as confined servers get it.
	serverPreset permission.Preset
}

// New returns the workspace at a real path. It reads and starts nothing, so the
// conversations of a folder that is gone can still be looked at.
func New(home *Home, dir string) *Workspace {
	w := &Workspace{Dir: dir, Home: home, keeper: newKeeper(home)}
	w.Servers = mcp.NewManager(mcp.Options{
		Home: home.Dir, Workspace: dir, ExtraRoots: home.opts.AddDirs, Version: home.opts.Version,
		SecretEnv: w.secretEnv, Admit: w.admit, Confine: w.confineServer,
	})
	return w
}

// Config reads the settings afresh.
func (w *Workspace) Config() (cfg *config.Config, err error) {
	if _, err = w.Home.Admit(w.Dir); err == nil {
		cfg, err = config.Load(config.Options{Home: w.Home.Dir, Workspace: w.Dir, Accepted: w.Home.Trust.Accepted, Dropped: w.Home.Trust.Dropped})
	}
	err = refusal.Invalid.Mark(err)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil && len(w.editorServers) > 0 {
		cfg.Plugins = joinServers(cfg.Plugins, w.editorServers)
	}
	w.recent, w.recentErr, w.read = cfg, err, time.Now()
	return cfg, err
}

// Declared is Config with what waits for acceptance too. It is for editing, and
// nothing may be started from it.
func (w *Workspace) Declared() (*config.Config, error) {
	if _, err := w.Home.Admit(w.Dir); err != nil {
		return nil, err
	}
	cfg, err := config.Load(config.Options{Home: w.Home.Dir, Workspace: w.Dir, Accepted: func(string) bool { return true }})
	return cfg, refusal.Invalid.Mark(err)
}

// RecentConfig is Config for what is asked many times a second, and may be a
// second old.
func (w *Workspace) RecentConfig() (*config.Config, error) {
	w.mu.Lock()
	cfg, err, fresh := w.recent, w.recentErr, time.Since(w.read) < time.Second
	w.mu.Unlock()
	if fresh {
		return cfg, err
	}
	return w.Config()
}

func (w *Workspace) secretEnv() []string {
	cfg, err := w.RecentConfig()
	if err != nil {
		// With the project's file broken, the user's own still names the keys.
		if cfg, err = w.Home.Config(); err != nil {
			return w.Home.opts.SecretEnv
		}
	}
	return w.Home.secretEnv(cfg)
}

// Memory holds the facts of the project, which its worktrees share, and the global ones.
func (w *Workspace) Memory() *memory.Store {
	_, main := git.Roots(w.Dir)
	facts := memory.Open(w.Home.Kept, w.Home.Dir, main)
	facts.About.Workspace = w.Dir
	return facts
}

// MemoryOf is Memory for a conversation, which is told of what its changes replace.
func (w *Workspace) MemoryOf(conversation string) *memory.Store {
	facts := w.Memory()
	facts.About.Conversation = conversation
	return facts
}

// Tracker keeps the checkpoints of a conversation that works in the folder work.
// Under any preset it neither copies nor restores what is hidden.
func (w *Workspace) Tracker(conversation, work string) *checkpoint.Tracker {
	cfg, _ := w.RecentConfig()
	b := w.guarded(cfg, work)
	if work != w.Dir {
		b.Readable = []string{work}
	}
	return w.Home.Checkpoints().Tracker(conversation, work, checkpoint.Hidden{Has: b.Hides, Rules: fmt.Sprintf("%q %q %q", b.Hidden, b.Secrets.Patterns, b.Secrets.Allowed)})
}

// Repo opens the repository of the workspace itself, not of a worktree.
func (w *Workspace) Repo() (*git.Repo, error) {
	s, err := w.Setup()
	if err != nil {
		return nil, err
	}
	return s.Repo()
}

// AsAgent runs a change that may bring the agent's writes into a folder, such as an
// undo or a git hook, so that trust does not take them for the user's.
func (w *Workspace) AsAgent(dir string, change func() error) error {
	release, err := w.Home.Trust.Writable([]string{dir})
	if err != nil {
		return err
	}
	defer release()
	return change()
}
