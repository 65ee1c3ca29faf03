package sturdy

import (
	"slices"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

// acrossRestarts runs a test with a server that is stopped, and with one that is killed.
func acrossRestarts(t *testing.T, test func(t *testing.T, end func(*rig.Server))) {
	t.Run("stop", func(t *testing.T) { test(t, func(s *rig.Server) { succeeds(t, s.Stop()) }) })
	t.Run("kill", func(t *testing.T) { test(t, (*rig.Server).Kill) })
}

func holding() scripted.Reply {
	return scripted.Reply{Text: "Half and the rest.", Piece: 4, Hold: scripted.HoldAfter(1)}
}

func TestAWaitingCardIsAskedAgainAndItsTurnStaysOne(t *testing.T) {
	acrossRestarts(t, func(t *testing.T, end func(*rig.Server)) {
		r := newRig(t, calls(write("a", "1"), write("b", "2"), write("c", "3")), scripted.Text("Done."))
		s := r.Serve()
		c := s.Create(rig.Settings{Preset: "read-only"})
		c.Send("Write them.")
		c.Answer(c.Pending(), event.Once, "")
		before := c.Until(func(s rig.State) bool { return len(s.Pending) > 0 && r.Exists("a") }).Pending[0]
		for range 2 {
			end(s)
			s = r.Serve()
			c = s.Session(c.ID)
			if card := c.Pending(); card.Call != before.Call || card.Action.Diff != before.Action.Diff || r.Exists("b") {
				t.Fatalf("the card was %+v, and is %+v", before, card)
			}
		}
		c.Answer(c.Pending(), event.Deny, "")
		c.Answer(c.Pending(), event.Once, "")
		c.Idle()
		results := r.Model.Last().Results()
		if len(r.Model.Requests()) != 2 || !r.Model.Last().Extends || len(results) != 3 || !strings.Contains(results[1], "denied") || r.Exists("b") || r.Read("c") != "3" {
			t.Errorf("after %d requests the results are %q", len(r.Model.Requests()), results)
		}
		if c.Post("undo"); r.Exists("a") || r.Exists("c") {
			t.Error("one undo does not cover both sides of the restart")
		}
	})
}

func TestAGoalAndTheQueueGoOnUnasked(t *testing.T) {
	for name, messages := range map[string][]string{"goal": {"/goal Ship."}, "queue": {"Ship.", "And then this."}} {
		t.Run(name, func(t *testing.T) {
			acrossRestarts(t, func(t *testing.T, end func(*rig.Server)) {
				first, second := holding(), holding()
				r := newRig(t, bash("echo once >> ran"), first, second, scripted.Call("update_goal", `{"status":"complete","reason":"Shipped."}`))
				s := r.Serve()
				c := s.Create(rig.Settings{})
				c.Send(messages[0])
				rig.Await(t, first.Hold.Reached(), "the reply")
				for _, queued := range messages[1:] {
					c.Send(queued)
				}
				end(s)
				s = r.Serve()
				rig.Await(t, second.Hold.Reached(), "a request, with nobody having opened the conversation")
				second.Hold.Release()
				c = s.Session(c.ID)
				state := c.Idle()
				if said := c.Said(providers.RoleUser); !slices.Equal(said, messages) || r.Read("ran") != "once\n" || state.Stalled {
					t.Errorf("the user said %q, the command wrote %q, and the state is %+v", said, r.Read("ran"), state)
				}
				if name == "goal" && (state.Goal.Status != event.GoalComplete || state.Goal.Round != 2) {
					t.Errorf("the goal is %+v", state.Goal)
				}
			})
		})
	}
}

func TestWorkWhoseCommandWasCutWaitsForAPerson(t *testing.T) {
	acrossRestarts(t, func(t *testing.T, end func(*rig.Server)) {
		r := newRig(t, bash("echo once >> ran; echo stuck; sleep 600"), scripted.Call("update_goal", `{"status":"complete","reason":"Shipped."}`))
		r.Configure("[permissions]\nask = [\"Bash\"]")
		s := r.Serve()
		c := s.Create(rig.Settings{})
		live := c.Events(0)
		c.Send("/goal Ship.")
		c.Answer(c.Pending(), event.Once, "")
		live.Until(func(e event.Event) bool {
			output, _ := e.Payload.(event.Progress)
			return strings.Contains(output.Text, "stuck")
		})
		c.Send("Queued.")
		end(s)
		s = r.Serve()
		c = s.Session(c.ID)
		if state := c.State(); state.Status != "idle" || !state.Stalled || len(state.Pending) > 0 || len(state.Queue) != 1 {
			t.Fatalf("the state is %+v", state)
		}
		s.Must("POST", "/ui/s/"+c.ID+"/carry-on", nil)
		if state := c.Idle(); state.Stalled || state.Goal.Status != event.GoalComplete || r.Read("ran") != "once\n" {
			t.Errorf("the command wrote %q, and the state is %+v", r.Read("ran"), state)
		}
		says(t, strings.ToLower(r.Model.Last().Text()), "interrupted", "queued.")
	})
}

func TestATurnThatKeepsEndingItsServerIsGivenUp(t *testing.T) {
	replies := []scripted.Reply{holding(), holding(), holding(), holding()}
	r := newRig(t, replies...)
	s := r.Serve()
	c := s.Create(rig.Settings{})
	c.Send("/goal Ship.")
	for _, reply := range replies {
		rig.Await(t, reply.Hold.Reached(), "the reply")
		s.Kill()
		s = r.Serve()
	}
	c = s.Session(c.ID)
	if state := c.State(); state.Status != "idle" || !state.Stalled {
		t.Errorf("the state is %+v", state)
	}
	if c.Post("cancel"); c.State().Stalled {
		t.Error("it cannot be put away")
	}
}

func TestAServerLeavesATerminalsGoalAlone(t *testing.T) {
	reply := holding()
	r := newRig(t, reply)
	p := r.Start(r.Command("run", "/goal Ship."))
	rig.Await(t, reply.Hold.Reached(), "the reply")
	p.Kill()
	if c, end := lastTurn(t, r); end.Outcome != event.Interrupted || c.State().Stalled || len(r.Model.Requests()) != 1 {
		t.Errorf("the turn was %s, and the state is %+v", end.Outcome, c.State())
	}
}
