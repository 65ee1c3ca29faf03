package settings

import (
	"slices"
	"testing"
	"unicode/utf8"

	"reasonix/agent/workspace/config"
	"reasonix/tools/script"
)

func FuzzCommandLineReadsBack(f *testing.F) {
	f.Add("npx", "-y", "")
	f.Add("my program", `it's "so"`, "${A:-b c}\u3000")
	f.Fuzz(func(t *testing.T, command, first, second string) {
		if command == "" || !utf8.ValidString(command+" "+first+" "+second) {
			t.Skip()
		}
		line := CommandLine(config.Plugin{Command: command, Args: []string{first, second}})
		if got, ok := script.Fields(line); !ok || !slices.Equal(got, []string{command, first, second}) {
			t.Errorf("%q reads back as %q", line, got)
		}
	})
}
