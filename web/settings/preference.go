package settings

import (
	"context"
	"slices"
	"strings"

	"reasonix/agent/settings"
	"reasonix/agent/workspace/permission"
	"reasonix/providers"
	"reasonix/web/ui"
)

// Form is the preferences of one file. Each is saved by itself, so a bad value
// holds up no other, and a stale tab overwrites only what was changed in it.
type Form struct {
	Place
	settings.Preferences
	InProject bool
}

// field is how one preference is asked for: by a select if it has choices, by a
// text area if it is a list, and else by one line.
type field struct {
	key, label, hint string
	choices          []choice
	list, number     bool
	example          string
}

// fieldGroup is the fields under one title.
type fieldGroup struct {
	title  string
	fields []field
}

func (f Form) generalFields(ctx context.Context) []fieldGroup {
	models := named(f.Models)
	return []fieldGroup{
		{ui.T(ctx, "Models"), []field{
			{key: "default_model", label: ui.T(ctx, "Model"), hint: ui.T(ctx, "New conversations start with it."), choices: models},
			{key: "providers.effort", label: ui.T(ctx, "Effort"), hint: ui.T(ctx, "How hard it reasons. Saved with its provider."),
				choices: append([]choice{{"auto", ui.EffortName(ctx, "auto")}}, efforts(ctx)...)},
			{key: "agent.planner_model", label: ui.T(ctx, "Planner"), hint: ui.T(ctx, "A second model that plans large tasks first."), choices: models},
			{key: "agent.subagent_model", label: ui.T(ctx, "Subagents' model"), hint: ui.T(ctx, "If not set, the conversation's."), choices: models},
			{key: "agent.temperature", label: ui.T(ctx, "Temperature"), hint: ui.T(ctx, "From 0 to 2. If not set, the model's own."), number: true},
			{key: "agent.reasoning_language", label: ui.T(ctx, "Language of reasoning"), choices: languages(ctx)},
			{key: "agent.auto_title", label: ui.T(ctx, "Automatic titles"), hint: ui.T(ctx, "One small request names each conversation."), choices: switches(ctx)},
		}},
		{ui.T(ctx, "Caps"), []field{
			{key: "spending.conversation_usd", label: ui.T(ctx, "Dollars a conversation"), hint: ui.T(ctx, "The work pauses there and asks. 0 is no cap."), number: true},
			{key: "spending.day_usd", label: ui.T(ctx, "Dollars a day"), hint: ui.T(ctx, "Over all conversations. 0 is no cap."), number: true},
			{key: "agent.goal_max_usd", label: ui.T(ctx, "Dollars a goal"), hint: ui.T(ctx, "The goal stops there. 0 is no cap."), number: true},
			{key: "agent.goal_max_rounds", label: ui.T(ctx, "Rounds a goal"), hint: ui.T(ctx, "The goal stops there. 0 is no cap."), number: true},
			{key: "agent.max_steps", label: ui.T(ctx, "Requests a turn"), hint: ui.T(ctx, "The turn stops there. 0 is no cap."), number: true},
		}},
		{ui.T(ctx, "Every browser"), []field{
			{key: "language", label: ui.T(ctx, "Language of the page"), hint: ui.T(ctx, "For browsers that have not chosen one below."), choices: languages(ctx)},
		}},
	}
}

func (f Form) permissionFields(ctx context.Context) []fieldGroup {
	var presets []choice
	for _, preset := range permission.Presets() {
		presets = append(presets, choice{string(preset), ui.PresetName(ctx, string(preset))})
	}
	return []fieldGroup{
		{ui.T(ctx, "Boundary"), []field{
			{key: "permissions.preset", label: ui.T(ctx, "Preset"), hint: ui.T(ctx, "New conversations start with it."), choices: presets},
			{key: "permissions.mode", label: ui.T(ctx, "Crossing it"), hint: ui.T(ctx, "When an action leaves the boundary and no rule covers it."),
				choices: []choice{{"ask", ui.T(ctx, "Ask me")}, {"deny", ui.T(ctx, "Refuse")}}},
			{key: "sandbox.network", label: ui.T(ctx, "Network for commands"), hint: ui.T(ctx, "On, package registries pass and other hosts ask. Off, nothing passes."), choices: switches(ctx)},
			{key: "sandbox.allow_hosts", label: ui.T(ctx, "Hosts that never ask"), hint: ui.T(ctx, "One a line: host, *.domain or host:port."), list: true, example: "*.example.com"},
			{key: "sandbox.workspace_root", label: ui.T(ctx, "Writable folder"), hint: ui.T(ctx, "If not set, the workspace.")},
		}},
		{ui.T(ctx, "Rules, one a line"), []field{
			{key: "permissions.deny", label: ui.T(ctx, "Always refuse"), hint: ui.T(ctx, "In every preset, before any other rule."), list: true, example: "Bash(git push:*)"},
			{key: "permissions.ask", label: ui.T(ctx, "Always ask"), hint: ui.T(ctx, "In every preset."), list: true, example: "Edit(migrations/**)"},
			{key: "permissions.allow", label: ui.T(ctx, "Cross without asking"), hint: ui.T(ctx, "No rule lets a command leave the sandbox."), list: true, example: "WebFetch(localhost:3000)"},
		}},
		{ui.T(ctx, "Paths, one a line"), []field{
			{key: "sandbox.forbid_read", label: ui.T(ctx, "Hidden from tools"), hint: ui.T(ctx, "Neither file tools nor sandboxed commands can read these."), list: true, example: "*.pem"},
			{key: "sandbox.allow_read", label: ui.T(ctx, "Credentials that tools may read"), hint: ui.T(ctx, "Those in your home are hidden unless they are listed here."), list: true, example: "~/.kube"},
			{key: "sandbox.allow_write", label: ui.T(ctx, "Also writable"), hint: ui.T(ctx, "A relative path starts at the workspace."), list: true, example: "../shared"},
		}},
	}
}

func trustFields(ctx context.Context) []fieldGroup {
	return []fieldGroup{{ui.T(ctx, "Strangers' code"), []field{
		{key: "trust.ask_first", label: ui.T(ctx, "Ask before using a project"), hint: ui.T(ctx, "None of a project's settings, instructions, skills, hooks or servers apply until you accept it."), choices: switches(ctx)},
	}}}
}

// field finds a key's field among those of every screen.
func (f Form) field(ctx context.Context, key string) field {
	for _, group := range slices.Concat(f.generalFields(ctx), f.permissionFields(ctx), trustFields(ctx), diskFields(ctx)) {
		if i := slices.IndexFunc(group.fields, func(d field) bool { return d.key == key }); i >= 0 {
			return group.fields[i]
		}
	}
	return field{key: key}
}

// shows reports whether the file can hold a field. An effort belongs to a
// provider, and those are edited in the user's file.
func (f Form) shows(d field) bool {
	_, known := f.Values[d.key]
	return known && !(f.InProject && d.key == "providers.effort")
}

// word is what a field calls a value.
func (d field) word(value string) string {
	if i := slices.IndexFunc(d.choices, func(c choice) bool { return c.value == value }); i >= 0 {
		return d.choices[i].label
	}
	return value
}

// id is fit for a selector, in which a dot would start a class.
func (d field) id(part string) string { return part + "-" + strings.ReplaceAll(d.key, ".", "-") }

func named(values []string) []choice {
	choices := []choice{}
	for _, value := range values {
		choices = append(choices, choice{value, value})
	}
	return choices
}

func efforts(ctx context.Context) []choice {
	var choices []choice
	for _, effort := range providers.Efforts {
		choices = append(choices, choice{effort, ui.EffortName(ctx, effort)})
	}
	return choices
}

func languages(ctx context.Context) []choice {
	return []choice{{"auto", ui.T(ctx, "Automatic")}, {"en", "English"}, {"zh", "简体中文"}}
}

func switches(ctx context.Context) []choice {
	return []choice{{"true", ui.T(ctx, "On")}, {"false", ui.T(ctx, "Off")}}
}
