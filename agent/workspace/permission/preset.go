package permission

import (
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config"
	"reasonix/providers/phrase"
)

// Preset names the boundary that a conversation's tools work within.
type Preset string

// The presets, narrowest first.
const (
	ReadOnly       Preset = "read-only"
	WorkspaceWrite Preset = "workspace-write"
	FullAccess     Preset = "danger-full-access"
)

// Presets lists the presets, narrowest first.
func Presets() []Preset { return []Preset{ReadOnly, WorkspaceWrite, FullAccess} }

// ParsePreset reads a preset's name. The names of older releases are taken too,
// and none of them means full access.
func ParsePreset(name string) (Preset, error) {
	canonical, ok := config.PresetName(name)
	if !ok {
		return "", refusal.Invalid.Errorf("unknown permission preset %q; use %s, %s or %s", name, ReadOnly, WorkspaceWrite, FullAccess)
	}
	return Preset(canonical), nil
}

// ParseMode reads a permission mode: a preset's name, which leaves the mode open, or plan,
// which is read-only in Plan mode.
func ParseMode(name string) (Preset, event.Mode, error) {
	if strings.EqualFold(strings.TrimSpace(name), string(event.ModePlan)) {
		return ReadOnly, event.ModePlan, nil
	}
	preset, err := ParsePreset(name)
	if err != nil {
		err = refusal.Invalid.Errorf("use %s, %s, %s or %s", ReadOnly, WorkspaceWrite, FullAccess, event.ModePlan)
	}
	return preset, "", err
}

// Within reports whether p allows nothing that other does not.
func (p Preset) Within(other Preset) bool {
	return p == other || p == ReadOnly && other == WorkspaceWrite || other == FullAccess
}

// phrase is the preset's name, for a sentence that is translated.
func (p Preset) phrase() phrase.Phrase {
	switch p {
	case ReadOnly:
		return phrase.New("read-only")
	case WorkspaceWrite:
		return phrase.New("workspace-write")
	}
	return phrase.Verbatim(string(p))
}
