package access

import (
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// One operation is a turn of 100 deltas in each of 200 watched conversations.
func BenchmarkTwoHundredStreamingConversations(b *testing.B) {
	r, text := rig.New(b), words(100)
	r.ScriptFunc(func(scripted.Request) scripted.Reply { return scripted.Reply{Text: text, Piece: 7} })
	s := r.Serve()
	watched := map[*rig.Session]*rig.Events{}
	for range 200 {
		c := s.Create(rig.Settings{})
		watched[c] = c.Events(0)
	}
	for b.Loop() {
		for c := range watched {
			c.Send("Go.")
		}
		for _, live := range watched {
			if got := rig.Streamed(live.Through(event.TurnEnd{})); got != text {
				b.Fatalf("streamed %q", got)
			}
		}
	}
}
