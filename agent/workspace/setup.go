package workspace

import (
	"os"
	"slices"
	"sync"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/hooks"
	"reasonix/agent/workspace/memory"
	"reasonix/agent/workspace/permission"
	"reasonix/agent/workspace/skills"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
	"reasonix/tools/disk/realpath"
)

// Setup is a workspace's files as they were at one moment. A turn keeps the one
// that it began with.
type Setup struct {
	Workspace *Workspace
	Config    *config.Config
	// Work is the folder that tools work in: the workspace's own, or its twin in a worktree.
	Work   string
	Policy *permission.Policy
	// HookProblems are the hooks that could not be loaded.
	HookProblems []document.Problem
	Skills       func() *skills.Catalog

	home  *Home
	hooks []hooks.Hook
	// lostHooks are the removals of blocking hooks that wait for acceptance.
	lostHooks []Untrusted
	// open opens a project's file as a tool would, for it may be a link to a secret.
	open document.Opener
}

// Setup reads the workspace's files.
func (w *Workspace) Setup() (*Setup, error) { return w.SetupIn(w.Dir) }

// SetupIn reads the workspace's files, for work in a folder that may be a worktree's.
func (w *Workspace) SetupIn(work string) (_ *Setup, err error) {
	s := &Setup{Workspace: w, home: w.Home}
	if s.Config, err = w.Config(); err != nil {
		return nil, err
	}
	if s.Work, err = RealFolder(work); err != nil {
		return nil, err
	}
	rules := s.Config.Permissions
	if s.Config.WebOff {
		rules.Deny = slices.Concat(rules.Deny, []string{"web_fetch", "web_search"})
	}
	if s.Policy, err = permission.NewPolicy(rules.Mode, slices.Concat(rules.Allow, w.Home.opts.AllowedTools), rules.Ask, rules.Deny, s.Work); err != nil {
		return nil, refusal.Invalid.Mark(err)
	}
	w.keeper.learn(s.Config, s.Work)
	reader := s.Reader()
	s.open = func(path string) (*os.File, error) {
		// Judging a path surveys the disk, and most of those asked for do not exist.
		if _, err := os.Lstat(path); err != nil {
			return nil, err
		}
		f, _, err := reader.Open(path)
		return f, err
	}
	s.hooks, s.HookProblems = hooks.Load(w.Home.Dir, s.usable(w.Dir), s.open)
	s.keepLostHooks()
	s.Skills = sync.OnceValue(func() *skills.Catalog { return skills.Load(s.Sources()) })
	return s, nil
}

// usable returns a folder of the project, or "" while its files wait for acceptance.
func (s *Setup) usable(dir string) string {
	if s.Config.ProjectHeld {
		return ""
	}
	return dir
}

// Sources says where skills and custom commands are looked for.
func (s *Setup) Sources() skills.Sources {
	top, _ := git.Roots(s.Workspace.Dir)
	userHome, _ := os.UserHomeDir()
	chosen := s.Config.Skills
	return skills.Sources{
		Home: s.home.Dir, UserHome: userHome, Workspace: s.usable(s.Workspace.Dir), Root: s.usable(top),
		Paths: chosen.Paths, Excluded: chosen.Excluded, Disabled: chosen.Disabled, Open: s.open,
	}
}

// Commands loads the slash commands that come from files.
func (s *Setup) Commands() *skills.Commands { return skills.LoadCommands(s.Sources()) }

// Instructions loads the standing instructions.
func (s *Setup) Instructions() memory.Instructions {
	top, _ := git.Roots(s.Workspace.Dir)
	return memory.LoadInstructions(s.home.Dir, s.usable(top), s.usable(s.Workspace.Dir), s.openInstructions)
}

// FolderInstructions loads those of one folder below the one that tools work in.
func (s *Setup) FolderInstructions(dir string) memory.Instructions {
	if s.Config.ProjectHeld {
		return memory.Instructions{}
	}
	top, _ := git.Roots(s.Work)
	return memory.LoadFolder(top, s.Work, dir, s.openInstructions)
}

// openInstructions also heeds the rules on reading, since an import can name any file.
func (s *Setup) openInstructions(path string) (*os.File, error) {
	file, err := s.open(path)
	if err == nil && s.Policy.Conceals(realpath.Of(path)) {
		file.Close()
		return nil, phrase.Errorf("a permission rule restricts reading it")
	}
	return file, err
}

// Repo opens the repository of the folder that tools work in.
func (s *Setup) Repo() (*git.Repo, error) {
	repo, err := git.Open(s.Reader())
	return repo, refusal.Invalid.Mark(err)
}
