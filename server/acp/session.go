package acp

import (
	"context"
	"slices"
	"sync"

	protocol "github.com/coder/acp-go-sdk"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/log/transcript"
	"reasonix/agent/slash"
)

// session shows one conversation to the editor.
type session struct {
	agent        *agent
	id           protocol.SessionId
	conversation *conversation.Conversation
	ctx          context.Context
	end          context.CancelFunc

	// prompting is held for the length of a prompt.
	prompting sync.Mutex
	// flushes takes channels, each of which gets the latest end of a turn once all
	// that was stored by then has been sent.
	flushes chan chan event.TurnEnd

	// The rest belongs to the goroutine that follows the conversation.
	seq   int
	state conversation.State
	ended event.TurnEnd
	// said and thought are what has been sent of the reply being written.
	said, thought string
	transcript    transcript.Transcript
	// running has the calls that the editor knows to have started.
	running map[*transcript.Call]bool
	// asking withdraws the request that is out for each card.
	asking map[cardKey]context.CancelFunc
}

// adopt makes a session of a conversation, for the request that ctx belongs to.
func (a *agent) adopt(ctx context.Context, c *conversation.Conversation, replay bool) *session {
	s := &session{
		agent: a, id: protocol.SessionId(c.ID()), conversation: c, state: c.State(),
		flushes: make(chan chan event.TurnEnd), running: map[*transcript.Call]bool{}, asking: map[cardKey]context.CancelFunc{},
	}
	s.ctx, s.end = context.WithCancel(a.ctx)
	a.replace(s.id, s)
	events := c.Events()
	if s.seq = len(events); replay {
		s.replay(event.Visible(events))
	}
	go s.follow()
	// An editor learns of the session from the answer, after which ctx ends.
	context.AfterFunc(ctx, s.announceCommands)
	return s
}

func (s *session) follow() {
	defer s.conversation.Release()
	defer s.end()
	batches := make(chan []event.Event)
	go s.read(s.conversation.Subscribe(s.seq), batches)
	var waiting []chan event.TurnEnd
	for {
		select {
		case flush := <-s.flushes:
			waiting = append(waiting, flush)
		case batch, ok := <-batches:
			if !ok {
				return
			}
			for _, e := range batch {
				s.seq = max(s.seq, e.Seq)
				s.take(e)
			}
		}
		// A card or a running call is only news once the call itself has been sent.
		if state := s.conversation.State(); state.Seq <= s.seq {
			s.observe(state)
			for _, flush := range waiting {
				flush <- s.ended
			}
			waiting = nil
		}
	}
}

func (s *session) read(events *store.Subscription, batches chan<- []event.Event) {
	defer events.Close()
	defer close(batches)
	for {
		batch, err := events.Next(s.ctx)
		if err != nil {
			return
		}
		batches <- batch
	}
}

// flush waits until the editor has been sent all that has happened, and returns the
// latest end of a turn.
func (s *session) flush() event.TurnEnd {
	flushed := make(chan event.TurnEnd, 1)
	select {
	case s.flushes <- flushed:
	case <-s.ctx.Done():
	}
	select {
	case end := <-flushed:
		return end
	case <-s.ctx.Done():
		return event.TurnEnd{Outcome: event.Interrupted}
	}
}

func (s *session) send(update protocol.SessionUpdate) {
	// This fails only once the editor is gone, which ends the session anyway.
	_ = s.agent.editor.SessionUpdate(s.ctx, protocol.SessionNotification{SessionId: s.id, Update: update})
}

// elsewhere are the commands that move to another conversation, which only the
// editor can do for a session.
var elsewhere = []string{"new", "fork", "sessions"}

func (s *session) announceCommands() {
	var commands []protocol.AvailableCommand
	for _, c := range slash.Commands(s.agent.host.Workspace(s.conversation.State().Workspace)) {
		command := protocol.AvailableCommand{Name: c.Name, Description: c.Description}
		if c.Usage != "" {
			command.Input = &protocol.AvailableCommandInput{Unstructured: &protocol.UnstructuredCommandInput{Hint: c.Usage}}
		}
		if !slices.Contains(elsewhere, c.Name) {
			commands = append(commands, command)
		}
	}
	s.send(protocol.SessionUpdate{AvailableCommandsUpdate: &protocol.SessionAvailableCommandsUpdate{AvailableCommands: commands}})
}
