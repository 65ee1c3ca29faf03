package push

import (
	"cmp"
	"net/http"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/i18n"
	"reasonix/server/internal/reply"
)

// Routes adds the service to a router that has checked the login.
func (s *Service) Routes(r chi.Router) {
	r.Method(http.MethodGet, "/api/v1/push/key", reply.Handler(s.getKey))
	r.Method(http.MethodPost, "/api/v1/push/subscriptions", reply.Handler(s.postSubscription))
	r.Method(http.MethodDelete, "/api/v1/push/subscriptions", reply.Handler(s.deleteSubscription))
	r.Post("/ui/s/{id}/looking", func(w http.ResponseWriter, r *http.Request) {
		s.Look(r.PathValue("id"), r.FormValue("tab"), r.FormValue("looking") == "true")
		w.WriteHeader(http.StatusNoContent)
	})
}

func (s *Service) getKey(w http.ResponseWriter, _ *http.Request) error {
	key, err := s.Key()
	return reply.OK(w, struct {
		Key string `json:"key"`
	}{key}, err)
}

func (s *Service) postSubscription(w http.ResponseWriter, r *http.Request) error {
	var sub Subscription
	if err := reply.Decode(r, &sub); err != nil {
		return err
	}
	sub.Language, sub.Origin = i18n.Match(cmp.Or(string(sub.Language), r.Header.Get("Accept-Language"))), r.Header.Get("Origin")
	return reply.Done(w, s.Subscribe(sub))
}

func (s *Service) deleteSubscription(w http.ResponseWriter, r *http.Request) error {
	var sub Subscription
	if err := reply.Decode(r, &sub); err != nil {
		return err
	}
	return reply.Done(w, s.Unsubscribe(sub.Endpoint))
}
