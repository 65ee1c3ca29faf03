package page

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/attach"
)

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

func switchAttached(w http.ResponseWriter, r *http.Request, s *attach.Server) error {
	if err := s.Switch(r.Context(), chi.URLParam(r, "id")); err != nil {
		return err
	}
	return done(w)
}

func stopAttached(r *http.Request, d attach.Driver) error { return d.Cancel(r.Context()) }

func pickAttached(r *http.Request, d attach.Driver) error { return d.Configure(r.Context(), picked(r)) }

func revokeAttached(r *http.Request, d attach.Driver) error {
	return d.Revoke(r.Context(), chi.URLParam(r, "grant"))
}

func sendQueuedAttached(r *http.Request, d attach.Driver) error { return d.SendQueued(r.Context()) }

func getQueuedAttached(w http.ResponseWriter, r *http.Request, m mirrored) error {
	return renderQueued(w, r, m.Queue)
}

func editQueuedAttached(r *http.Request, d attach.Driver) error {
	return d.EditQueued(r.Context(), chi.URLParam(r, "message"), typed(r))
}

func withdrawAttached(r *http.Request, d attach.Driver) error {
	return d.Withdraw(r.Context(), chi.URLParam(r, "message"))
}
