package ui

import (
	"context"
	"time"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
)

// Language is the viewer's. The functions below are its methods, for views.
func Language(ctx context.Context) i18n.Language { return ViewerOf(ctx).Language }

func T(ctx context.Context, english string, values ...any) string {
	return Language(ctx).T(english, values...)
}

func N(ctx context.Context, n int, one, many string) string { return Language(ctx).N(n, one, many) }
func Cost(ctx context.Context, t event.Totals) string       { return Language(ctx).Cost(t) }
func Duration(ctx context.Context, millis int64) string     { return Language(ctx).Duration(millis) }
func PresetName(ctx context.Context, preset string) string  { return Language(ctx).PresetName(preset) }
func ModeName(ctx context.Context, mode event.Mode) string  { return Language(ctx).ModeName(mode) }
func EffortName(ctx context.Context, effort string) string  { return Language(ctx).EffortName(effort) }

// Moment words a time on the viewer's clock.
func Moment(ctx context.Context, t time.Time) string { return i18n.Moment(t, ViewerOf(ctx).Zone) }

// GoalState words where a goal stands, with the tone to show it in.
func GoalState(ctx context.Context, status event.GoalStatus) (Tone, string) {
	tones := map[event.GoalStatus]Tone{event.GoalComplete: Good, event.GoalBlocked: Bad, event.GoalStopped: Neutral, event.GoalLimit: Warn}
	tone, ended := tones[status]
	if !ended {
		tone = Accent
	}
	return tone, Language(ctx).GoalState(status)
}
