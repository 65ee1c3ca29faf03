package conversation

import (
	"slices"
	"strings"

	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/permission"
	"reasonix/providers"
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

// Apply makes the change. It needs cfg only to change the model.
func (ch Change) Apply(s *event.Settings, cfg *config.Config) error {
	if ch.Preset != nil {
		preset, err := permission.ParsePreset(*ch.Preset)
		if err != nil {
			return refusal.Invalid.Mark(err)
		}
		s.Preset = string(preset)
	}
	if ch.Mode != nil {
		if s.Mode = event.Mode(strings.ToLower(*ch.Mode)); !slices.Contains([]event.Mode{event.ModeNormal, event.ModePlan, event.ModeGoal}, s.Mode) {
			return refusal.Invalid.Errorf("the mode %q is unknown; use normal, plan or goal", *ch.Mode)
		}
	}
	if ch.Model != nil {
		model, err := cfg.ResolveModel(*ch.Model)
		if err != nil {
			return refusal.Invalid.Mark(err)
		}
		s.Model = model.Ref
	}
	if ch.Effort != nil {
		if s.Effort = strings.ToLower(*ch.Effort); s.Effort == "auto" {
			s.Effort = ""
		} else if s.Effort != "" && !slices.Contains(providers.Efforts, s.Effort) {
			return refusal.Invalid.Errorf("the effort %q is unknown; use auto, %s", *ch.Effort, strings.Join(providers.Efforts, ", "))
		}
	}
	if ch.Branch != nil {
		if s.Branch = *ch.Branch; s.Branch < 0 || s.Branch > team.MaxBranches {
			return refusal.Invalid.Errorf("%d replies cannot be sampled at once; choose 2 to %d, or 1 to switch it off", s.Branch, team.MaxBranches)
		}
	}
	if ch.Harvest != nil {
		s.Harvest = *ch.Harvest
	}
	if ch.CapUSD != nil {
		if s.CapUSD, s.AllowedUSD = *ch.CapUSD, 0; !(s.CapUSD >= 0 && s.CapUSD < 1e9) {
			return refusal.Invalid.Errorf("the cap %v is no amount of dollars; give a positive one, or 0 for the configured cap", s.CapUSD)
		}
	}
	return nil
}

// Configure changes the conversation's settings, also in mid-turn. The model is
// told before its next step, and waiting cards go on waiting.
func (c *Conversation) Configure(change Change) (err error) {
	if c.Log.Header.Parent != "" {
		return refusal.Conflict.Errorf("a subagent follows its parent's settings; change them there")
	}
	var cfg *config.Config
	if change.Model != nil {
		if cfg, err = c.Workspace.Config(); err != nil {
			return err
		}
	}
	narrowed, err := c.Gate.Change(change.ExpectedRevision, func(s *event.Settings) error { return change.Apply(s, cfg) })
	if err != nil {
		return err
	}
	if narrowed {
		c.StopJobs()
	}
	// A crash must not bring a wider preset back.
	return c.Log.Sync()
}
