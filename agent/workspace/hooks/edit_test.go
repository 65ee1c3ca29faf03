package hooks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestEditsChangeOneHookAndKeepTheRest(t *testing.T) {
	home := t.TempDir()
	file := filepath.Join(home, "settings.json")
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{
			"// mine\n",
			"// mine\n{\"theme\": 1}",
			`{"hooks": {"Stop": {"command": "a"}, "PreToolUse": null}} // mine`,
			"{\r\n  \"Hooks\": {\r\n    \"pre_tool_use\": [\r\n      // mine\r\n      {\r\n        \"Command\": \"a\",\r\n        \"env\": {\"A\": \"1\"},\r\n      },\r\n      {\"matcher\": \"bash\", \"command\": \"b\"},\r\n    ],\r\n  },\r\n}\r\n",
			`{"hooks": {"PreToolUse": [/* mine */ {"matcher": "Bash", "hooks": [{"type": "command", "command": "a", "timeout": 9}, {"command": "b"}]}, {"matcher": "Edit", "hooks": [{"command": "c"}]}]}}`,
		}).Draw(t, "file")
		load := func() []Hook {
			os.WriteFile(file, []byte(text), 0o600)
			list, problems := Load(home, "", nil)
			if len(problems) > 0 || !strings.Contains(text, "mine") || strings.Contains(text, "\r") && strings.Count(text, "\n") != strings.Count(text, "\r\n") {
				t.Fatalf("%v in\n%q", problems, text)
			}
			return list
		}
		ids := func(list []Hook) (ids []string) {
			for _, h := range list {
				// No match and "*" are the same.
				h.Match = strings.TrimPrefix(h.Match, "*")
				ids = append(ids, h.ID())
			}
			return slices.Sorted(slices.Values(ids))
		}
		for range 4 {
			want := load()
			to := Hook{
				Source: file, Event: rapid.SampledFrom([]Event{PreToolUse, Stop}).Draw(t, "event"), Match: rapid.SampledFrom([]string{"", "bash", "ls|grep"}).Draw(t, "match"),
				Command: rapid.StringMatching(`[a-z]["\\<\n/ ]{0,3}`).Draw(t, "command"), Description: rapid.SampledFrom([]string{"", "值"}).Draw(t, "description"),
				Timeout: time.Duration(rapid.IntRange(1, 9).Draw(t, "timeout")) * 500 * time.Millisecond,
			}
			var err error
			switch i := rapid.IntRange(-1, len(want)-1).Draw(t, "which"); {
			case i < 0:
				text, err = Add(text, to)
				want = append(want, to)
			case rapid.Bool().Draw(t, "remove"):
				text, err = Remove(text, want[i])
				want = slices.Delete(want, i, i+1)
			default:
				text, err = Change(text, want[i], to)
				to.Event, to.Env = want[i].Event, want[i].Env
				want[i] = to
			}
			if got := load(); err != nil || !slices.Equal(ids(got), ids(want)) {
				t.Fatalf("%v: got %+v, want %+v in\n%s", err, got, want, text)
			}
		}
	})
}
