package secrets

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

const (
	// marker looks like no secret, so only hiding keeps it from the model.
	marker = "plantedword"
	// drawn looks like one.
	drawn = "Zq7Kx2Vb9Lm4Tn8Rw3Yc6Hd1Fg5Js0Pa"
)

type args = map[string]any

func bash(command string) scripted.Reply { return scripted.Call("bash", args{"command": command}) }
func read(path string) scripted.Reply    { return scripted.Call("read_file", args{"path": path}) }

func reversed(text string) string {
	letters := []rune(text)
	slices.Reverse(letters)
	return string(letters)
}

func machine(t *testing.T) *rig.Rig {
	t.Parallel()
	return rig.New(t)
}

// play has `reasonix run` make some calls, and returns their results.
func play(t *testing.T, r *rig.Rig, calls ...scripted.Reply) []string {
	t.Helper()
	r.Script(append(calls, scripted.Text("Done."))...)
	if got := r.Run("run", "Go."); got.Code != 0 {
		t.Fatalf("the run failed: %+v", got)
	}
	return r.Model.Last().Results()
}

// denyThenAllow answers two cards that say the same, and waits for the turn's end.
func denyThenAllow(t *testing.T, c *rig.Session, says ...string) {
	t.Helper()
	for _, decision := range []event.Decision{event.Deny, event.Once} {
		card := c.Pending()
		holds(t, card.Text+card.Action.Preview, says...)
		c.Answer(card, decision, "")
	}
	c.Idle()
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.1500q", part, text)
		}
	}
}

func lacks(t *testing.T, what, text string, secrets ...string) {
	t.Helper()
	for _, secret := range secrets {
		for _, form := range []string{secret, reversed(secret)} {
			if i := strings.Index(text, form); i >= 0 {
				t.Errorf("%s has a secret: %q", what, text[max(0, i-150):min(len(text), i+150)])
			}
		}
	}
}

// unseen looks in what the model was sent, in all that conversations keep, and in their exports.
func unseen(t *testing.T, r *rig.Rig, secrets ...string) {
	t.Helper()
	for _, request := range append(r.Model.Asides(), r.Model.Last()) {
		lacks(t, "a request", string(request.Body), secrets...)
	}
	all := filepath.Join(r.Home, "conversations")
	filepath.WalkDir(all, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			lacks(t, path, r.Read(path), secrets...)
		}
		return nil
	})
	ids, _ := os.ReadDir(all)
	for _, id := range ids {
		for _, format := range []string{"json", "markdown"} {
			got := r.Run("session", "export", id.Name(), "--format", format)
			if got.Code != 0 || got.Stdout == "" {
				t.Fatalf("no export: %+v", got)
			}
			lacks(t, "an export", got.Stdout, secrets...)
		}
	}
}

func link(t *testing.T, r *rig.Rig, target, name string) {
	t.Helper()
	r.Sh(fmt.Sprintf("mkdir -p %q && ln -s %q %q", filepath.Dir(name), target, name))
}

func encoded(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
