package remote

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTheArgumentsOfAPush(t *testing.T) {
	for args, want := range map[string]string{
		"-uq origin main":                  "[--set-upstream --quiet] [origin main] [--quiet]",
		"origin --force-with-lease=a:b a":  "[--force-with-lease=a:b] [origin a] []",
		"-o ci.skip --force-with-lease up": "[--push-option=ci.skip --force-with-lease] [up] [--push-option=ci.skip]",
		"--receive-pack=true origin":       "unknown",
	} {
		got := "unknown"
		if o, err := parsePush(strings.Fields(args)); err == nil {
			got = fmt.Sprint(o.flags, o.words, o.passed)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", args, got, want)
		}
	}
}

// What the card shows comes from the rehearsal, so no flag may widen the push in earnest.
func TestNoFlagThatChoosesRefsOrForcesReachesTheCourier(t *testing.T) {
	words := strings.Fields("-f -d -q -n -o --force --force-with-lease --mirror --all --tags --prune --atomic --exec=x --repo -- origin +a :b")
	rapid.Check(t, func(t *rapid.T) {
		o, _ := parsePush(rapid.SliceOfN(rapid.SampledFrom(words), 0, 6).Draw(t, "args"))
		for _, flag := range o.passed {
			if name, _, _ := strings.Cut(flag, "="); !slices.Contains([]string{"--quiet", "--dry-run", "--atomic", "--push-option"}, name) {
				t.Fatal(flag)
			}
		}
	})
}
