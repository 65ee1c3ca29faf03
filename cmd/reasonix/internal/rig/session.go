package rig

import (
	"reasonix/agent/log/event"
	"reasonix/providers"
)

// Settings are what a new conversation may choose, and what Configure changes.
type Settings struct {
	Workspace string     `json:"workspace,omitempty"`
	Preset    string     `json:"preset,omitempty"`
	Mode      event.Mode `json:"mode,omitempty"`
	Model     string     `json:"model,omitempty"`
	Effort    string     `json:"effort,omitempty"`
	Worktree  bool       `json:"worktree,omitempty"`
}

// State is a conversation as the API shows it.
type State struct {
	event.Settings
	event.Label
	ID, Status, Workspace string
	Revision, Seq         int
	Stalled               bool
	Pending               []event.Card
	Queue                 []struct{ ID, Text string }
	Grants                []struct{ ID string }
	Goal                  *event.Goal
	Totals                event.Totals
}

// Message is one entry of a conversation's messages.
type Message struct {
	Seq         int
	Role        providers.Role
	Content     string
	Citations   []event.Citation
	Attachments []event.Attachment
}

// Session is one conversation on a server.
type Session struct {
	ID string
	// Path is its route in the API, for Client.Do.
	Path string

	c *Client
}

// Create starts a conversation.
func (c *Client) Create(settings Settings) *Session {
	c.t.Helper()
	return c.Session(JSON[State](c, "POST", "/api/v1/sessions", settings).ID)
}

// Session names a conversation that exists, as after a restart.
func (c *Client) Session(id string) *Session {
	return &Session{ID: id, Path: "/api/v1/sessions/" + id, c: c}
}

// State returns the conversation's state now.
func (s *Session) State() State {
	s.c.t.Helper()
	return JSON[State](s.c, "GET", s.Path, nil)
}

// Configure changes the settings that are set.
func (s *Session) Configure(settings Settings) State {
	s.c.t.Helper()
	return JSON[State](s.c, "PATCH", s.Path, settings)
}

// Send posts a message or a slash command, and returns the command's output.
func (s *Session) Send(text string) string {
	s.c.t.Helper()
	return JSON[struct{ Text string }](s.c, "POST", s.Path+"/messages", map[string]string{"text": text}).Text
}

// Turn sends a message and waits until the conversation is idle.
func (s *Session) Turn(text string) State {
	s.c.t.Helper()
	s.Send(text)
	return s.Idle()
}

// Post calls an action such as "cancel" or "undo", which must succeed.
func (s *Session) Post(action string) Response {
	s.c.t.Helper()
	return s.c.Must("POST", s.Path+"/"+action, nil)
}

// Fork copies the conversation.
func (s *Session) Fork() *Session {
	s.c.t.Helper()
	return s.c.Session(JSON[State](s.c, "POST", s.Path+"/fork", nil).ID)
}

// Answer replies to a card at the card's revision, and returns the HTTP status.
func (s *Session) Answer(card event.Card, decision event.Decision, text string) int {
	s.c.t.Helper()
	answer := event.Answer{Decision: decision, Revision: card.Revision, Text: text}
	return s.c.Do("POST", s.Path+"/approvals/"+card.ID, answer).StatusCode
}

// Messages returns the conversation so far.
func (s *Session) Messages() []Message {
	s.c.t.Helper()
	return JSON[struct{ Messages []Message }](s.c, "GET", s.Path+"/messages", nil).Messages
}

// Said returns the text of the messages of one role.
func (s *Session) Said(role providers.Role) (texts []string) {
	s.c.t.Helper()
	for _, m := range s.Messages() {
		if m.Role == role {
			texts = append(texts, m.Content)
		}
	}
	return texts
}

// Until waits for a state, looking again after each event that may bring it.
func (s *Session) Until(reached func(State) bool) State {
	s.c.t.Helper()
	live := s.Events(s.State().Seq)
	defer live.Close()
	for {
		if state := s.State(); reached(state) {
			return state
		}
		live.Until(func(e event.Event) bool { return e.Seq > 0 || event.Is[event.Changed](e) })
	}
}

// Idle waits until no turn is running.
func (s *Session) Idle() State {
	s.c.t.Helper()
	return s.Until(func(state State) bool { return state.Status == "idle" })
}

// Pending waits for a card.
func (s *Session) Pending() event.Card {
	s.c.t.Helper()
	state := s.Until(func(state State) bool { return len(state.Pending) > 0 || state.Status == "idle" })
	if len(state.Pending) == 0 {
		s.c.t.Fatalf("the turn ended without a card: %+v", s.Messages())
	}
	return state.Pending[0]
}
