package page

import (
	"context"
	"net/http"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/attach"
	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/slash"
	"reasonix/server/internal/reply"
	"reasonix/web"
	"reasonix/web/transcript"
)

// anywhere is a conversation on this server or on an attached one.
type anywhere interface {
	state() conversation.State
	transcript() *transcript.Transcript
	driver(context.Context) (attach.Driver, error)
}

// inEither is inConversation for a route that may also name a {server}.
func (p *Page) inEither(h func(http.ResponseWriter, *http.Request, anywhere) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if chi.URLParam(r, "server") != "" {
			p.inMirror(func(w http.ResponseWriter, r *http.Request, m mirrored) error { return h(w, r, m) })(w, r)
		} else {
			p.inConversation(func(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
				return h(w, r, local{c, r.Context()})
			})(w, r)
		}
	}
}

// drive is act for such a route.
func (p *Page) drive(change func(*http.Request, attach.Driver) error) http.HandlerFunc {
	return p.inEither(func(w http.ResponseWriter, r *http.Request, c anywhere) error {
		d, err := c.driver(r.Context())
		if err != nil {
			return err
		}
		return reply.Done(w, change(r, d))
	})
}

// local is a conversation on this server, and for one request its own driver.
type local struct {
	*conversation.Conversation
	ctx context.Context
}

func (l local) state() conversation.State { return l.State() }

func (l local) transcript() *transcript.Transcript {
	// A subscription also has the reply being written, and fails only once the log is closed.
	subscription := l.Subscribe(0)
	defer subscription.Close()
	events, _ := subscription.Take()
	return transcript.Fold(l.ID(), l.Log.Header.Parent != "", events)
}

func (l local) driver(context.Context) (attach.Driver, error) { return l, nil }

func (l local) Revoke(grant string) error { return l.Gate.Revoke(grant) }

func (l local) EditQueued(id, text string) error { return l.Conversation.EditQueued(l.ctx, id, text) }

func (l local) Cancel() error {
	l.Conversation.Cancel()
	return nil
}

// Send takes a message that a hook blocks for an error, so that the draft stays.
func (l local) Send(text string, files []attach.File) (receipt conversation.Receipt, err error) {
	input := conversation.Input{Text: text, Attachments: make([]event.Attachment, len(files))}
	for i, file := range files {
		if input.Attachments[i], err = l.Log.Attach(file.Name, file.Content); err != nil {
			return receipt, err
		}
	}
	if receipt, err = slash.Send(l.ctx, l.Conversation, input); err == nil && receipt.Blocked {
		err = refusal.Invalid.Mark(receipt.Phrase.Err())
	}
	return receipt, err
}

func stop(_ *http.Request, d attach.Driver) error { return d.Cancel() }

func revoke(r *http.Request, d attach.Driver) error { return d.Revoke(chi.URLParam(r, "grant")) }

func pick(r *http.Request, d attach.Driver) error {
	return d.Configure(conversation.Change{Preset: given(r, "preset"), Mode: given(r, "mode"), Model: given(r, "model"), Effort: given(r, "effort")})
}

func getQueued(w http.ResponseWriter, r *http.Request, c anywhere) error {
	for _, queued := range c.state().Queue {
		if queued.ID == chi.URLParam(r, "message") {
			return render(w, r, web.EditQueued(here(r), queued.Text))
		}
	}
	return refusal.Invalid.Errorf("That message has already been sent.")
}

func sendQueued(_ *http.Request, d attach.Driver) error { return d.SendQueued() }

func editQueued(r *http.Request, d attach.Driver) error {
	return d.EditQueued(chi.URLParam(r, "message"), typed(r))
}

func withdraw(r *http.Request, d attach.Driver) error { return d.Withdraw(chi.URLParam(r, "message")) }
