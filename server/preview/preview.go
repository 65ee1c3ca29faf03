// Package preview shows a person the app that a conversation serves on a port.
//
// The app is code that the agent wrote, so it never shares an origin with the page. Each has
// one of its own, where it is served at the root and no route of ours exists. The way in is a
// link on the page's origin, which needs the login and trades it for a ticket; the app's origin
// trades that for a pass, which opens this app alone and ends with the login.
package preview

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"reasonix/agent/host"
	"reasonix/agent/refusal"
	"reasonix/server/auth"
	"reasonix/server/internal/front"
)

// Options configure a Server.
type Options struct {
	Host *host.Host
	Gate *auth.Gate
	// Domain has a subdomain for each preview, at the page's own scheme and port.
	Domain string
	// Ports are those of the page's own host at which previews are served, if there is no Domain.
	Ports  []int
	Logger *slog.Logger
}

// Server serves the previews of all conversations.
type Server struct {
	Options
	passes    passes
	transport *http.Transport
}

// New returns a server that has let nobody in.
func New(o Options) *Server {
	s := &Server{Options: o, passes: passes{tickets: map[string]ticket{}, issued: map[string]*pass{}}}
	s.transport = newTransport(s.dial)
	return s
}

// app is what listens on a port for a conversation.
type app struct {
	conversation string
	port         uint16
}

// Route is the pattern of Link, for Open.
const Route = "/ui/s/{id}/previews/{port}"

// Link is the path that opens a preview. Its query may give the app's own path.
func Link(ctx context.Context, conversation string, port uint16) string {
	return fmt.Sprintf("%s/ui/s/%s/previews/%d", front.Prefix(ctx), conversation, port)
}

type placeKey struct{}

// Available reports whether previews have anywhere to be, for the browser that sent a request.
func Available(ctx context.Context) bool { return placeFrom(ctx).sources() != "" }

func placeFrom(ctx context.Context) place {
	p, _ := ctx.Value(placeKey{}).(place)
	return p
}

// Divert answers the requests for previews' origins, and lets the page frame those. It runs
// after front.Harden and front.Resolve, and before anything of the page's.
func (s *Server) Divert(page http.Handler) http.Handler {
	apps := front.SameOrigin(front.Unembedded(http.HandlerFunc(s.serve)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Where a proxy leaves X-Forwarded-Host to the client, an app's script could name the
		// page's host in it, and on a second port its request has the login's cookie.
		if s.isPreview(r.Host) || s.isPreview(front.DirectHost(r.Context())) {
			apps.ServeHTTP(w, r)
			return
		}
		p := s.placeFor(r)
		const policy = "Content-Security-Policy"
		w.Header().Set(policy, w.Header().Get(policy)+"; frame-src 'self'"+p.sources())
		page.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), placeKey{}, p)))
	})
}

// Open answers a Link, which has passed the login.
func (s *Server) Open(w http.ResponseWriter, r *http.Request) error {
	port, err := strconv.ParseUint(r.PathValue("port"), 10, 16)
	if err != nil || port == 0 {
		return refusal.Invalid.Errorf("%q is not a port; use a number from 1 to 65535", r.PathValue("port"))
	}
	c, err := s.Host.Get(r.PathValue("id"))
	if err != nil {
		return err
	}
	defer c.Release()
	// That tab says what to add. It also cannot be framed, so an app cannot have another
	// brought to its own port unseen.
	if !Available(r.Context()) || front.FromElsewhere(r) {
		http.Redirect(w, r, fmt.Sprintf("%s/s/%s?tab=preview&port=%d", front.Prefix(r.Context()), c.ID(), port), http.StatusSeeOther)
		return nil
	}
	ticket := s.passes.invite(placeFrom(r.Context()), app{c.ID(), uint16(port)}, auth.LoginOf(r.Context()), pathWithin(r.FormValue("path")))
	http.Redirect(w, r, ticket, http.StatusSeeOther)
	return nil
}

// pathWithin makes a path, with its query and fragment, of what a person typed.
func pathWithin(typed string) string {
	u, err := url.Parse(strings.TrimSpace(typed))
	if err != nil {
		return "/"
	}
	rest := url.URL{RawQuery: u.RawQuery, Fragment: u.Fragment, RawFragment: u.RawFragment}
	return "/" + strings.TrimLeft(u.EscapedPath(), "/") + rest.String()
}
