package hooks

import (
	"os/exec"
	"strings"
	"testing"

	"reasonix/tools/sandbox"
)

func asUser(dir string) Place {
	return Place{Boundary: &sandbox.Boundary{Unconfined: true, Workspace: dir, SecretEnv: []string{"MODEL_KEY"}}}
}

// blocks reports whether the hooks of a settings file keep a tool from being called.
func blocks(t *testing.T, settings, tool string) (blocked bool, problems string) {
	hooks, problems, dir := load(t, "", settings)
	return Run(t.Context(), hooks, Payload{Event: PreToolUse, Cwd: dir, ToolName: tool}, asUser(dir)).Blocked, problems
}

func matching(match string) string {
	return `{"hooks": {"PreToolUse": [{"match": "` + match + `", "command": "exit 2"}]}}`
}

func TestAMatchIsReadAsItWasMeant(t *testing.T) {
	for tool, matches := range map[string][]string{
		"bash":          {"BASH", "bash | edit_file", "run_command", "Edit, Bash", "^(Bash | Write)$", "bash\u00a0", "NotebookEdit|Shell", "ba*"},
		"edit_file":     {".*_file", "*_file", "Edit|Write", "MultiEdit", "edit-file"},
		"mcp__db__drop": {"mcp__db", "mcp__*", "mcp__db__.*", "MCP__DB__drop"},
	} {
		for _, match := range matches {
			blocked, problems := blocks(t, matching(match), tool)
			if other, _ := blocks(t, matching(match), "grep"); !blocked || other {
				t.Errorf("%q blocks %s: %t, and grep: %t; %s", match, tool, blocked, other, problems)
			}
		}
	}
}

func TestALooselyWrittenFileStillGuards(t *testing.T) {
	const guard = `[{"match": "bash", "command": "exit 2"},]`
	for _, settings := range []string{
		"// mine\n{\"hooks\": {\"pre_tool_use\": " + guard + "}}", `{"PreToolUse": ` + guard + `}`, `{"hook": {"PreToolUse": ` + guard + `}}`,
		`{"hooks": {"PreToolUse": ` + guard + `, "PreToolUse": []}, "hooks": {}}`,
	} {
		blocked, problems := blocks(t, settings, "bash")
		if other, _ := blocks(t, settings, "grep"); !blocked || other || problems != "[]" {
			t.Errorf("%s blocks bash: %t, and grep: %t; %s", settings, blocked, other, problems)
		}
	}
}

func TestAGuardThatCannotBeReadBlocksAndNamesItsLine(t *testing.T) {
	for settings, want := range map[string]string{
		matching("bsh"): "did you mean bash?", matching("bash|edit_fil"): "did you mean edit_file?", matching("Bash(git push:*)"): "fits no tool", matching("("): "regular expression",
		`{"hooks": {"PreToolUse": [{"command": 'x'}]}}`: "correct the JSON", `{"hooks": {"PreToolUse": [{"cmd": "x"}]}}`: `no "command"`,
		`{"hooks": {"PreToolUse": ["x"]}}`: "must look like", `{"hooks": [{"event": "PreToolUse"}]}`: "must look like",
		`{"hooks": {"PreToolCall": [{"command": "x"}]}}`: "never run", `{"permissions": {"deny": ["Bash(rm:*)"]}}`: "[permissions]",
	} {
		if blocked, problems := blocks(t, "\n\n"+settings, "grep"); !blocked || !strings.Contains(problems, "settings.json: line 3: ") || !strings.Contains(problems, want) {
			t.Errorf("%s blocks: %t; %s", settings, blocked, problems)
		}
	}
	for _, settings := range []string{`{"hooks": {"Stop": [{"command": 'x'}]}}`, `{"hooks": {"PostToolUse": [{"match": "bsh", "command": "x"}], "SessionStart": [{"command": "x"}]}}`} {
		if blocked, problems := blocks(t, settings, "bash"); blocked || problems == "[]" {
			t.Errorf("%s, which holds no guard, blocks: %t; %s", settings, blocked, problems)
		}
	}
}

func TestAGuardThatCrashesBlocks(t *testing.T) {
	crashes := map[string]bool{"kill -9 $$": true, "sh -c 'kill -SEGV $$'; exit $?": true, "./no-such-guard": true, "/etc/passwd": true, "grep -q quince && exit 2": false}
	for program, command := range map[string]string{"python3": "python3 -c 'import nothing_at_all'", "node": "node -e 'nothing()'"} {
		if _, err := exec.LookPath(program); err == nil {
			crashes[command] = true
		}
	}
	for command, crashed := range crashes {
		for _, event := range []Event{PreToolUse, Stop} {
			if outcome, _ := run(t, Payload{Event: event}, 60_000, command); outcome.Blocked != (crashed && event.blocks()) {
				t.Errorf("%s, %s: %+v", event, command, outcome)
			}
		}
	}
}
