package host

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/permission"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/sandbox"
)

// hidden lists what no confined tool may reach.
func (h *Host) hidden(cfg *config.Config) []string {
	hidden := slices.Concat([]string{h.opts.Home}, h.opts.SecretFiles)
	if cfg != nil {
		hidden = append(hidden, cfg.Sandbox.ForbidRead...)
		if cfg.Serve.TLSKey != "" {
			hidden = append(hidden, cfg.Serve.TLSKey)
		}
	}
	// People link these into a repository of dot files.
	for _, name := range []string{config.EnvFile, config.UserFile} {
		if real, err := filepath.EvalSymlinks(h.inHome(name)); err == nil && !realpath.Within(real, h.opts.Home) {
			hidden = append(hidden, real)
		}
	}
	// With REASONIX_HOME set, the usual home may hold keys all the same.
	if userHome, err := os.UserHomeDir(); err == nil {
		usual := filepath.Join(userHome, ".reasonix")
		if _, err := os.Stat(usual); err == nil && usual != h.opts.Home {
			hidden = append(hidden, usual)
		}
	}
	return hidden
}

// reader is the boundary for the host's own looks at a workspace. It has no /tmp
// of its own, writes nothing, and hides the secrets whatever the preset.
func (s *setup) reader() *sandbox.Boundary {
	h := s.host
	b := &sandbox.Boundary{
		Workspace: s.work, Hidden: h.hidden(s.cfg), Readable: []string{h.inHome("skills")},
		Cache: h.inHome("tool-cache"), SecretEnv: h.secretEnv(s.cfg),
	}
	if s.work != s.dir {
		top, _ := git.Roots(s.work)
		b.Readable = append(b.Readable, top)
		// What is forbidden in the workspace has a twin in the worktree.
		for _, path := range s.cfg.Sandbox.ForbidRead {
			if name, err := filepath.Rel(s.dir, path); err == nil && realpath.Within(filepath.Join(s.work, name), top) {
				b.Hidden = append(b.Hidden, filepath.Join(s.work, name))
			}
		}
	}
	return b
}

// boundary is what tools may touch under a preset, with tmp as their /tmp.
func (s *setup) boundary(preset permission.Preset, tmp string) *sandbox.Boundary {
	b := s.reader()
	b.Tmp = tmp
	switch preset {
	case permission.FullAccess:
		b.Unconfined, b.Network = true, true
	case permission.WorkspaceWrite:
		b.Writable = s.writable()
		// Without a login, a command that has the network could drive the server.
		b.Network = *cmp.Or(s.cfg.Sandbox.Network, new(!s.host.opts.NoLogin))
	}
	b.Widen = func(name string) *sandbox.Boundary {
		if wider, err := permission.ParsePreset(name); err == nil && !wider.Within(preset) {
			return s.boundary(wider, tmp)
		}
		return nil
	}
	return b
}

func (s *setup) writable() []string {
	root := s.work
	if s.work == s.dir {
		root = cmp.Or(s.cfg.Sandbox.WorkspaceRoot, root)
	}
	return slices.Concat([]string{root}, s.cfg.Sandbox.AllowWrite, s.host.opts.AddDirs)
}

// tmp is the folder that the conversation's tools see as /tmp. Subagents share
// their parent's, so that they can hand files over.
func (c *Conversation) tmp() string { return c.host.store.Tmp(cmp.Or(c.header.Parent, c.id)) }

// reader is setup.reader with the conversation's /tmp.
func (c *Conversation) reader(s *setup) *sandbox.Boundary {
	return s.boundary(permission.ReadOnly, c.tmp())
}

// hider picks what checkpoints must neither copy nor restore, under any preset.
// It needs mu.
func (c *Conversation) hider() func(realPath string) bool {
	cfg, _ := c.host.recentConfig(c.header.Workspace)
	b := &sandbox.Boundary{Workspace: c.dir(), Hidden: c.host.hidden(cfg)}
	if c.dir() != c.header.Workspace {
		b.Readable = []string{c.dir()}
	}
	return b.Hides
}
