package cli

import (
	"strings"
	"testing"
)

func TestAWrongCommandLineExitsWithTwoAndNamesTheNearest(t *testing.T) {
	m := newMachine(t)
	for line, want := range map[string]string{
		"sevre":                 "did you mean serve?",
		"sevre --addr :0":       "did you mean serve?",
		"sevre --help":          "did you mean serve?",
		"help sevre":            "did you mean serve?",
		"upgarde":               "did you mean upgrade?",
		"refactor-everything":   "`reasonix run TASK` runs a task",
		"session --json exprot": "did you mean export?",
		"mcp delete db":         "there is no command \"delete\"",
		"run --modle x":         "did you mean --model?",
		"run --permission x":    "did you mean --permission-mode?",
		"serve -addr :0":        "did you mean --addr?",
		"mcp add db --evn A=1":  "did you mean --env?",
		"mcp add":               "give either a command or one URL",
		"session show":          "reasonix session show ID",
		"stats --top many":      "invalid argument",
		"completion tcsh":       "name one shell",
		"--resume a b":          "reasonix --help",
	} {
		if got := m.exits(2, strings.Fields(line)...).says(want); got.Stdout != "" {
			t.Errorf("%s prints %q", line, got.Stdout)
		}
	}
}

func TestHelpAndTheVersionGoToStandardOutput(t *testing.T) {
	m := newMachine(t)
	version := m.exits(0, "version").Stdout
	for line, want := range map[string]string{
		"help": "doctor", "-h": "doctor", "help web": "--tls-cert", "session export -h": "--format", "mcp help": "import",
		"mcp add db --help": "--header", "--acp --help": "Agent Client Protocol", "--version": version, "-v": version,
	} {
		if got := m.exits(0, strings.Fields(line)...); !strings.Contains(got.Stdout, want) || got.Stderr != "" {
			t.Errorf("%s gives %+v", line, got.Result)
		}
	}
}

func TestFlagsAfterAServersCommandAreItsOwn(t *testing.T) {
	m := newMachine(t)
	m.exits(0, "mcp", "--dir", ".", "add", "db", "no-such-server", "--help").says("Saved db")
	m.exits(0, "mcp").says("no-such-server --help")
	m.exits(1, "mcp", "ls", "--check").says("was not found")
	m.exits(0, "mcp", "rm", "db").says("Removed db")
}

func TestEditingAProfileChangesOnlyTheFieldsGiven(t *testing.T) {
	m := newMachine(t)
	m.exits(0, "subagent", "--read-only", "create", "scout", "--description", "Looks around", "--prompt", "Look.")
	m.exits(0, "subagent", "edit", "scout", "--description", "Finds things")
	m.exits(0, "subagent").says("scout project read-only Finds things")
	m.exits(2, "subagent", "delete", "scout")
	m.exits(0, "subagent", "delete", "scout", "--yes")
	m.exits(0, "subagent", "list").lacks("scout")
}
