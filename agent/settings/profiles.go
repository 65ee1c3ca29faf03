package settings

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/skills"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/realpath"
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
func EditProfile(ctx context.Context, w *workspace.Workspace, name string, change func(*skills.Skill)) error {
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
	return keepProfile(ctx, w, old, phrase.New("Changed the profile %s", name), realpath.Of(old.Path), func() error {
		return skills.EditProfile(s.Sources(), name, func(profile *skills.Skill) { *profile = changed })
	})
}

// DeleteProfile removes a profile that EditProfile would take.
func DeleteProfile(ctx context.Context, w *workspace.Workspace, name string) error {
	s, err := w.Setup()
	if err != nil {
		return err
	}
	old, _ := s.Skills().Find(name)
	return keepProfile(ctx, w, old, phrase.New("Deleted the profile %s", name), realpath.Own(cmp.Or(old.Dir, old.Path)), func() error {
		return skills.DeleteProfile(s.Sources(), name)
	})
}

func keepProfile(ctx context.Context, w *workspace.Workspace, old skills.Skill, why phrase.Phrase, path string, change func() error) error {
	action := kept.Action{About: kept.About{Kind: kept.Profile, Why: why}}
	if old.Scope == skills.Project {
		action.Workspace = w.Dir
	}
	// For one that is built in or missing, the change says what is wrong.
	if filepath.IsAbs(old.Path) {
		action.Paths = []string{path}
	}
	_, err := w.Home.Kept.Do(ctx, action, change)
	return err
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
