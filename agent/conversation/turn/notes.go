package turn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"reasonix/agent/conversation/journal"
	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/permission"
	"reasonix/mcp"
	"reasonix/providers"
)

// Whatever changes after the prefix is fixed reaches the model as a standing note.
// A turn works out what each should say now and appends those that differ from the
// log's, so a restart or a rewind needs no care of its own.

// maxAnnounced bounds the tool names in a note.
const maxAnnounced = 60

// StandingNotes returns the notes on the date, the folder, the preset and the mode
// that the model has not had.
func StandingNotes(log *journal.Journal, w *workspace.Workspace) []event.Payload {
	settings := log.Settings()
	notes := log.Untold("situation", fmt.Sprintf("Today is %s. The workspace is %s. %s", time.Now().Format(time.DateOnly), WorkDir(log, w), presetNote(permission.Preset(settings.Preset))))
	if settings.Mode != event.ModeNormal || log.Told("mode") != "" {
		notes = append(notes, log.Untold("mode", team.ModeNote(settings.Mode))...)
	}
	return notes
}

// toolsNote announces the known MCP tools that the prefix lacks.
func (t *Turn) toolsNote() []event.Payload {
	prefix := t.Log.View().Prefix
	late := slices.DeleteFunc(t.offered(t.Workspace.Servers.Known()), func(tool *mcp.Tool) bool {
		return slices.ContainsFunc(prefix.Tools, func(s providers.ToolSchema) bool { return s.Name == tool.Name() })
	})
	if len(late) == 0 {
		return nil
	}
	return t.Log.Untold("tools", "More tools can be reached through use_capability: "+nameTools(late))
}

// profilesNote announces the profiles that were made after the prefix was fixed.
func (t *Turn) profilesNote() []event.Payload {
	if _, ok := t.registry.Get("task"); !ok {
		return nil
	}
	if listing := t.setup.Skills().NewProfiles(t.Log.View().Prefix.System); listing != "" {
		return t.Log.Untold("profiles", "task can also start these profiles:\n"+listing)
	}
	return nil
}

// noteMemory tells the model of memories that changed since the prefix was fixed.
func (t *Turn) noteMemory() error {
	index, _ := t.Workspace.Memory().Index()
	if t.Log.Told("memory") == "" && t.Log.View().Prefix.Memory == index {
		return nil
	}
	return t.Log.Append(t.Log.Untold("memory", "The memory has changed. This replaces its earlier index:\n"+cmp.Or(index, "Nothing is remembered."))...)
}

func presetNote(preset permission.Preset) string {
	switch preset {
	case permission.ReadOnly:
		return "Permissions: read-only. Commands run in a sandbox with no writes, and each file change or connection needs the user's approval."
	case permission.FullAccess:
		return "Permissions: full access. Nothing is sandboxed, so take care with whatever cannot be undone."
	}
	return "Permissions: workspace-write. Tools run in a sandbox, where the workspace and a private /tmp are writable. Hosts other than package registries need the user's approval."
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
