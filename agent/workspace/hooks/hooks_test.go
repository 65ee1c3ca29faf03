package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func load(t *testing.T, project, global string) (hooks []Hook, problems, workspace string) {
	home, workspace := t.TempDir(), t.TempDir()
	err := errors.Join(os.Mkdir(filepath.Join(workspace, ".reasonix"), 0o755),
		os.WriteFile(filepath.Join(workspace, ".reasonix", "settings.json"), []byte(project), 0o644),
		os.WriteFile(filepath.Join(home, "settings.json"), []byte(global), 0o644))
	if err != nil {
		t.Fatal(err)
	}
	hooks, failed := Load(home, workspace, nil)
	return hooks, fmt.Sprint(failed), workspace
}

// run gives each command as a hook of the payload's event.
func run(t *testing.T, p Payload, timeout int, commands ...string) (Outcome, string) {
	var list []string
	for _, command := range commands {
		quoted, _ := json.Marshal(command)
		list = append(list, fmt.Sprintf(`{"command":%s,"timeout":%d}`, quoted, timeout))
	}
	hooks, _, workspace := load(t, "", fmt.Sprintf(`{"hooks":{%q:[%s]}}`, p.Event, strings.Join(list, ",")))
	p.Cwd = workspace
	return Run(t.Context(), hooks, p, asUser(workspace)), workspace
}

func TestLoad(t *testing.T) {
	hooks, problems, _ := load(t,
		"\ufeff{\"other\": 1,\r\n"+`"Hooks": {"pretooluse": [{"match": "(", "command": "x"}, {"command": "a"}, {"match": "x"}, 7], "SessionStart": []}}`,
		`{"hooks": {"Stop": {"command": "d"}, "PreToolUse": [{"command": "b", "timeout": "250"}, {"matcher": "Bash", "hooks": [{"type": "command", "command": "c", "timeout": 9}]}]}}`)
	var got []string
	for _, h := range hooks {
		if h.Broken.IsZero() {
			got = append(got, fmt.Sprintln(h.Event, h.Command, h.Timeout, h.Project))
		}
	}
	if !slices.Equal(got, []string{"PreToolUse a 5s true\n", "Stop d 30s false\n", "PreToolUse b 250ms false\n", "PreToolUse c 9s false\n"}) {
		t.Errorf("%q", got)
	}
	for _, want := range []string{"line 2: a PreToolUse hook cannot be used: its \"match\"", "it has no", "must look like", `"SessionStart" never run`} {
		if !strings.Contains(problems, want) {
			t.Errorf("%s does not say %s", problems, want)
		}
	}
	if hooks, problems, _ := load(t, "{\n\"hooks\": {,\n}}", `{"hooks":{"Stop":[{"command":"a"}]}}`); len(hooks) != 1 || !strings.Contains(problems, "line 2") {
		t.Errorf("%v, %s", hooks, problems)
	}
}

func TestMatchIsAnchored(t *testing.T) {
	for match, want := range map[string]bool{"": true, "*": true, "edit_file": true, ".*_file": true, "bash|edit_file": true, "Edit|Write": true, "write_file": false, ".*_fil": false, "bash|.dit_": false} {
		hooks, _, _ := load(t, "", `{"hooks":{"PreToolUse":[{"command":"x","match":"`+match+`"}]}}`)
		if hooks[0].Applies(Payload{Event: PreToolUse, ToolName: "edit_file"}) != want || hooks[0].Applies(Payload{Event: PostToolUse, ToolName: "edit_file"}) {
			t.Errorf("%q should give %v", match, want)
		}
	}
}

func TestWhatAHookGets(t *testing.T) {
	t.Setenv("MODEL_KEY", "sk-secret")
	outcome, dir := run(t, Payload{Event: PostToolUse, ToolName: "bash", ToolArgs: []byte(`{"command": "a && b"}`), ToolResult: new("")}, 0, `cat > seen; echo "key=$MODEL_KEY" >> seen`)
	seen, _ := os.ReadFile(filepath.Join(dir, "seen"))
	if want := `{"event":"PostToolUse","cwd":"` + dir + `","toolName":"bash","toolArgs":{"command":"a && b"},"toolResult":""}` + "\nkey=\n"; string(seen) != want || len(outcome.Warnings) > 0 {
		t.Errorf("%s%+v", seen, outcome)
	}
}

func TestAHookMayHaveItsOwnFolderAndVariables(t *testing.T) {
	hooks, _, dir := load(t, `{"hooks":{"Stop":[{"command":"echo $WHO > seen","cwd":".reasonix","env":{"WHO":"me"}}]}}`, "")
	outcome := Run(t.Context(), hooks, Payload{Event: Stop, Cwd: dir}, asUser(dir))
	if seen, _ := os.ReadFile(filepath.Join(dir, ".reasonix", "seen")); string(seen) != "me\n" {
		t.Errorf("%q, %+v", seen, outcome)
	}
	if outcome := Run(t.Context(), hooks, Payload{Event: Stop, Cwd: t.TempDir()}, asUser(dir)); !strings.Contains(fmt.Sprint(outcome.Warnings), `"cwd"`) {
		t.Errorf("a missing folder gave %+v", outcome)
	}
}

func TestADeclarationHoldsAllThatAHookNeeds(t *testing.T) {
	hooks, _, _ := load(t, `{"hooks":{"PreToolUse":[
		{"match":"bash","command":"./a","timeout":1500,"cwd":"tools","env":{"A":"1"}},
		{"matcher":"Edit","hooks":[{"command":"./b","timeout":2,"cwd":"tools","env":{"B":"2"}}]}]}}`, "")
	if len(hooks) != 2 {
		t.Fatalf("loaded %+v", hooks)
	}
	for _, hook := range hooks {
		hook.Line, hook.Lost = 1, true
		if back := Declared(hook.Source, hook.Declaration()); !reflect.DeepEqual(back, []Hook{hook}) {
			t.Errorf("%+v came back as %+v", hook, back)
		}
	}
}

func TestExitCodes(t *testing.T) {
	for _, event := range events {
		p := Payload{Event: event, Prompt: new(strings.Repeat("never read ", 100_000))}
		outcome, dir := run(t, p, 60_000, "true", "echo oops >&2; exit 1", "echo not on Fridays >&2; exit 2", "touch later")
		_, err := os.Stat(filepath.Join(dir, "later"))
		blocked := outcome.Blocked && outcome.Reason.String() == "not on Fridays" && len(outcome.Warnings) == 1 && err != nil
		warned := !outcome.Blocked && len(outcome.Warnings) == 2 && err == nil
		if blocked != event.blocks() || warned == blocked || !strings.Contains(outcome.Warnings[0].String(), "oops") {
			t.Errorf("%s: %+v", event, outcome)
		}
	}
}

func TestTimeouts(t *testing.T) {
	for _, event := range events {
		outcome, _ := run(t, Payload{Event: event}, 20, "sleep 600")
		if outcome.Blocked != event.blocks() || !strings.Contains(fmt.Sprint(outcome), "timed out after 20ms") {
			t.Errorf("%s: %+v", event, outcome)
		}
	}
}

func TestAHooksChildrenEndWithIt(t *testing.T) {
	hooks, _, dir := load(t, "", `{"hooks":{"PreToolUse":[{"command":"sleep 600 > pipe & wait","timeout":600000}]}}`)
	if err := exec.Command("mkfifo", filepath.Join(dir, "pipe")).Run(); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	outcome := make(chan Outcome)
	go func() { outcome <- Run(ctx, hooks, Payload{Event: PreToolUse, Cwd: dir}, asUser(dir)) }()
	pipe, err := os.Open(filepath.Join(dir, "pipe")) // It opens once the child runs, and ends when that has gone.
	cancel()
	if _, failure := io.ReadAll(pipe); err != nil || failure != nil || !(<-outcome).Blocked {
		t.Errorf("%v, %v", err, failure)
	}
}

func TestOutputIsBounded(t *testing.T) {
	outcome, _ := run(t, Payload{Event: UserPromptSubmit}, 60_000, "yes | head -c 20000000 >&2; exit 2")
	if !outcome.Blocked || len(outcome.Reason.String()) > maxOutput+10 {
		t.Errorf("%v, %d bytes", outcome.Blocked, len(outcome.Reason.String()))
	}
}

func TestAHookWrittenForClaudeCode(t *testing.T) {
	hooks, _, dir := load(t, "", `{"hooks":{"PreToolUse":[{"matcher":"Write","hooks":[{"type":"command","command":"sh \"$CLAUDE_PROJECT_DIR/guard\""}]}]}}`)
	os.WriteFile(filepath.Join(dir, "guard"), []byte(`if grep -q '"tool_name":"Write".*"file_path":"/.*/.env"'; then
		echo '{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"Not that one"}}'; fi`), 0o644)
	for path, reason := range map[string]string{".env": "Not that one", "a.txt": ""} {
		outcome := Run(t.Context(), hooks, Payload{Event: PreToolUse, Cwd: dir, ToolName: "write_file", ToolArgs: []byte(`{"path":"` + path + `"}`)}, asUser(dir))
		if outcome.Reason.String() != reason || outcome.Blocked != (reason != "") {
			t.Errorf("%s: %+v", path, outcome)
		}
	}
}
