package hooks

import (
	"cmp"
	"encoding/json"
	"path/filepath"

	"reasonix/providers/phrase"
)

// input is a Payload and, for a hook written for Claude Code, the same facts under
// the names that it looks for. Without them a guard would let everything pass.
type input struct {
	Payload
	HookEventName Event                      `json:"hook_event_name,omitempty"`
	ClaudeTool    string                     `json:"tool_name,omitempty"`
	ToolInput     map[string]json.RawMessage `json:"tool_input,omitempty"`
	ToolResponse  *string                    `json:"tool_response,omitempty"`
}

func (h Hook) input(p Payload) input {
	if !h.claude {
		return input{Payload: p}
	}
	in := input{Payload: p, HookEventName: p.Event, ClaudeTool: claudeName(p.ToolName), ToolResponse: p.ToolResult}
	var path string
	if json.Unmarshal(p.ToolArgs, &in.ToolInput) == nil && json.Unmarshal(in.ToolInput["path"], &path) == nil {
		if !filepath.IsAbs(path) {
			path = filepath.Join(p.Cwd, path)
		}
		in.ToolInput["file_path"], _ = json.Marshal(path)
	}
	return in
}

func claudeName(tool string) string {
	names := map[string]string{
		"bash": "Bash", "read_file": "Read", "write_file": "Write", "edit_file": "Edit", "grep": "Grep", "glob": "Glob", "ls": "LS",
		"task": "Task", "todo_write": "TodoWrite", "web_fetch": "WebFetch", "web_search": "WebSearch", "run_skill": "Skill",
	}
	return cmp.Or(names[tool], tool)
}

// claudeVerdict reads a refusal given as JSON. An "allow" counts for nothing: a
// hook cannot answer for a person. For that reason an "ask" refuses too.
func claudeVerdict(stdout string) (refuses bool, reason phrase.Phrase) {
	var verdict struct {
		Decision, Reason   string
		HookSpecificOutput struct{ PermissionDecision, PermissionDecisionReason string }
	}
	if json.Unmarshal([]byte(stdout), &verdict) != nil {
		return false, phrase.Phrase{}
	}
	specific := verdict.HookSpecificOutput
	if verdict.Decision != "block" && specific.PermissionDecision != "deny" && specific.PermissionDecision != "ask" {
		return false, phrase.Phrase{}
	}
	if said := cmp.Or(specific.PermissionDecisionReason, verdict.Reason); said != "" {
		return true, phrase.Verbatim(said)
	}
	return true, phrase.New("a hook refused without a reason")
}
