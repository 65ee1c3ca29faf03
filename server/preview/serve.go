package preview

import (
	"context"
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"

	"reasonix/agent/i18n"
	"reasonix/providers/phrase"
	"reasonix/web/assets"
	"reasonix/web/panel"
	"reasonix/web/ui"
)

// The only paths at an app's origin that are not the app's.
const (
	enterPath     = "/.reasonix/enter"
	inspectorPath = "/.reasonix/inspector.js"
	handoverPath  = "/.reasonix/handover.js"
	leftPath      = "/.reasonix/left"
)

// ourCookies starts the name of every cookie of Reasonix's, the login's included.
const ourCookies = "reasonix_"

// cookieNames has the port in each, because browsers share cookies between ports. A browser
// keeps the first unless the app is framed by another site, as on localhost it is.
func cookieNames(r *http.Request) (plain, partitioned string) {
	plain = ourCookies + "preview" + (&url.URL{Host: r.Host}).Port()
	return plain, plain + "_framed"
}

func originOf(r *http.Request) string { return r.URL.Scheme + "://" + strings.ToLower(r.Host) }

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case enterPath:
		s.enter(w, r)
	case handoverPath:
		assets.Serve(w, r, "/js/preview/handover.js")
	case leftPath:
		explain(w, r, http.StatusGone, phrase.New("Another app has this port now"), phrase.New("Open this one again from the Preview tab in Reasonix."))
	default:
		s.serveApp(w, r)
	}
}

func (s *Server) serveApp(w http.ResponseWriter, r *http.Request) {
	p, framed := s.passOf(r)
	if p == nil {
		turnAway(w, r)
		return
	}
	ctx, done, err := s.Gate.AdmitAs(r, p.login)
	if err != nil {
		turnAway(w, r)
		return
	}
	defer done()
	ctx, end := context.WithCancel(ctx)
	defer end()
	defer context.AfterFunc(p.valid, end)()
	switch {
	case r.URL.Path == inspectorPath:
		assets.Serve(w, r, "/js/preview/inspector.js")
	case p.lent != 0 && r.Header.Get("Service-Worker") != "":
		// It would stay, and answer for the next app on this port.
		http.Error(w, "a preview on a port cannot have a service worker; set [serve] preview_domain", http.StatusForbidden)
	default:
		// The page's policy and other headers are not the app's.
		clear(w.Header())
		s.forward(w, r.WithContext(ctx), visit{p.grant, framed})
	}
}

// passOf also reports whether the browser treats the app as a third party.
func (s *Server) passOf(r *http.Request) (p *pass, framed bool) {
	plain, partitioned := cookieNames(r)
	for _, name := range []string{plain, partitioned} {
		for _, cookie := range r.CookiesNamed(name) {
			if p := s.passes.find(cookie.Value, originOf(r)); p != nil {
				return p, name == partitioned
			}
		}
	}
	return nil, false
}

func (s *Server) enter(w http.ResponseWriter, r *http.Request) {
	t, ok := s.passes.redeem(r.URL.Query().Get("ticket"), originOf(r))
	if !ok {
		turnAway(w, r)
		return
	} else if needsHandover(r, t) {
		s.handOver(w, t)
		return
	}
	plain, partitioned := cookieNames(r)
	cookie := http.Cookie{Name: plain, Value: t.pass.secret, Path: "/", HttpOnly: true, Secure: r.URL.Scheme == "https", SameSite: http.SameSiteLaxMode}
	http.SetCookie(w, &cookie)
	cookie.Name = partitioned
	http.SetCookie(w, partition(&cookie))
	if t.handedOver {
		http.SetCookie(w, tenantCookie(r, t.pass.app))
	}
	http.Redirect(w, r, t.pass.origin+t.path, http.StatusSeeOther)
}

// partition makes a cookie one that a browser keeps in a frame of another site, for that site alone.
func partition(cookie *http.Cookie) *http.Cookie {
	cookie.SameSite, cookie.Secure, cookie.Partitioned = http.SameSiteNoneMode, true, true
	return cookie
}

func turnAway(w http.ResponseWriter, r *http.Request) {
	// Otherwise the server would wait for a stranger's body.
	w.Header().Set("Connection", "close")
	explain(w, r, http.StatusUnauthorized, phrase.New("This preview needs a login"),
		phrase.New("Open it from the Preview tab in Reasonix. If you are there now, your browser refuses cookies in frames: open it in a new tab."))
}

// explain answers with a page that needs nothing else from this origin.
func explain(w http.ResponseWriter, r *http.Request, status int, title, remedy phrase.Phrase) {
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'nonce-"+nonce+"'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	ctx := ui.WithViewer(r.Context(), ui.Viewer{Language: i18n.Match(r.Header.Get("Accept-Language"))})
	panel.PreviewProblem(nonce, title, remedy).Render(ctx, w)
}
