package workspace

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/permission"
	"reasonix/tools/disk"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

// hidden lists Reasonix's own files, which no confined tool may reach.
func (h *Home) hidden(cfg *config.Config) []string {
	hidden := slices.Concat([]string{h.Dir}, h.opts.SecretFiles)
	if cfg != nil && cfg.Serve.TLSKey != "" {
		hidden = append(hidden, cfg.Serve.TLSKey)
	}
	// People link these into a repository of dot files.
	for _, name := range []string{config.EnvFile, config.UserFile} {
		if real, err := filepath.EvalSymlinks(h.Path(name)); err == nil && !realpath.Within(real, h.Dir) {
			hidden = append(hidden, real)
		}
	}
	// With REASONIX_HOME set, the usual home may hold keys all the same.
	if userHome, err := os.UserHomeDir(); err == nil {
		usual := filepath.Join(userHome, ".reasonix")
		if _, err := os.Stat(usual); err == nil && usual != h.Dir {
			hidden = append(hidden, usual)
		}
	}
	return hidden
}

func (h *Home) secretEnv(cfg *config.Config) []string {
	return slices.Concat(cfg.SecretEnv(), h.opts.SecretEnv)
}

// Reader is the boundary for Reasonix's own looks at a workspace. It has no /tmp of
// its own, writes nothing, and hides the secrets whatever the preset.
func (s *Setup) Reader() *sandbox.Boundary {
	h, b := s.home, s.Workspace.guarded(s.Config, s.Work)
	b.Readable, b.Cache, b.SecretEnv = []string{h.Path("skills")}, h.ToolCache(), h.secretEnv(s.Config)
	if s.Work != s.Workspace.Dir {
		top, _ := git.Roots(s.Work)
		b.Readable = append(b.Readable, top)
	}
	return b
}

// Boundary is what tools may touch under a preset, with tmp as their /tmp.
func (s *Setup) Boundary(preset permission.Preset, tmp string) *sandbox.Boundary {
	b := s.Reader()
	b.Tmp, b.Secrets.Masker = tmp, s.Masker(preset)
	s.arrangeGit(b, preset)
	b.Online = s.Config.Sandbox.Online()
	b.Hosts = sync.OnceValue(func() egress.List { return s.hosts(preset) })
	switch preset {
	case permission.FullAccess:
		b.Sealed = []string{s.home.Kept.Dir}
		b.Unconfined, b.Online = true, true
	case permission.WorkspaceWrite:
		b.Writable = s.writable()
	}
	b.Widen = func(name string) *sandbox.Boundary {
		if wider, err := permission.ParsePreset(name); err == nil && !wider.Within(preset) {
			retry := s.Boundary(wider, tmp)
			retry.Secrets.Masker = b.Secrets.Masker // The person allowed a command, not a look at secrets.
			retry.Net = b.Net
			return retry
		}
		return nil
	}
	return b
}

func (s *Setup) writable() []string {
	root := s.Work
	// A project may narrow the root unasked, which must not open a hidden folder.
	if set := s.Config.Sandbox.WorkspaceRoot; s.Work == s.Workspace.Dir && set != "" && (!realpath.Within(set, root) || !s.Reader().Hides(realpath.Of(set))) {
		root = set
	}
	return slices.Concat([]string{root}, s.Config.Sandbox.AllowWrite, s.home.opts.AddDirs)
}

// OpenWindow records that the agent can now write, so that a hook or server that
// changes before the window is closed waits for a person, and so that tmp stays.
func (s *Setup) OpenWindow(tmp string) (close func(), err error) {
	trusted, err := s.home.Trust.Writable(append(s.writable(), s.Work))
	if err != nil {
		return nil, err
	}
	unused := disk.Use(tmp)
	return func() {
		trusted()
		unused()
		select {
		case s.home.wrote <- struct{}{}:
		default:
		}
	}, nil
}

// Concealer reports whether forbid_read or a rule keeps a real path from being read.
func (s *Setup) Concealer() func(realPath string) bool {
	b := s.Reader()
	return func(realPath string) bool { return b.Hides(realPath) || s.Policy.Conceals(realPath) }
}
