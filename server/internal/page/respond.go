package page

import (
	"bytes"
	"compress/gzip"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"reasonix/agent/conversation"
	"reasonix/agent/kept"
	"reasonix/providers/phrase"
	"reasonix/server/internal/reply"
	"reasonix/web"
	"reasonix/web/ui"
)

// handler leaves its failure for handle to answer.
type handler func(http.ResponseWriter, *http.Request) error

// handle shows a failure as a screen when the browser navigated here. A script
// gets JSON, which the page shows in the form that was sent, or as a toast.
func (p *Page) handle(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := h(w, r)
		if refused, ok := errors.AsType[*kept.UnkeptError](err); ok {
			err = confirmLoss(w, r, refused)
		} else if conflict, ok := errors.AsType[choice](err); ok {
			err = render(w, r, web.Conflict(here(r), r.Form, conflict.Paths))
		}
		if err == nil || fromScript(r) && refuseField(w, r, err) {
			return
		}
		problem := *reply.ProblemOf(err)
		status := problem.Status
		cause := ui.Say(r.Context(), problem.Cause)
		if status >= http.StatusInternalServerError {
			p.Logger.Error("page request failed", "path", r.URL.Path, "error", err)
		}
		if fromScript(r) || !strings.Contains(r.Header.Get("Accept"), "text/html") {
			problem.Cause = phrase.Verbatim(cause)
			reply.Error(w, &problem)
			return
		}
		title := ui.T(r.Context(), "This cannot be shown")
		if status == http.StatusNotFound {
			title = ui.T(r.Context(), "Nothing is here")
		}
		renderStatus(w, r, status, web.Problem(title, cause))
	}
}

// show serves a view that takes no data.
func (p *Page) show(view func() templ.Component) http.HandlerFunc {
	return p.handle(func(w http.ResponseWriter, r *http.Request) error { return render(w, r, view()) })
}

// conversationHandler acts on the conversation that the route's {id} names.
type conversationHandler func(http.ResponseWriter, *http.Request, *conversation.Conversation) error

// inConversation is handle for a route with an {id}.
func (p *Page) inConversation(h conversationHandler) http.HandlerFunc {
	return p.handle(func(w http.ResponseWriter, r *http.Request) error {
		c, err := p.Host.Get(chi.URLParam(r, "id"))
		if err != nil {
			return err
		}
		defer c.Release()
		return h(w, r, c)
	})
}

// act is inConversation for a change whose effect will arrive over the socket.
func (p *Page) act(change func(*http.Request, *conversation.Conversation) error) http.HandlerFunc {
	return p.inConversation(func(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
		return reply.Done(w, change(r, c))
	})
}

// number reads a number that the page itself wrote; anything else counts as zero.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

// typed returns a form's text with the line ends that were typed, which a browser
// turns into CRLF.
func typed(r *http.Request) string { return strings.ReplaceAll(r.FormValue("text"), "\r\n", "\n") }

// here is the request's own address, to which a dialog's form posts.
func here(r *http.Request) string { return ui.URL(r.Context(), r.URL.EscapedPath()) }

func fromScript(r *http.Request) bool { return r.Header.Get("HX-Request") != "" }

// render answers with views, one after the other.
func render(w http.ResponseWriter, r *http.Request, views ...templ.Component) error {
	return renderStatus(w, r, http.StatusOK, views...)
}

// renderOr is render unless there is an error, which it returns.
func renderOr(w http.ResponseWriter, r *http.Request, view templ.Component, err error) error {
	if err != nil {
		return err
	}
	return render(w, r, view)
}

// worthCompressing is the size from which HTML no longer fits the first packets.
const worthCompressing = 8 << 10

// renderStatus writes nothing if a view fails. Of the statuses that report a
// failure, the page shows the views only for 422.
func renderStatus(w http.ResponseWriter, r *http.Request, status int, views ...templ.Component) error {
	var html bytes.Buffer
	if err := templ.Join(views...).Render(r.Context(), &html); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if html.Len() < worthCompressing || !strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.WriteHeader(status)
		w.Write(html.Bytes())
		return nil
	}
	w.Header().Set("Content-Encoding", "gzip")
	w.WriteHeader(status)
	packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // fails only on a bad level
	packed.Write(html.Bytes())
	packed.Close()
	return nil
}

// redirect sends the browser to a path of the page, given without the prefix.
func redirect(w http.ResponseWriter, r *http.Request, path string) error {
	address := ui.URL(r.Context(), path)
	if fromScript(r) {
		w.Header().Set("HX-Redirect", address)
		return done(w)
	}
	http.Redirect(w, r, address, http.StatusSeeOther)
	return nil
}

// done answers a request whose effect will arrive over the socket.
func done(w http.ResponseWriter) error {
	w.WriteHeader(http.StatusNoContent)
	return nil
}
