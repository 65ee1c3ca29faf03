package preview

import (
	"fmt"
	"html"
	"net/http"
	"slices"
)

// A port's origin passes from app to app, and whatever runs there shares its cookies and
// storage. So a browser gets the next app's pass only after a page of ours has sent the tabs of
// the last app away, and has cleared what that stored.

// tenantDays is the longest that browsers keep a cookie.
const tenantDays = 400

// tenantCookie names the app that a browser last had at an origin. Unlike the passes, it outlasts a restart.
func tenantCookie(r *http.Request, a app) *http.Cookie {
	name, _ := cookieNames(r)
	return &http.Cookie{Name: name + "_app", Value: a.label(), Path: enterPath, MaxAge: tenantDays * 24 * 60 * 60, HttpOnly: true, Secure: r.URL.Scheme == "https", SameSite: http.SameSiteLaxMode}
}

// needsHandover reports whether a browser may hold something of another app's at this origin.
func needsHandover(r *http.Request, t ticket) bool {
	if t.pass.lent == 0 || t.handedOver || !wantsDocument(r) {
		return false
	}
	own := tenantCookie(r, t.pass.app)
	held := r.CookiesNamed(own.Name)
	return len(held) == 0 || slices.ContainsFunc(held, func(c *http.Cookie) bool { return c.Value != own.Value })
}

// handOver answers with that page, which comes back with a new ticket.
func (s *Server) handOver(w http.ResponseWriter, t ticket) {
	t.handedOver = true
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; frame-ancestors "+source(t.pass.page))
	h.Set("Content-Type", "text/html; charset=utf-8")
	// Browsers obey this only over TLS, where there is more to clear than the script does.
	h.Set("Clear-Site-Data", `"storage"`)
	fmt.Fprintf(w, `<!doctype html><script src="%s" data-next="%s"></script>`, handoverPath, html.EscapeString(s.passes.renew(t)))
}
