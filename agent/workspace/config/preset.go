package config

import (
	"slices"
	"strings"

	"reasonix/agent/workspace/npm"
)

// presetNames lists the permission presets, narrowest first.
var presetNames = []string{"read-only", "workspace-write", "danger-full-access"}

// PresetName returns the canonical name of a permission preset, or of its npm.Preset.
func PresetName(name string) (canonical string, ok bool) {
	canonical = npm.Preset(strings.ToLower(strings.TrimSpace(name)))
	return canonical, slices.Contains(presetNames, canonical)
}
