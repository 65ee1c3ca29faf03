package surfaces

import (
	"slices"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// surface is one way to reach the agent. Each method waits for what it needs.
type surface interface {
	send(text string)
	// shows waits until a reply that is still being written has shown a text.
	shows(text string)
	// decide waits for an approval that names a file or a host, and answers it.
	decide(file string, allow bool)
	// finishes waits for the end of a turn whose reply has a text.
	finishes(text string)
	setPreset(preset string)
	stop()
	// resume ends the process, opens the conversation in a new one, and returns
	// what that shows of it.
	resume() string
}

var surfaces = map[string]func(*testing.T, *rig.Rig) surface{
	"api": openAPI, "older": openOlder, "acp": openACP, "terminal": openChat,
}

func TestEverySurfaceRunsTheSameScript(t *testing.T) {
	for name, open := range surfaces {
		t.Run(name, func(t *testing.T) {
			streaming, endless := scripted.HoldAfter(1), scripted.HoldAfter(1)
			r := scriptedRig(t,
				scripted.Reply{Text: "Early, then late.", Piece: 6, Hold: streaming},
				write("allowed.txt", "1"), write("denied.txt", "2"), scripted.Text("One of two."),
				write("unasked.txt", "3"), scripted.Text("No card."),
				scripted.Reply{Text: "Halfway and beyond", Piece: 7, Hold: endless},
				write("again.txt", "4"), scripted.Text("Back."))
			s := open(t, r)

			s.send("Stream.")
			s.shows("Early,")
			streaming.Release()
			s.finishes("Early, then late.")

			s.setPreset("read-only")
			s.send("Write two.")
			s.decide("allowed.txt", true)
			s.decide("denied.txt", false)
			s.finishes("One of two.")
			contains(t, r.Model.Last().Last().Text, "the user denied")

			s.setPreset("workspace-write")
			s.send("Write freely.")
			s.finishes("No card.")

			s.setPreset("read-only")
			s.send("Ramble.")
			s.shows("Halfway")
			s.stop()
			rig.Await(t, endless.Dropped(), "the request to be dropped")

			contains(t, s.resume(), "Stream.", "Early, then late.", "Halfway")
			s.send("Once more.")
			s.decide("again.txt", true)
			s.finishes("Back.")

			if files := strings.Fields(r.Sh("ls")); !slices.Equal(files, []string{"again.txt", "allowed.txt", "unasked.txt"}) {
				t.Errorf("the workspace holds %q", files)
			}
			requests := r.Model.Requests()
			if len(requests) != 9 || slices.ContainsFunc(requests, func(r scripted.Request) bool { return !r.Extends }) {
				t.Errorf("of %d requests, one broke the cached prefix, or there are not 9", len(requests))
			}
		})
	}
}
