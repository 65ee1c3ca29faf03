package i18n

import (
	"reasonix/agent/log/event"
)

// PresetName is what people call a permission preset.
func (l Language) PresetName(preset string) string {
	switch preset {
	case "read-only":
		return l.T("Read only")
	case "danger-full-access":
		return l.T("Full access")
	}
	return l.T("Workspace write")
}

// ModeName is what people call a mode.
func (l Language) ModeName(mode event.Mode) string {
	switch mode {
	case event.ModePlan:
		return l.T("Plan")
	case event.ModeGoal:
		return l.T("Goal")
	}
	return l.T("Normal")
}

// EffortName is what people call a reasoning effort.
func (l Language) EffortName(effort string) string {
	switch effort {
	case "", "auto":
		return l.T("Automatic")
	case "off", "none":
		return l.T("Off")
	case "low":
		return l.T("Low")
	case "medium":
		return l.T("Medium")
	case "high":
		return l.T("High")
	case "max":
		return l.T("Highest")
	}
	return effort
}

// GoalState words where a goal stands.
func (l Language) GoalState(status event.GoalStatus) string {
	switch status {
	case event.GoalComplete:
		return l.T("Goal complete")
	case event.GoalBlocked:
		return l.T("Goal blocked")
	case event.GoalStopped:
		return l.T("Goal stopped")
	case event.GoalLimit:
		return l.T("Goal at its limit")
	}
	return l.T("Goal set")
}
