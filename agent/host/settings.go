package host

import (
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/permission"
	"reasonix/providers"
	"reasonix/tools/disk/document"
)

// Change alters the settings whose fields are not nil.
type Change struct {
	Preset *string `json:"preset"`
	Mode   *string `json:"mode"`
	Model  *string `json:"model"`
	// Effort is one of providers.Efforts, or "auto" or "" for the model's own.
	Effort  *string  `json:"effort"`
	Branch  *int     `json:"branch"`
	Harvest *bool    `json:"harvest"`
	CapUSD  *float64 `json:"capUsd"`
	// ExpectedRevision refuses the change if the permissions have moved on.
	ExpectedRevision *int `json:"expectedRevision"`
}

// apply needs cfg only to change the model.
func (ch Change) apply(s *event.Settings, cfg *config.Config) error {
	if ch.Preset != nil {
		preset, err := permission.ParsePreset(*ch.Preset)
		if err != nil {
			return fail(ErrInvalid, err)
		}
		s.Preset = string(preset)
	}
	if ch.Mode != nil {
		if s.Mode = event.Mode(strings.ToLower(*ch.Mode)); !slices.Contains([]event.Mode{event.ModeNormal, event.ModePlan, event.ModeGoal}, s.Mode) {
			return failf(ErrInvalid, "the mode %q is unknown; use normal, plan or goal", *ch.Mode)
		}
	}
	if ch.Model != nil {
		model, err := cfg.ResolveModel(*ch.Model)
		if err != nil {
			return fail(ErrInvalid, err)
		}
		s.Model = model.Ref
	}
	if ch.Effort != nil {
		if s.Effort = strings.ToLower(*ch.Effort); s.Effort == "auto" {
			s.Effort = ""
		} else if s.Effort != "" && !slices.Contains(providers.Efforts, s.Effort) {
			return failf(ErrInvalid, "the effort %q is unknown; use auto, %s", *ch.Effort, strings.Join(providers.Efforts, ", "))
		}
	}
	if ch.Branch != nil {
		if s.Branch = *ch.Branch; s.Branch < 0 || s.Branch > team.MaxBranches {
			return failf(ErrInvalid, "%d replies cannot be sampled at once; choose 2 to %d, or 1 to switch it off", s.Branch, team.MaxBranches)
		}
	}
	if ch.Harvest != nil {
		s.Harvest = *ch.Harvest
	}
	if ch.CapUSD != nil {
		if s.CapUSD, s.AllowedUSD = *ch.CapUSD, 0; !(s.CapUSD >= 0 && s.CapUSD < 1e9) {
			return failf(ErrInvalid, "the cap %v is no amount of dollars; give a positive one, or 0 for the configured cap", s.CapUSD)
		}
	}
	return nil
}

// Configure changes the conversation's settings, also in mid-turn. The model is
// told before its next step, and waiting approvals are judged again.
func (c *Conversation) Configure(change Change) error {
	if c.header.Parent != "" {
		return failf(ErrConflict, "a subagent follows its parent's settings; change them there")
	}
	var cfg *config.Config
	if change.Model != nil {
		var err error
		if cfg, err = c.host.Config(c.header.Workspace); err != nil {
			return err
		}
	}
	narrowed, err := c.configure(change, cfg)
	if err != nil {
		return err
	}
	if narrowed {
		c.stopJobs()
	}
	// A crash must not bring a wider preset back.
	return c.log.Sync()
}

func (c *Conversation) configure(change Change, cfg *config.Config) (narrowed bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	old := c.current().settings
	if change.ExpectedRevision != nil && *change.ExpectedRevision != old.Revision {
		return false, failf(ErrConflict, "the permissions are at revision %d, not %d; read them again first", old.Revision, *change.ExpectedRevision)
	}
	settings := old
	if err := change.apply(&settings, cfg); err != nil || settings == old {
		return false, err
	}
	if settings.Preset != old.Preset {
		settings.Revision++
	}
	if err := c.log.Append(event.Configured{Settings: settings}); err != nil {
		return false, err
	}
	if settings.Preset != old.Preset {
		c.withdrawApprovals()
	}
	return !permission.Preset(old.Preset).Within(permission.Preset(settings.Preset)), nil
}

// adjust makes a change of the host's own to the settings.
func (c *Conversation) adjust(change func(*event.Settings)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	settings := c.current().settings
	if change(&settings); settings == c.view.settings {
		return nil
	}
	defer c.changed()
	return c.log.Append(event.Configured{Settings: settings})
}

// LabelChange alters the parts of a label that are not nil.
type LabelChange struct {
	Title    *string `json:"title"`
	Pinned   *bool   `json:"pinned"`
	Archived *bool   `json:"archived"`
}

const maxTitle = 200

// SetLabel renames, pins or archives the conversation.
func (c *Conversation) SetLabel(change LabelChange) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	label := c.log.Meta().Label
	if change.Title != nil {
		if label.Title = document.OneLine(*change.Title); label.Title == "" || len([]rune(label.Title)) > maxTitle {
			return fail(ErrInvalid, fmt.Errorf("a title has 1 to %d characters", maxTitle))
		}
	}
	if change.Pinned != nil {
		label.Pinned = *change.Pinned
	}
	if change.Archived != nil {
		label.Archived = *change.Archived
	}
	defer c.changed()
	return c.log.Append(event.Labelled{Label: label})
}
