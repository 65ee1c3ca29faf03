// Package kept tests, against the real binary, that whatever it overwrites or removes can
// be brought back: on the page, through the API and from the command line.
package kept

import (
	"strings"
	"testing"

	"reasonix/agent/salvage"
	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestMain(m *testing.M) { browser.Main(m) }

type args = map[string]any

func bash(command string) scripted.Reply { return scripted.Call("bash", args{"command": command}) }

var done = scripted.Text("Done.")

// repository is a committed workspace that holds the file a.
func repository(t *testing.T, replies ...scripted.Reply) *rig.Rig {
	t.Parallel()
	r := rig.New(t)
	r.Script(replies...)
	r.Write("a", "one\n")
	r.Write(".gitignore", ".env\n*.sqlite\nnode_modules\n")
	r.GitInit()
	return r
}

func list(s *rig.Client) []salvage.Summary {
	return rig.JSON[struct{ Kept []salvage.Summary }](s, "GET", "/api/v1/kept", nil).Kept
}

// entryOf is the entry that a request made last.
func entryOf(t *testing.T, answer rig.Response) string {
	t.Helper()
	ids := answer.Header.Values("X-Reasonix-Kept")
	if len(ids) == 0 {
		t.Fatalf("%s kept nothing", answer.Request.URL)
	}
	return ids[len(ids)-1]
}

func restore(s *rig.Client, id string) salvage.Outcome {
	return rig.JSON[salvage.Outcome](s, "POST", "/api/v1/kept/"+id+"/restore", nil)
}

func revert(s *rig.Client, c *rig.Session, path string) rig.Response {
	return s.Must("POST", "/ui/s/"+c.ID+"/panel/revert?scope=git&path="+path, nil)
}

func holds(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want it to hold %q", got, want)
		}
	}
}

func lacks(t *testing.T, got string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		if strings.Contains(got, secret) {
			t.Errorf("%q is in %q", secret, got)
		}
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
