package spelling

import (
	"strings"
	"testing"
)

func TestNearest(t *testing.T) {
	names := strings.Fields("run remote help mcp status stats --allowed-tools web_fetch ls")
	for typed, want := range map[string]string{
		"rnu": "run", "hlep": "help", "mpc": "mcp", "STATS": "stats", "statsu": "status", "rem": "remote", "r": "run",
		"--allowedTools": "--allowed-tools", "WebFecth": "web_fetch",
		"": "", "--": "", "x": "", "cd": "", "fix": "", "deploy": "", strings.Repeat("a", 1<<20): "",
	} {
		if got := Nearest(typed, names); got != want {
			t.Errorf("%.20q is taken for %q, want %q", typed, got, want)
		}
	}
}
