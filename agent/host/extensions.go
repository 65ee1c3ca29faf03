package host

import (
	"slices"
	"strings"

	"reasonix/agent/workspace/hooks"
	"reasonix/agent/workspace/skills"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

// Hook is a hook with its standing.
type Hook struct {
	hooks.Hook
	// Waiting says that it does not run until a person accepts it.
	Waiting bool
}

// Hooks lists a workspace's hooks in the order in which they run, and what could
// not be loaded.
func (h *Host) Hooks(workspace string) ([]Hook, []document.Problem, error) {
	s, err := h.setup(workspace, "")
	if err != nil {
		return nil, nil, err
	}
	return s.judgedHooks(), s.hookProblems, nil
}

func (s *setup) judgedHooks() []Hook {
	var list []Hook
	for _, hook := range s.hooks {
		list = append(list, Hook{hook, !s.host.trust.Allowed(s.work, hookItem(hook))})
	}
	return list
}

// Skills loads a workspace's skills and subagent profiles.
func (h *Host) Skills(workspace string) (*skills.Catalog, error) {
	s, err := h.setup(workspace, "")
	if err != nil {
		return nil, err
	}
	return s.skills(), nil
}

// CustomCommands loads the slash commands that a workspace has from files.
func (h *Host) CustomCommands(workspace string) (*skills.Commands, error) {
	s, err := h.setup(workspace, "")
	if err != nil {
		return nil, err
	}
	found := skills.LoadCommands(s.sources())
	found.Commands = slices.DeleteFunc(found.Commands, func(c skills.Command) bool {
		_, taken := builtinCommands[strings.ToLower(c.Name)]
		if taken {
			found.Problems = append(found.Problems, document.Problem{Path: c.Path, Reason: phrase.New("/%s is a built-in command; rename the file", c.Name)})
		}
		return taken
	})
	return found, nil
}

// CreateProfile writes a new subagent profile in its Scope, and returns its file.
func (h *Host) CreateProfile(workspace string, profile skills.Skill) (string, error) {
	s, err := h.setup(workspace, "")
	if err != nil {
		return "", err
	}
	if profile.Scope == skills.Project && s.cfg.ProjectHeld {
		return "", errProjectHeld
	}
	if err := s.checkProfile(skills.Skill{}, profile); err != nil {
		return "", err
	}
	path, err := skills.CreateProfile(s.sources(), profile)
	return path, err
}

// EditProfile rewrites a profile as change leaves it. It refuses one that holds
// more than it could write back.
func (h *Host) EditProfile(workspace, name string, change func(*skills.Skill)) error {
	s, err := h.setup(workspace, "")
	if err != nil {
		return err
	}
	old, _ := s.skills().Find(name)
	changed := old
	change(&changed)
	if err := s.checkProfile(old, changed); err != nil {
		return err
	}
	return skills.EditProfile(s.sources(), name, func(profile *skills.Skill) { *profile = changed })
}

// DeleteProfile removes a profile that EditProfile would take.
func (h *Host) DeleteProfile(workspace, name string) error {
	s, err := h.setup(workspace, "")
	if err != nil {
		return err
	}
	return skills.DeleteProfile(s.sources(), name)
}

// checkProfile judges only what changed: a shared profile may name a model that
// this machine lacks.
func (s *setup) checkProfile(old, profile skills.Skill) error {
	if profile.Model != old.Model && profile.Model != "" {
		if _, err := s.cfg.ResolveModel(profile.Model); err != nil {
			return fail(ErrInvalid, err)
		}
	}
	if profile.Effort != old.Effort && profile.Effort != "" && !slices.Contains(providers.Efforts, profile.Effort) {
		return failf(ErrInvalid, "the effort %q is unknown; use one of %s", profile.Effort, strings.Join(providers.Efforts, ", "))
	}
	return nil
}
