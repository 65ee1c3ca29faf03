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

	// sending guards the rest, and keeps the updates in order.
	sending sync.Mutex
	events  *store.Subscription
	seq     int
	state   conversation.State
	ended   event.TurnEnd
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
		running: map[*transcript.Call]bool{}, asking: map[cardKey]context.CancelFunc{},
	}
	s.ctx, s.end = context.WithCancel(a.ctx)
	s.sending.Lock()
	defer s.sending.Unlock()
	a.replace(s.id, s)
	events := c.Events()
	if s.seq = len(events); replay {
		s.replay(event.Shown(events))
	}
	s.events = c.Subscribe(s.seq)
	go s.follow()
	// An editor learns of the session from the answer, after which ctx ends.
	context.AfterFunc(ctx, s.announceCommands)
	return s
}

func (s *session) follow() {
	defer s.conversation.Release()
	defer s.events.Close()
	for {
		select {
		case <-s.events.Ready():
			s.flush()
		case <-s.ctx.Done():
			return
		}
	}
}

// flush sends the editor all that has happened, and returns the latest end of a turn.
func (s *session) flush() event.TurnEnd {
	s.sending.Lock()
	defer s.sending.Unlock()
	for s.ctx.Err() == nil {
		batch, err := s.events.Take()
		if err != nil {
			s.end()
			break
		}
		for _, e := range batch {
			s.seq = max(s.seq, e.Seq)
			s.take(e)
		}
		// A card or a running call is only news once the call itself has been sent.
		if state := s.conversation.State(); state.Seq <= s.seq {
			s.observe(state)
			return s.ended
		}
	}
	return event.TurnEnd{Outcome: event.Interrupted}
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
