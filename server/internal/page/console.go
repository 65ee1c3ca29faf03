package page

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/console"
	"reasonix/agent/refusal"
	"reasonix/tools/terminal"
	"reasonix/web"
	"reasonix/web/panel"
)

func getTerminals(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return showTerminal(w, r, c, r.FormValue("terminal"))
}

// showTerminal shows the latest in place of one that has gone, unless a restart took that from
// under the reader's eyes.
func showTerminal(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, id string) error {
	view := panel.Terminals{Place: placeOf(r, c), All: c.Console.Terminals(), Refusal: c.Console.Admit()}
	view.Query.Del("terminal")
	if view.Refresh && console.BeforeRestart(id) {
		view.Lost = id
		view.Query.Set("terminal", id)
	} else if i := slices.IndexFunc(view.All, func(t *console.Terminal) bool { return t.ID == id }); len(view.All) > 0 {
		view.Shown = view.All[(i+len(view.All))%len(view.All)]
		view.Query.Set("terminal", view.Shown.ID)
	}
	return render(w, r, view.View())
}

func postTerminal(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	t, err := c.Console.OpenTerminal(terminal.Size{})
	if err != nil {
		return err
	}
	return showTerminal(w, r, c, t.ID)
}

func openTerminal(_ *http.Request, c *conversation.Conversation) error {
	_, err := c.Console.OpenTerminal(terminal.Size{})
	return err
}

func closeTerminal(r *http.Request, c *conversation.Conversation) error {
	return c.Console.CloseTerminal(chi.URLParam(r, "terminal"))
}

// getTerminalFrame has a policy of its own, because xterm.js writes styles that take no nonce.
func getTerminalFrame(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; "+
		"base-uri 'none'; form-action 'none'; frame-ancestors 'self'")
	return render(w, r, panel.TerminalFrame(c.ID(), chi.URLParam(r, "terminal")))
}

// runCommand is where the composer posts what starts with "!". What comes by the route of
// messages is a message, whatever it starts with.
func runCommand(r *http.Request, c *conversation.Conversation) error {
	if err := readForm(r); err != nil {
		return err
	} else if r.MultipartForm != nil && len(r.MultipartForm.File["file"]) > 0 {
		return refusal.Invalid.Errorf("a command takes no attachments; remove them, or put a space before the ! to send a message")
	}
	_, err := c.Console.Run(strings.TrimSpace(strings.TrimPrefix(typed(r), "!")))
	return err
}

func postCommand(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return renderOr(w, r, web.Receipt(conversation.Receipt{}), runCommand(r, c))
}

// startWith starts a conversation for a command or a terminal to run in, and goes there.
func (p *Page) startWith(begin func(*http.Request, *conversation.Conversation) error, query string) http.HandlerFunc {
	return p.handle(func(w http.ResponseWriter, r *http.Request) error {
		c, err := p.createChosen(r)
		if err != nil {
			return err
		}
		err = begin(r, c)
		if c.Release(); err != nil {
			return errors.Join(err, p.Host.Delete(r.Context(), c.ID()))
		}
		return redirect(w, r, "/s/"+c.ID()+query)
	})
}

func stopCommand(r *http.Request, c *conversation.Conversation) error {
	return c.Console.Stop(chi.URLParam(r, "command"))
}
