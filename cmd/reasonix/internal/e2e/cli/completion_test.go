package cli

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
)

// Each script loads the completions, and prints those for the line in $LINE.
var shells = map[string][]string{
	"bash": {"bash", "-c", `source ./script; COMP_LINE=$LINE COMP_POINT=${#LINE}; __start_reasonix; printf '%s\n' "${COMPREPLY[@]}"`},
	"fish": {"fish", "--no-config", "-c", `source ./script; complete -C "$LINE" | cut -f1`},
	"powershell": {"pwsh", "-NoProfile", "-Command",
		`Get-Content -Raw script | Invoke-Expression; (TabExpansion2 $env:LINE $env:LINE.Length).CompletionMatches.CompletionText`},
	// Zsh completes only in its line editor, so one is started, and its offers are written down.
	"zsh": {"zsh", "-fc", `zmodload zsh/zpty; zpty shell zsh -fi
		zpty -w shell 'autoload compinit; compinit -Du; source ./script; comppostfuncs=(exit)'
		zpty -w shell 'compadd() { local -a found; [[ " $* " == *" -"[ODA]" "* ]] || builtin compadd -O found "$@"; print -rl -- $found >>offers; builtin compadd "$@" }'
		zpty -wn shell "$LINE"$'\t'; zpty -r shell >/dev/null; cat offers; rm offers`},
}

func TestShellsCompleteCommandsFlagsAndValues(t *testing.T) {
	for shell, command := range shells {
		t.Run(shell, func(t *testing.T) {
			program, err := exec.LookPath(command[0])
			if err != nil {
				t.Skip(command[0], "is not installed")
			}
			m := newMachine(t)
			m.Env = append(m.Env, "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
			m.Shadow("reasonix", `exec "`+rig.Binary(t)+`" "$@"`)
			m.Write("script", m.exits(0, "completion", shell).Stdout)
			for line, want := range map[string][]string{
				"reasonix do":                        {"doctor"},
				"reasonix session ex":                {"export"},
				"reasonix subagent run --effort m":   {"max", "medium"},
				"reasonix mcp list --c":              {"--check"},
				"reasonix web --tls":                 {"--tls-cert", "--tls-key"},
				"reasonix run -p --permission-mode ": {"danger-full-access", "plan", "read-only", "workspace-write"},
			} {
				cmd := m.Program(program, command[1:]...)
				cmd.Env = append(slices.Clone(cmd.Env), "LINE="+line)
				result := m.Start(cmd).Wait()
				if got := slices.Compact(slices.Sorted(strings.FieldsSeq(result.Stdout))); !slices.Equal(got, want) {
					t.Errorf("%q gives %q\n%s", line, got, result.Stderr)
				}
			}
		})
	}
}
