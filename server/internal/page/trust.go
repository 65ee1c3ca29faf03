package page

import (
	"net/http"

	"reasonix/agent/host"
	"reasonix/web"
)

func askForTrust(w http.ResponseWriter, r *http.Request, waiting []host.Untrusted, err error) error {
	if err != nil {
		return err
	}
	return render(w, r, web.Trust(waiting))
}

// postTrust accepts by fingerprint, so only what the dialog showed.
func (p *Page) postTrust(w http.ResponseWriter, r *http.Request) error {
	if err := readForm(r); err != nil {
		return err
	}
	if err := p.Host.Accept(r.Form["fingerprint"]...); err != nil {
		return err
	}
	w.Header().Set("HX-Refresh", "true")
	return done(w)
}

func (p *Page) getFirstTrust(w http.ResponseWriter, r *http.Request) error {
	waiting, err := p.Host.Untrusted(p.workspace(r))
	return askForTrust(w, r, waiting, err)
}

func getTrust(w http.ResponseWriter, r *http.Request, c *host.Conversation) error {
	waiting, err := c.Untrusted()
	return askForTrust(w, r, waiting, err)
}
