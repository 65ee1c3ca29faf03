package web

import (
	"context"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
	"reasonix/web/ui"
)

func (c Conversation) fullAccess() bool { return permission.Preset(c.Preset) == permission.FullAccess }

// choices are the settings that the pickers make. Until there is a conversation to
// hold them, they travel with each request.
func (c Conversation) choices() url.Values {
	return url.Values{"workspace": {c.Workspace}, "preset": {c.Preset}, "mode": {string(c.Mode)}, "model": {c.Model}, "effort": {c.Effort}}
}

// pick makes a menu's item change one setting.
func (c Conversation) pick(ctx context.Context, setting, value string) templ.Attributes {
	change := url.Values{}
	if c.ID == "" {
		change = c.choices()
	}
	change.Set(setting, value)
	return templ.Attributes{"hx-post": c.url(ctx, "/settings?", change.Encode()), "hx-swap": "none"}
}

func presetIcon(preset permission.Preset) string {
	switch preset {
	case permission.ReadOnly:
		return "eye"
	case permission.FullAccess:
		return "shield-off"
	}
	return "shield"
}

func presetHint(ctx context.Context, preset permission.Preset) string {
	switch preset {
	case permission.ReadOnly:
		return ui.T(ctx, "Looks around, and asks before any change.")
	case permission.FullAccess:
		return ui.T(ctx, "No sandbox and no questions. Runs as you.")
	}
	return ui.T(ctx, "Edits and runs freely in this folder, and asks before leaving it.")
}

func modeIcon(mode event.Mode) string {
	switch mode {
	case event.ModePlan:
		return "map"
	case event.ModeGoal:
		return "target"
	}
	return "message-square"
}

func modeHint(ctx context.Context, mode event.Mode) string {
	switch mode {
	case event.ModePlan:
		return ui.T(ctx, "Researches, then proposes a plan for you to approve.")
	case event.ModeGoal:
		return ui.T(ctx, "Keeps working until the goal is complete or blocked.")
	}
	return ui.T(ctx, "Works on each message until it has an answer.")
}

// splitModel parts "provider/model".
func splitModel(ref string) (provider, model string) {
	provider, model, found := strings.Cut(ref, "/")
	if !found {
		return "", ref
	}
	return provider, model
}

// excerpt is as much of a text as one line could ever show.
func excerpt(text string) string { return strings.ToValidUTF8(text[:min(len(text), 400)], "") }
