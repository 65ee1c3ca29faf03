package host

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/hooks"
	"reasonix/agent/workspace/memory"
	"reasonix/agent/workspace/permission"
	"reasonix/agent/workspace/skills"
	"reasonix/mcp"
	"reasonix/tools/disk/document"
	"reasonix/tools/disk/realpath"
)

// project is what the conversations of one workspace share.
type project struct {
	host    *Host
	dir     string
	servers *mcp.Manager

	mu sync.Mutex
	// recent and recentErr are what the settings files held when they were read.
	recent    *config.Config
	recentErr error
	read      time.Time
	// editorServers join the MCP servers of the settings.
	editorServers []config.Plugin
}

// project returns a workspace's project, or the first workspace's for "".
func (h *Host) project(workspace string) (*project, error) {
	dir, err := realFolder(cmp.Or(workspace, h.opts.Dir))
	if err != nil {
		return nil, err
	}
	if realpath.Within(dir, h.opts.Home) {
		return nil, failf(ErrInvalid, "%s lies in the Reasonix home, which tools may not touch; choose a project's folder", dir)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	p := h.projects[dir]
	if p == nil {
		p = &project{host: h, dir: dir}
		p.servers = mcp.NewManager(mcp.Options{
			Home: h.opts.Home, Workspace: dir, ExtraRoots: h.opts.AddDirs, Version: h.opts.Version,
			SecretEnv: p.secretEnv, Admit: p.admitServer,
		})
		h.projects[dir] = p
	}
	return p, nil
}

// Config reads a workspace's settings afresh.
func (h *Host) Config(workspace string) (*config.Config, error) {
	p, err := h.project(workspace)
	if err != nil {
		return nil, err
	}
	return p.config()
}

func (p *project) config() (*config.Config, error) {
	cfg, err := config.Load(config.Options{Home: p.host.opts.Home, Workspace: p.dir, Accepted: p.host.trust.Accepted, Dropped: p.host.trust.Dropped})
	err = fail(ErrInvalid, err)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err == nil && len(p.editorServers) > 0 {
		cfg.Plugins = joinServers(cfg.Plugins, p.editorServers)
	}
	p.recent, p.recentErr, p.read = cfg, err, time.Now()
	return cfg, err
}

// recentConfig is Config for what is asked many times a second, and may be a
// second old.
func (h *Host) recentConfig(workspace string) (*config.Config, error) {
	h.mu.Lock()
	p := h.projects[workspace]
	h.mu.Unlock()
	if p != nil {
		p.mu.Lock()
		cfg, err, fresh := p.recent, p.recentErr, time.Since(p.read) < time.Second
		p.mu.Unlock()
		if fresh {
			return cfg, err
		}
	}
	return h.Config(workspace)
}

func (p *project) secretEnv() []string {
	cfg, err := p.host.recentConfig(p.dir)
	if err != nil {
		// With the project's file broken, the user's own still names the keys.
		if cfg, err = config.Load(config.Options{Home: p.host.opts.Home}); err != nil {
			return p.host.opts.SecretEnv
		}
	}
	return p.host.secretEnv(cfg)
}

func (h *Host) secretEnv(cfg *config.Config) []string {
	return slices.Concat(cfg.SecretEnv(), h.opts.SecretEnv)
}

// setup is a workspace's files as they were at one moment. A turn keeps the one
// that it began with.
type setup struct {
	*project
	cfg *config.Config
	// work is the folder that tools work in, which differs from the project's in
	// a worktree.
	work   string
	policy *permission.Policy
	hooks  []hooks.Hook
	// hookProblems are the hooks that could not be loaded.
	hookProblems []document.Problem
	// lostHooks are the removals of blocking hooks that wait for acceptance.
	lostHooks []Untrusted
	// open opens a project's file as a tool would, for it may be a link to a secret.
	open   document.Opener
	skills func() *skills.Catalog
}

// setup reads the files of the conversation's workspace.
func (c *Conversation) setup() (*setup, error) {
	c.mu.Lock()
	work := c.dir()
	c.mu.Unlock()
	return c.host.setup(c.header.Workspace, work)
}

// setup reads a workspace's files, for work in the folder work if that is not empty.
func (h *Host) setup(workspace, work string) (*setup, error) {
	p, err := h.project(workspace)
	if err != nil {
		return nil, err
	}
	s := &setup{project: p}
	if s.work, err = realFolder(cmp.Or(work, p.dir)); err != nil {
		return nil, err
	}
	if s.cfg, err = p.config(); err != nil {
		return nil, err
	}
	rules := s.cfg.Permissions
	if s.policy, err = permission.NewPolicy(rules.Mode, slices.Concat(rules.Allow, h.opts.AllowedTools), rules.Ask, rules.Deny, s.work); err != nil {
		return nil, fail(ErrInvalid, err)
	}
	reader := s.reader()
	s.open = func(path string) (*os.File, error) {
		// Judging a path surveys the disk, and most of those asked for do not exist.
		if _, err := os.Lstat(path); err != nil {
			return nil, err
		}
		f, _, err := reader.Open(path)
		return f, err
	}
	s.hooks, s.hookProblems = hooks.Load(h.opts.Home, s.usable(p.dir), s.open)
	s.keepLostHooks()
	s.skills = sync.OnceValue(func() *skills.Catalog { return skills.Load(s.sources()) })
	return s, nil
}

// usable returns a folder of the project, or "" while its files wait for acceptance.
func (s *setup) usable(dir string) string {
	if s.cfg.ProjectHeld {
		return ""
	}
	return dir
}

// sources says where skills and custom commands are looked for.
func (s *setup) sources() skills.Sources {
	top, _ := git.Roots(s.dir)
	userHome, _ := os.UserHomeDir()
	return skills.Sources{
		Home: s.host.opts.Home, UserHome: userHome, Workspace: s.usable(s.dir), Root: s.usable(top),
		Paths: s.cfg.Skills.Paths, Excluded: s.cfg.Skills.Excluded, Disabled: s.cfg.Skills.Disabled, Open: s.open,
	}
}

func (p *project) memory() *memory.Store {
	_, main := git.Roots(p.dir)
	return memory.Open(p.host.opts.Home, main)
}

func (s *setup) instructions() memory.Instructions {
	top, _ := git.Roots(s.dir)
	return memory.LoadInstructions(s.host.opts.Home, s.usable(top), s.usable(s.dir), s.open)
}

// inHome names a file or folder of the Reasonix home.
func (h *Host) inHome(name ...string) string {
	return filepath.Join(append([]string{h.opts.Home}, name...)...)
}
