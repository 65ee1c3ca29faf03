package host

import (
	"fmt"
	"strings"
	"time"

	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
	"reasonix/mcp"
)

// Whatever changes after the prefix is fixed reaches the model as a standing
// note. The host works out what each should say now and appends those that differ
// from the log's, so a restart or a rewind needs no care of its own.

// maxAnnounced bounds the tool names in a note.
const maxAnnounced = 60

// standingNotes returns the notes on the date, the folder, the preset and the
// mode that the model has not had. It needs mu.
func (c *Conversation) standingNotes() []event.Payload {
	v := c.current()
	situation := fmt.Sprintf("Today is %s. The workspace is %s. %s", time.Now().Format(time.DateOnly), c.dir(), presetNote(permission.Preset(v.settings.Preset)))
	notes := v.untold("situation", situation)
	if v.settings.Mode != event.ModeNormal || v.told["mode"] != "" {
		notes = append(notes, v.untold("mode", team.ModeNote(v.settings.Mode))...)
	}
	return notes
}

func (v *view) untold(name, text string) []event.Payload {
	if v.told[name] == text {
		return nil
	}
	return []event.Payload{event.Note{Code: name, Topic: name, Text: text}}
}

func presetNote(preset permission.Preset) string {
	switch preset {
	case permission.ReadOnly:
		return "Permissions: read-only. Commands run in a sandbox with no writes and no network, and each file change needs the user's approval."
	case permission.FullAccess:
		return "Permissions: full access. Nothing is sandboxed, so take care with whatever cannot be undone."
	}
	return "Permissions: workspace-write. Tools run in a sandbox, where the workspace and a private /tmp are writable."
}

// toolsNote announces the MCP tools that the prefix lacks. It needs mu.
func (c *Conversation) toolsNote(t *turn) []event.Payload {
	v := c.current()
	late := outsidePrefix(t, v.prefix)
	if len(late) == 0 {
		return nil
	}
	return v.untold("tools", "More tools can be reached through use_capability: "+nameTools(late))
}

func nameTools(list []*mcp.Tool) string {
	var names []string
	if len(list) <= maxAnnounced {
		for _, tool := range list {
			names = append(names, tool.Name())
		}
		return strings.Join(names, ", ")
	}
	counts := map[string]int{}
	for _, tool := range list {
		if counts[tool.Server()]++; counts[tool.Server()] == 1 {
			names = append(names, tool.Server())
		}
	}
	for i, server := range names {
		names[i] = fmt.Sprintf("%d from the server %s", counts[server], server)
	}
	return strings.Join(names, ", ")
}

// noteMemory tells the model of memories that changed since the prefix was fixed.
func (c *Conversation) noteMemory(t *turn) error {
	index, _ := t.setup.memory().Index()
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.current()
	if v.told["memory"] == "" && v.prefix.Memory == index {
		return nil
	}
	if index == "" {
		index = "Nothing is remembered."
	}
	return c.log.Append(v.untold("memory", "The memory has changed. This replaces its earlier index:\n"+index)...)
}

// tell adds a note for the model on what a person did.
func (c *Conversation) tell(code, text string) error {
	return c.log.Append(event.Note{Code: code, Text: text})
}
