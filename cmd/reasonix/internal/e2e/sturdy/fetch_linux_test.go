package sturdy

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestFetchingFromThisMachineNeedsAGrant(t *testing.T) {
	t.Parallel()
	var visits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		visits.Add(1)
		io.WriteString(w, "<html><h1>Local docs</h1></html>")
	}))
	defer site.Close()
	r, host := rig.New(t), site.Listener.Addr().String()
	r.ScriptFunc(func(request scripted.Request) scripted.Reply {
		if request.Last().Role == "tool" {
			return scripted.Text("Done.")
		}
		return scripted.Call("web_fetch", map[string]string{"url": site.URL})
	})
	expect := func(result string, visited int32) {
		t.Helper()
		if says(t, r.Model.Last().Last().Text, result); visits.Load() != visited {
			t.Fatalf("the site had %d visits, want %d", visits.Load(), visited)
		}
	}

	succeeds(t, r.Run("run", "Fetch."))
	expect("approval", 0)
	succeeds(t, r.Run("run", "--allowed-tools", "web_fetch("+host+")", "Fetch."))
	expect("# Local docs", 1)

	s := r.Serve()
	c := s.Create(rig.Settings{})
	answer := func(decision event.Decision) rig.State {
		c.Send("Fetch.")
		card := c.Pending()
		says(t, card.Scope, host)
		c.Answer(card, decision, "")
		return c.Idle()
	}
	answer(event.Deny)
	expect("denied", 1)
	grant := answer(event.Session).Grants[0]
	finishes(t, c, "Fetch.")
	expect("# Local docs", 3)
	s.Must("DELETE", c.Path+"/grants/"+grant.ID, nil)
	answer(event.Session)

	s.Stop()
	c = r.Serve().Session(c.ID)
	answer(event.Deny)
	expect("denied", 4)
}
