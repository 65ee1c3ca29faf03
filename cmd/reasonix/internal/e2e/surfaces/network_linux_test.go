package surfaces

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"reasonix/providers/scripted"
)

func TestEverySurfaceAnswersANetworkCard(t *testing.T) {
	for name, open := range surfaces {
		t.Run(name, func(t *testing.T) {
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "outside") }))
			t.Cleanup(site.Close)
			r := scriptedRig(t, scripted.Call("bash", object{"command": "curl -s " + site.URL + "; curl -s http://refused.test"}), scripted.Text("One of two."))
			s := open(t, r)
			s.send("Fetch two.")
			s.decide(site.Listener.Addr().String(), true)
			s.decide("refused.test:80", false)
			s.finishes("One of two.")
			contains(t, r.Model.Last().Last().Text, "outside", "refused.test:80: the user denied")
		})
	}
}
