package piped

import (
	"bufio"
	"context"
	"strings"
	"testing"
	"time"

	"reasonix/tools/sandbox"
)

func TestTheCauseOfAnEndReachesWhoeverWaits(t *testing.T) {
	for want, script := range map[string]string{
		"took more than 20 MB":         `read -r _; exec python3 -c 'import time; held = b"x" * (60 << 20); time.sleep(600)'`,
		"exit status 3, saying: gone":  `read -r _; echo gone >&2; exit 3`,
		"its output could not be read": `read -r _; echo nonsense; read -r _`,
	} {
		p, err := Start(&sandbox.Boundary{Workspace: t.TempDir()}, Options{
			Argv: []string{"sh", "-c", script}, MaxMemory: 20 << 20, Idle: time.Hour,
			Split: bufio.ScanLines, Frame: func(message []byte) []byte { return append(message, '\n') },
		})
		if err != nil {
			t.Fatal(err)
		}
		if err := p.Call(t.Context(), Request("greet", nil), nil); err != context.Cause(p.Life()) || !strings.Contains(err.Error(), want) || p.Hold() {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
