package run

import (
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestNewWithAMessageWaitsForItsAnswer(t *testing.T) {
	r := rig.New(t)
	r.Script(scripted.Text("Afresh."))
	if got := r.Run("run", "/new Begin."); got.Code != 0 || got.Stdout != "Afresh.\n" {
		t.Errorf("got %+v", got)
	}
}
