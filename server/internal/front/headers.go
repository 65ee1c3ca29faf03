package front

import (
	"crypto/rand"
	"net/http"

	"github.com/a-h/templ"
)

const policy = "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; " +
	"base-uri 'self'; form-action 'self'; frame-ancestors 'none'"

// Harden sets the security headers. A handler may replace them.
func Harden(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		// The editor writes a style element of its own. The nonce admits no script.
		nonce := rand.Text()
		h.Set("Content-Security-Policy", policy+"; style-src 'self' 'nonce-"+nonce+"'")
		h.Set("X-Content-Type-Options", "nosniff")
		// Under no-referrer, a browser would post forms with the Origin "null".
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r.WithContext(templ.WithNonce(r.Context(), nonce)))
	})
}
