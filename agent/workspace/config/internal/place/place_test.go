package place

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAGuardHasAPlainMeaningOrIsRefused(t *testing.T) {
	ws := t.TempDir()
	os.WriteFile(filepath.Join(ws, "$id.tsx"), nil, 0o666)
	lookup := func(name string) string { return map[string]string{"SUB": "sub"}[name] }
	for written, want := range map[string]string{
		"private": "private", " *.pem\u00a0": "**/*.pem", "./*.pem": "*.pem", "secrets/**": "secrets/**", "$SUB/a": "sub/a", "%SUB%/a": "sub/a", "${NONE:-b}/a": "b/a", "$id.tsx": "$id.tsx",
	} {
		if got, err := Guarded([]string{written}, ws, true, lookup); err != nil || !slices.Equal(got, []string{filepath.Join(ws, want)}) {
			t.Errorf("%q gives %q, %v", written, got, err)
		}
	}
	for written, want := range map[string]string{
		"": "empty", "$NONE/a": "NONE is not set", "!a.pem": "no exception", "Read(.env)": "permission rule", `^.*\.pem$`: "no path or glob", "a/[b": "not closed", "$(pwd)/a": "shell", "~nobody-at-all/a": "no user",
	} {
		if _, err := Guarded([]string{written}, ws, true, lookup); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", written, err)
		}
	}
}
