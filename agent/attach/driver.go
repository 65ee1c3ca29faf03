package attach

import (
	"context"
	"io"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
)

// dialect is one way of talking to a server. Its ids are the server's own.
type dialect interface {
	list(ctx context.Context) ([]catalog.Summary, error)
	create(ctx context.Context) (id string, err error)
	// follow feeds a mirror until the connection fails or the context ends.
	follow(ctx context.Context, id string, m *Mirror) error
	driver(ctx context.Context, id string) (Driver, error)
}

// File is an attachment to send.
type File struct {
	Name    string
	Content io.Reader
}

// Driver acts on one conversation, as the methods of conversation.Conversation do. It takes
// ids as a Mirror shows them, and is good for the request whose context made it.
type Driver interface {
	Send(text string, files []File) (conversation.Receipt, error)
	Cancel() error
	Answer(card string, answer event.Answer) error
	Configure(change conversation.Change) error
	Revoke(grant string) error
	SendQueued() error
	EditQueued(message, text string) error
	Withdraw(message string) error
}

// driving asks afresh what the server advertises, since it may have been replaced.
func (s *Server) driving(ctx context.Context) (dialect, error) {
	g, err := s.greet(ctx, 0)
	if err != nil {
		return nil, err
	}
	if !g.drivable() {
		return nil, ErrHistoryOnly
	}
	return g.dialect(), nil
}

// Drive is the only way to act on a conversation, which the last segment of its id
// names. It fails with ErrHistoryOnly for a server without permission presets.
func (s *Server) Drive(ctx context.Context, segment string) (Driver, error) {
	d, err := s.driving(ctx)
	if err != nil {
		return nil, err
	}
	return d.driver(ctx, unalias(segment))
}

// Create starts a conversation, and returns its id.
func (s *Server) Create(ctx context.Context) (string, error) {
	d, err := s.driving(ctx)
	if err != nil {
		return "", err
	}
	id, err := d.create(ctx)
	return s.ref(id), err
}

// Switch makes a conversation the one that an older server has open. That runs
// nothing, so it is allowed for history too.
func (s *Server) Switch(ctx context.Context, segment string) error {
	g, err := s.greet(ctx, 0)
	if err != nil || g.native {
		return err
	}
	return older{g}.resume(ctx, unalias(segment))
}

// Link is the address of a conversation on the server's own page. A basic
// server's page has only one address.
func (s *Server) Link(segment string, basic bool) string {
	if basic {
		return s.address("/").String()
	}
	return s.address("/s/" + escape(unalias(segment))).String()
}
