package attach

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/agent/conversation"
	"reasonix/agent/gate"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
)

func attached(t *testing.T, handler http.HandlerFunc) *Server {
	far := httptest.NewServer(handler)
	var pool Pool
	t.Cleanup(func() {
		pool.Use(nil)
		far.Close()
	})
	return pool.Use([]Entry{{Name: "far", URL: far.URL + "/#token=secret", Token: "secret"}})[0]
}

func problem(s *Server) string {
	<-s.Refresh()
	return fmt.Sprint(s.Listing().Problem)
}

func TestTheTokenFollowsNoRedirect(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer elsewhere.Close()
	s := attached(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.URL+"/?secret", http.StatusTemporaryRedirect)
	})
	if got := problem(s); !strings.Contains(got, "attach the final address") || strings.Contains(got+s.URL(), "secret") {
		t.Errorf("%s at %s", got, s.URL())
	}
}

func TestAWrongTokenIsNotTriedOverAndOver(t *testing.T) {
	requests := make(chan string, 10)
	s := attached(t, func(w http.ResponseWriter, r *http.Request) {
		requests <- r.URL.Path
		w.Header().Set("WWW-Authenticate", "Bearer")
		w.WriteHeader(http.StatusUnauthorized)
	})
	if problem(s); !strings.Contains(problem(s), "token was refused") || len(requests) != 1 {
		t.Errorf("%s after %d requests", problem(s), len(requests))
	}
}

func TestWhatIsNoHonestServerIsRefused(t *testing.T) {
	for want, body := range map[string]string{
		"does not answer as a Reasonix server": "<html>Welcome to nginx</html>",
		"too large":                            `"` + strings.Repeat("x", maxAnswer),
		"too large to show":                    "[" + strings.Repeat("{},", 400_000) + "{}]",
	} {
		s := attached(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
		if got := problem(s); !strings.Contains(got, want) {
			t.Errorf("want %q, got %s", want, got)
		}
	}
}

func TestAServersIDsCannotLeadElsewhere(t *testing.T) {
	const hostile = "../../../local/send?text=x#"
	s := newServer(Entry{Name: hostile})
	state := s.sanitiseState(conversation.State{
		Summary: catalog.Summary{ID: hostile, Parent: hostile, Worktree: hostile},
		Pending: []event.Card{{ID: hostile, URL: hostile}}, Grants: []gate.Grant{{ID: hostile}}, Queue: []conversation.Queued{{ID: hostile}},
	})
	files := []event.Attachment{{Blob: hostile}}
	events := []event.Payload{s.sanitiseEvent(event.Spawned{Child: event.Child{ID: hostile}}), s.sanitiseEvent(event.User{Attachments: files}), s.sanitiseEvent(event.ToolResult{Attachments: files})}
	if shown := fmt.Sprint(state, events); strings.Contains(shown, "..") {
		t.Error(shown)
	}
	flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.OneOf(rapid.String(), rapid.StringMatching(`[_.a/-]*`)).Draw(t, "id")
		if got := alias(id); got == "" || strings.ContainsAny(got, `./\?#%"' `) || unalias(got) != id {
			t.Fatalf("%q becomes %q", id, got)
		}
	})
}

func TestAMirrorIsBounded(t *testing.T) {
	m := &Mirror{server: newServer(Entry{}), changed: make(chan struct{})}
	if err := m.add(event.Delta{}, maxMirrored); !errors.Is(err, refusal.TooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestARewrittenHistoryEndsItsMirror(t *testing.T) {
	m := &Mirror{server: newServer(Entry{}), changed: make(chan struct{})}
	said := func(ids ...string) (history []olderMessage) {
		for _, id := range ids {
			history = append(history, olderMessage{MessageID: id, Role: "assistant"})
		}
		return history
	}
	if err := errors.Join(m.past.extend(m, said("a")), m.past.extend(m, said("a", "b"))); err != nil || m.stored() != 2 {
		t.Fatalf("two messages gave %d events, %v", m.stored(), err)
	}
	for _, rewritten := range [][]olderMessage{said("a"), said("a", "c")} {
		if err := m.past.extend(m, rewritten); err != errDiverged {
			t.Errorf("%v gives %v", rewritten, err)
		}
	}
}

func TestALateEndOfTurnLeavesTheNextTurnRunning(t *testing.T) {
	s := attached(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `[{"messageId":"1","role":"user"},{"messageId":"2","role":"user"},{"messageId":"3","role":"assistant","toolCalls":[{"id":"c"}]}]`)
	})
	m := &Mirror{server: s, changed: make(chan struct{})}
	f := &olderFollower{older: older{&greeting{Server: s}}, mirror: m, session: olderSession{Current: true}}
	for _, turn := range []string{"1", "2"} {
		err := errors.Join(f.take(t.Context(), frame{Kind: "user_message", MessageID: turn}), f.take(t.Context(), frame{Kind: "turn_done"}))
		if err != nil || m.past.inTurn != (turn == "1") {
			t.Errorf("after the end of turn %s, a turn is running: %t, %v", turn, m.past.inTurn, err)
		}
	}
}
