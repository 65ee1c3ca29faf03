package script

import (
	"slices"
	"testing"
)

func TestFields(t *testing.T) {
	for line, want := range map[string][]string{
		`  npx -y   server `:           {"npx", "-y", "server"},
		`db --url "${URL:-a b}" ''`:    {"db", "--url", "${URL:-a b}", ""},
		`"C:\Program Files\x.exe" a\b`: {`C:\Program Files\x.exe`, `a\b`},
		`run --json='{"a": 1}'`:        {"run", `--json={"a": 1}`},
	} {
		if got, ok := Fields(line); !ok || !slices.Equal(got, want) {
			t.Errorf("Fields(%q) = %q, %v", line, got, ok)
		}
	}
	if _, ok := Fields(`say "hello`); ok {
		t.Error("an open quote passed")
	}
}
