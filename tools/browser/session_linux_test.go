package browser

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"reasonix/tools"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

func TestOnlyAPagesHostsAreAskedAboutAndAnIdleBrowserStops(t *testing.T) {
	root := t.TempDir()
	b := &sandbox.Boundary{Workspace: root + "/ws", Writable: []string{root + "/ws"}, Tmp: root + "/tmp", Online: true, Net: sandbox.NewNetwork()}
	defer b.Net.Close()
	os.Mkdir(b.Workspace, 0o755)
	// Chromium connects ahead for the hint by itself, as it does for its own errands.
	os.WriteFile(b.Workspace+"/index.html", []byte(`<link rel="preconnect" href="https://hinted.test"><img src="https://shown.test/a.png">`), 0o644)
	asked := make(chan string, 100)
	call := &tools.Call{
		Boundary: b, Authorize: func(context.Context, tools.Action) error { return nil }, Concealed: func(string) bool { return false },
		Passage: func(string, bool) egress.Permit {
			return func(_ context.Context, to egress.Endpoint, _ bool) error {
				asked <- to.Host
				return errors.New("no")
			}
		},
	}
	s := NewSession(200 * time.Millisecond)
	defer s.Close()
	if text, err := s.run(t.Context(), call, arguments{Action: "open", URL: "index.html"}); !strings.Contains(text, "shown.test:443") {
		t.Fatalf("got %q, %v", text, err)
	}
	<-s.running.gone
	for len(asked) > 0 {
		if host := <-asked; host != "shown.test" {
			t.Errorf("%s was asked about", host)
		}
	}
	if _, err := s.run(t.Context(), call, arguments{Action: "read"}); err == nil || !strings.Contains(err.Error(), "idle") {
		t.Errorf("got %v", err)
	}
}
