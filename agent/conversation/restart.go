package conversation

import (
	"errors"
	"os"
	"path/filepath"

	"reasonix/agent/conversation/journal"
	"reasonix/agent/conversation/turn"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/tools/disk"
)

// Working is a folder with a mark for each conversation that a server is at work in.
// The next server so finds them without reading every log, and leaves a terminal's turns alone.
type Working string

func (w Working) of(id string) disk.Mark { return disk.Mark(filepath.Join(string(w), id)) }

// ResumeAll opens the conversations that an earlier server was at work in, which sets them going.
func (s *Shared) ResumeAll() {
	marks, _ := os.ReadDir(string(s.Working))
	for _, mark := range marks {
		switch c, err := s.Host.Get(mark.Name()); {
		case err == nil:
			c.Release()
		case errors.Is(err, refusal.NotFound):
			s.Working.of(mark.Name()).Clear()
		case !errors.Is(err, refusal.Conflict): // Another server has it, or this one is stopping.
			s.Logger.Warn("a conversation was not taken up", "conversation", mark.Name(), "error", err)
		}
	}
}

// takeUp deals with whatever the last process left unfinished.
func (c *Conversation) takeUp() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if marked, err := c.Working.of(c.ID()).IsSet(); !marked {
		if err != nil {
			c.Logger.Warn("a conversation was not taken up", "conversation", c.ID(), "error", err)
		}
		c.presence.setRunning(false, c.parts.Recover(""))
		return
	}
	if at, ok := c.parts.Resumable(); ok && c.Resumes {
		c.begin(turn.New(c.Life, c.Log.View().Open, c.parts, nil, at.Messages), at.Resume)
		return
	}
	problem := c.parts.Recover(event.CodeStalled)
	// The crash may have come between the end of one turn and the start of the next.
	if end, _ := journal.LastTurn(c.Events()); problem == nil && end.Outcome == event.Done && c.Resumes {
		problem = c.startAnswering(nil, false)
	}
	if c.active == nil {
		c.Working.of(c.ID()).Clear()
		c.presence.setRunning(false, problem)
		if meta := c.Log.Meta(); meta.Stalled || meta.Asking {
			c.report(NeedsPerson)
		}
	}
}

// CarryOn takes up work that a restart broke off and left to a person.
func (c *Conversation) CarryOn() error {
	return c.WhileIdle(func() ([]event.User, error) {
		if !c.Log.Meta().Stalled {
			return nil, refusal.Conflict.Errorf("nothing waits to be carried on")
		}
		return []event.User{event.CarryOn("A restart broke that turn off. Check what the last call did, and carry on from there.")}, nil
	})
}
