package page

import (
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/web"
)

// postTrust accepts by fingerprint, so only what the dialog showed.
func (p *Page) postTrust(w http.ResponseWriter, r *http.Request) error {
	if err := readForm(r); err != nil {
		return err
	}
	if err := p.Host.Home.Accept(r.Form["fingerprint"]...); err != nil {
		return err
	}
	w.Header().Set("HX-Refresh", "true")
	return done(w)
}

func (p *Page) getFirstTrust(w http.ResponseWriter, r *http.Request) error {
	waiting, err := p.opened(r).Untrusted(p.Host.Catalog.Worktrees)
	return renderOr(w, r, web.Trust(waiting), err)
}

func getTrust(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	s, err := c.Setup()
	if err != nil {
		return err
	}
	return render(w, r, web.Trust(s.Untrusted()))
}
