package settings

import (
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/skills"
	"reasonix/providers"
)

// CreateProfile writes a new subagent profile in its Scope, and returns its file.
func CreateProfile(w *workspace.Workspace, profile skills.Skill) (string, error) {
	s, err := w.Setup()
	if err != nil {
		return "", err
	}
	if profile.Scope == skills.Project && s.Config.ProjectHeld {
		return "", errProjectHeld
	}
	if err := checkProfile(s, skills.Skill{}, profile); err != nil {
		return "", err
	}
	return skills.CreateProfile(s.Sources(), profile)
}

// EditProfile rewrites a profile as change leaves it. It refuses one that holds
// more than it could write back.
func EditProfile(w *workspace.Workspace, name string, change func(*skills.Skill)) error {
	s, err := w.Setup()
	if err != nil {
		return err
	}
	old, _ := s.Skills().Find(name)
	changed := old
	change(&changed)
	if err := checkProfile(s, old, changed); err != nil {
		return err
	}
	return skills.EditProfile(s.Sources(), name, func(profile *skills.Skill) { *profile = changed })
}

// DeleteProfile removes a profile that EditProfile would take.
func DeleteProfile(w *workspace.Workspace, name string) error {
	s, err := w.Setup()
	if err != nil {
		return err
	}
	return skills.DeleteProfile(s.Sources(), name)
}

// checkProfile judges only what changed: a shared profile may name a model that
// this machine lacks.
func checkProfile(s *workspace.Setup, old, profile skills.Skill) error {
	if profile.Model != old.Model && profile.Model != "" {
		if _, err := s.Config.ResolveModel(profile.Model); err != nil {
			return refusal.Invalid.Mark(err)
		}
	}
	if profile.Effort != old.Effort && profile.Effort != "" && !slices.Contains(providers.Efforts, profile.Effort) {
		return refusal.Invalid.Errorf("the effort %q is unknown; use one of %s", profile.Effort, strings.Join(providers.Efforts, ", "))
	}
	return nil
}
