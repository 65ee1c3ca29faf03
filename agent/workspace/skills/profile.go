package skills

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/disk/document"
)

// The reasons for which a profile cannot be written. Errors wrap them.
var (
	ErrNotFound = refusal.NotFound.Errorf("no such profile")
	ErrExists   = refusal.Conflict.Errorf("the name is taken")
	ErrInvalid  = refusal.Invalid.Errorf("invalid profile")
	ErrRich     = refusal.Conflict.Errorf("edit its files by hand")
)

// profileHeader is all the frontmatter that the editor can keep.
type profileHeader struct {
	Name        string   `yaml:"name"`
	Description string   `yaml:"description"`
	Color       string   `yaml:"color,omitempty"`
	Invocation  string   `yaml:"invocation,omitempty"`
	RunAs       string   `yaml:"runAs"`
	Model       string   `yaml:"model,omitempty"`
	Effort      string   `yaml:"effort,omitempty"`
	ReadOnly    bool     `yaml:"read-only,omitempty"`
	Tools       []string `yaml:"allowed-tools,omitempty,flow"`
}

var managedKeys = []string{"name", "description", "color", "invocation", "runas", "model", "effort", "readonly", "allowedtools"}

// Editable returns nil for a simple profile, and
// otherwise an ErrRich that says what the editor would lose.
func (s Skill) Editable() error {
	switch {
	case s.Scope == Builtin:
		return phrase.Errorf("%w: %s is built in; create one of that name to replace it", ErrInvalid, s.Name)
	case s.Scope == Custom:
		return phrase.Errorf("%s lies outside the project and the home: %w", s.Name, ErrRich)
	case !s.Subagent:
		return phrase.Errorf("%s is a skill, not a subagent profile: %w", s.Name, ErrRich)
	}
	for _, key := range s.keys {
		if !slices.Contains(managedKeys, key) {
			return phrase.Errorf("%s has the field %s: %w", s.Name, key, ErrRich)
		}
	}
	if s.Dir != "" {
		entries, err := os.ReadDir(s.Dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if name := entry.Name(); name != filepath.Base(s.Path) && name != ".DS_Store" {
				return phrase.Errorf("%s bundles %s: %w", s.Name, name, ErrRich)
			}
		}
	}
	return nil
}

// CreateProfile writes a new profile in its Scope, Project or Global, and returns
// its file.
func CreateProfile(sources Sources, profile Skill) (string, error) {
	if err := document.CheckName(profile.Name); err != nil {
		return "", fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	switch profile.Scope {
	case Project:
		profile.Path = filepath.Join(sources.Workspace, ".reasonix", "skills", profile.Name, "SKILL.md")
	case Global:
		profile.Path = filepath.Join(sources.Home, "skills", profile.Name, "SKILL.md")
	default:
		return "", phrase.Errorf("%w: the scope must be project or global", ErrInvalid)
	}
	sources.Disabled = nil
	catalog := Load(sources)
	for _, other := range slices.Concat(catalog.Skills, catalog.Shadowed) {
		if other.Scope == profile.Scope && other.named(profile.Name) {
			return "", phrase.Errorf("%w by %s", ErrExists, other.Path)
		}
	}
	if _, err := os.Lstat(filepath.Dir(profile.Path)); err == nil {
		return "", phrase.Errorf("%w by %s", ErrExists, filepath.Dir(profile.Path))
	}
	return profile.Path, sources.write(profile)
}

// EditProfile rewrites the profile that is in effect under a name, after change
// has altered it. Its name and place stay.
func EditProfile(sources Sources, name string, change func(*Skill)) error {
	old, err := sources.editable(name)
	if err != nil {
		return err
	}
	profile := old
	change(&profile)
	profile.Name, profile.Scope, profile.Path, profile.Manual = old.Name, old.Scope, old.Path, old.Manual
	return sources.write(profile)
}

// DeleteProfile removes the profile that is in effect under a name.
func DeleteProfile(sources Sources, name string) error {
	profile, err := sources.editable(name)
	if err != nil {
		return err
	}
	if profile.Dir != "" {
		return os.RemoveAll(profile.Dir)
	}
	return os.Remove(profile.Path)
}

func (s Sources) editable(name string) (Skill, error) {
	profile, ok := Load(s).Find(name)
	if !ok {
		return profile, fmt.Errorf("%w: %s", ErrNotFound, name)
	}
	return profile, errors.Join(profile.Editable(), s.checkPlace(profile))
}

// checkPlace keeps a link in the project, which the agent may have made, from
// steering a write elsewhere.
func (s Sources) checkPlace(profile Skill) error {
	if profile.Scope != Project {
		return nil
	}
	for path := profile.Path; path != s.Workspace && path != s.Root && path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 {
			return phrase.Errorf("%s is a link: %w", path, ErrRich)
		}
	}
	return nil
}

func (s Sources) write(p Skill) error {
	description := document.OneLine(p.Description)
	if description == "" || strings.TrimSpace(p.Body) == "" {
		return phrase.Errorf("%w: it needs a description and a prompt", ErrInvalid)
	}
	if err := s.checkPlace(p); err != nil {
		return err
	}
	header := profileHeader{p.Name, description, p.Color, "", "subagent", p.Model, p.Effort, p.ReadOnly, p.Tools}
	if p.Manual {
		header.Invocation = "manual"
	}
	data, err := document.Format(header, p.Body)
	if err != nil {
		return err
	}
	if p.Scope == Project {
		// A project's folders are for sharing, unlike those that Replace makes.
		if err := os.MkdirAll(filepath.Dir(p.Path), 0o777); err != nil {
			return err
		}
	}
	return disk.Replace(p.Path, data, 0o644)
}
