package ui

import (
	"context"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
)

// PresetName is what people call a permission preset.
func PresetName(ctx context.Context, preset string) string {
	switch permission.Preset(preset) {
	case permission.ReadOnly:
		return T(ctx, "Read only")
	case permission.FullAccess:
		return T(ctx, "Full access")
	}
	return T(ctx, "Workspace write")
}

// ModeName is what people call a mode.
func ModeName(ctx context.Context, mode event.Mode) string {
	switch mode {
	case event.ModePlan:
		return T(ctx, "Plan")
	case event.ModeGoal:
		return T(ctx, "Goal")
	}
	return T(ctx, "Normal")
}

// EffortName is what people call a reasoning effort.
func EffortName(ctx context.Context, effort string) string {
	switch effort {
	case "", "auto":
		return T(ctx, "Automatic")
	case "off", "none":
		return T(ctx, "Off")
	case "low":
		return T(ctx, "Low")
	case "medium":
		return T(ctx, "Medium")
	case "high":
		return T(ctx, "High")
	case "max":
		return T(ctx, "Highest")
	}
	return effort
}

// GoalState words where a goal stands, with the tone to show it in.
func GoalState(ctx context.Context, status event.GoalStatus) (Tone, string) {
	switch status {
	case event.GoalComplete:
		return Good, T(ctx, "Goal complete")
	case event.GoalBlocked:
		return Bad, T(ctx, "Goal blocked")
	case event.GoalStopped:
		return Neutral, T(ctx, "Goal stopped")
	case event.GoalLimit:
		return Warn, T(ctx, "Goal at its limit")
	}
	return Accent, T(ctx, "Goal set")
}
