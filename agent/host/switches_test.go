package host

import (
	"slices"
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/providers/scripted"
	"reasonix/tools/toolname"
)

func offeredTools(r *rig) (names []string) {
	c := r.new(conversation.New{})
	c.play("Hello.")
	for _, tool := range last[event.Prefix](c).Tools {
		names = append(names, tool.Name)
	}
	return names
}

func TestEveryToolCanBeNamedInARule(t *testing.T) {
	for _, name := range offeredTools(newRig(t, scripted.New(t), "")) {
		if !slices.Contains(toolname.Builtin(), name) {
			t.Errorf("add %s to the table in tools/toolname, or a rule for it is refused", name)
		}
	}
}

func TestTheEnvironmentSwitchesTheWebToolsOff(t *testing.T) {
	t.Setenv("REASONIX_SEARCH", "Off")
	if names := strings.Join(offeredTools(newRig(t, scripted.New(t), "")), " "); strings.Contains(names, "web_") || !strings.Contains(names, "bash") {
		t.Error(names)
	}
}
