package page

import (
	"crypto/rand"
	"net/http"

	"reasonix/web"
)

// getDiagramFrame has a policy of its own. It allows inline styles, but the frame
// has no origin, runs only its two scripts and can fetch nothing.
func getDiagramFrame(w http.ResponseWriter, r *http.Request) error {
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy", "sandbox allow-scripts; default-src 'none'; script-src 'nonce-"+nonce+"'; "+
		"style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'")
	return render(w, r, web.DiagramFrame(nonce))
}
