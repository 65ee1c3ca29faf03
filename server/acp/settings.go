package acp

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	protocol "github.com/coder/acp-go-sdk"

	"reasonix/agent/conversation"
	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
	"reasonix/providers"
)

// modes are the presets, and Plan.
func modes() []protocol.SessionMode {
	mode := func(id, name, description string) protocol.SessionMode {
		return protocol.SessionMode{Id: protocol.SessionModeId(id), Name: name, Description: &description}
	}
	return []protocol.SessionMode{
		mode(string(permission.ReadOnly), "Read only", "Reads freely, and asks before each change"),
		mode(string(permission.WorkspaceWrite), "Workspace write", "Works in the workspace, and asks before it leaves"),
		mode(string(permission.FullAccess), "Full access", "Runs as you, without a sandbox or approvals"),
		mode(string(event.ModePlan), "Plan", "Proposes a plan before it changes anything"),
	}
}

func modeOf(state conversation.State) protocol.SessionModeId {
	if state.Mode == event.ModePlan {
		return protocol.SessionModeId(event.ModePlan)
	}
	return protocol.SessionModeId(state.Preset)
}

func modesOf(state conversation.State) *protocol.SessionModeState {
	return &protocol.SessionModeState{AvailableModes: modes(), CurrentModeId: modeOf(state)}
}

func (s *session) setMode(id string) error {
	if !slices.ContainsFunc(modes(), func(mode protocol.SessionMode) bool { return string(mode.Id) == id }) {
		return refuse(codeInvalid, fmt.Sprintf("the mode %q is unknown; use read-only, workspace-write, danger-full-access or plan", id))
	}
	change := conversation.Change{Preset: &id}
	switch state := s.conversation.State(); {
	case id == string(event.ModePlan):
		// An editor shows one mode, so Plan must not hide full access behind its name.
		if change = (conversation.Change{Mode: &id}); state.Preset == string(permission.FullAccess) {
			change.Preset = new(string(permission.WorkspaceWrite))
		}
	case state.Mode == event.ModePlan:
		change.Mode = new(string(event.ModeNormal))
	}
	return translate(s.conversation.Configure(change))
}

func (a *agent) SetSessionMode(_ context.Context, request protocol.SetSessionModeRequest) (protocol.SetSessionModeResponse, error) {
	s, err := a.session(request.SessionId)
	if err == nil {
		err = s.setMode(string(request.ModeId))
	}
	return protocol.SetSessionModeResponse{}, err
}

// options repeats the modes, since an editor that knows options shows only those.
func (a *agent) options(state conversation.State) []protocol.SessionConfigOption {
	var presets, models, efforts protocol.SessionConfigSelectOptionsUngrouped
	value := func(id, name string, description *string) protocol.SessionConfigSelectOption {
		return protocol.SessionConfigSelectOption{Value: protocol.SessionConfigValueId(id), Name: name, Description: description}
	}
	for _, mode := range modes() {
		presets = append(presets, value(string(mode.Id), mode.Name, mode.Description))
	}
	models = append(models, value(state.Model, state.Model, nil))
	if cfg, err := a.host.Workspace(state.Workspace).Config(); err == nil {
		for _, model := range cfg.Models() {
			if model.Ref != state.Model {
				models = append(models, value(model.Ref, model.Ref, nil))
			}
		}
	}
	for _, effort := range append([]string{"auto"}, providers.Efforts...) {
		efforts = append(efforts, value(effort, i18n.English.EffortName(effort), nil))
	}
	return []protocol.SessionConfigOption{
		option("mode", "Mode", protocol.SessionConfigOptionCategoryMode, string(modeOf(state)), presets),
		option("model", "Model", protocol.SessionConfigOptionCategoryModel, state.Model, models),
		option("effort", "Effort", protocol.SessionConfigOptionCategoryThoughtLevel, cmp.Or(state.Effort, "auto"), efforts),
	}
}

func option(id, name string, category protocol.SessionConfigOptionCategory, current string, values protocol.SessionConfigSelectOptionsUngrouped) protocol.SessionConfigOption {
	o := protocol.NewSessionConfigOptionSelect(protocol.SessionConfigValueId(current), protocol.SessionConfigSelectOptions{Ungrouped: &values})
	o.Select.Id, o.Select.Name, o.Select.Category = protocol.SessionConfigId(id), name, &category
	return o
}

func (a *agent) SetSessionConfigOption(_ context.Context, request protocol.SetSessionConfigOptionRequest) (none protocol.SetSessionConfigOptionResponse, err error) {
	chosen := request.ValueId
	if chosen == nil {
		return none, refuse(codeInvalid, "no option is a switch; send one of its values")
	}
	s, err := a.session(chosen.SessionId)
	if err != nil {
		return none, err
	}
	switch value := string(chosen.Value); chosen.ConfigId {
	case "mode":
		err = s.setMode(value)
	case "model":
		err = s.conversation.Configure(conversation.Change{Model: &value})
	case "effort":
		err = s.conversation.Configure(conversation.Change{Effort: &value})
	default:
		err = refuse(codeInvalid, fmt.Sprintf("the option %q is unknown; use mode, model or effort", chosen.ConfigId))
	}
	return protocol.SetSessionConfigOptionResponse{ConfigOptions: a.options(s.conversation.State())}, translate(err)
}
