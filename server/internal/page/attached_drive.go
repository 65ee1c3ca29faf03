package page

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/attach"
)

func init() {
	areas = append(areas, func(p *Page, r chi.Router) {
		const route = "/ui" + attachedRoute
		r.Post("/ui/s/at/{server}/new", p.onAttached(createAttached))
		r.Post(route+"/switch", p.onAttached(func(w http.ResponseWriter, r *http.Request, s *attach.Server) error {
			if err := s.Switch(r.Context(), chi.URLParam(r, "id")); err != nil {
				return err
			}
			return done(w)
		}))
		r.Post(route+"/send", p.driving(sendAttached))
		r.Post(route+"/send/uploads", p.driving(sendAttached))
		r.Post(route+"/stop", p.drive(func(r *http.Request, d attach.Driver) error { return d.Cancel(r.Context()) }))
		r.Post(route+"/settings", p.drive(func(r *http.Request, d attach.Driver) error { return d.Configure(r.Context(), picked(r)) }))
		r.Post(route+"/cards/{card}", p.inMirror(answerAttached))
		r.Post(route+"/grants/{grant}/revoke", p.drive(func(r *http.Request, d attach.Driver) error {
			return d.Revoke(r.Context(), chi.URLParam(r, "grant"))
		}))
		r.Post(route+"/queue", p.drive(func(r *http.Request, d attach.Driver) error { return d.SendQueued(r.Context()) }))
		r.Get(route+"/queue/{message}", p.inMirror(func(w http.ResponseWriter, r *http.Request, m mirrored) error {
			return renderQueued(w, r, m.Queue)
		}))
		r.Post(route+"/queue/{message}", p.drive(func(r *http.Request, d attach.Driver) error {
			return d.EditQueued(r.Context(), chi.URLParam(r, "message"), typed(r))
		}))
		r.Post(route+"/queue/{message}/withdraw", p.drive(func(r *http.Request, d attach.Driver) error {
			return d.Withdraw(r.Context(), chi.URLParam(r, "message"))
		}))
	})
}

// driving is inConversation for another server, which must be one that can be driven.
func (p *Page) driving(h func(http.ResponseWriter, *http.Request, attach.Driver) error) http.HandlerFunc {
	return p.onAttached(func(w http.ResponseWriter, r *http.Request, s *attach.Server) error {
		d, err := s.Drive(r.Context(), chi.URLParam(r, "id"))
		if err != nil {
			return err
		}
		return h(w, r, d)
	})
}

// drive is act for another server.
func (p *Page) drive(change func(*http.Request, attach.Driver) error) http.HandlerFunc {
	return p.driving(func(w http.ResponseWriter, r *http.Request, d attach.Driver) error {
		if err := change(r, d); err != nil {
			return err
		}
		return done(w)
	})
}

func createAttached(w http.ResponseWriter, r *http.Request, s *attach.Server) error {
	id, err := s.Create(r.Context())
	if err != nil {
		return err
	}
	return redirect(w, r, "/s/"+id)
}

func sendAttached(w http.ResponseWriter, r *http.Request, d attach.Driver) error {
	if err := readForm(r); err != nil {
		return err
	}
	var files []attach.File
	if r.MultipartForm != nil {
		for _, upload := range r.MultipartForm.File["file"] {
			content, err := upload.Open()
			if err != nil {
				return err
			}
			defer content.Close()
			files = append(files, attach.File{Name: upload.Filename, Content: content})
		}
	}
	receipt, err := d.Send(r.Context(), typed(r), files)
	if err != nil {
		return err
	}
	return renderReceipt(w, r, receipt)
}

func answerAttached(w http.ResponseWriter, r *http.Request, m mirrored) error {
	d, err := m.server.Drive(r.Context(), m.segment)
	if err != nil {
		return err
	}
	id := chi.URLParam(r, "card")
	answer, err := answerTo(r, cardOf(m.Pending, id))
	if err != nil {
		return err
	}
	if err := d.Answer(r.Context(), id, answer); err != nil {
		return err
	}
	return done(w)
}
