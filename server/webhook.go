package server

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/automation"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/server/auth"
	"reasonix/server/internal/observe"
	"reasonix/server/internal/reply"
)

// webhook starts an automation for whoever has its secret. A login is no substitute,
// and an unknown id is refused like a wrong secret.
func (s *Server) webhook() reply.Handler {
	throttle, run := auth.NewThrottle(), s.once.Wrap(reply.Handler(s.runAutomation))
	return func(w http.ResponseWriter, r *http.Request) error {
		id := chi.URLParam(r, "id")
		err := throttle.Try(r, func() bool { return s.automations.Admits(id, webhookSecret(r)) })
		if slow, ok := errors.AsType[*auth.SlowDown](err); ok {
			w.Header().Set("Retry-After", fmt.Sprint(slow.Wait.Seconds()))
		} else if errors.Is(err, auth.ErrWrong) {
			s.options.Logger.Warn("wrong webhook secret", observe.Client(r))
			err = &reply.Problem{Status: http.StatusUnauthorized, Code: "unauthorized",
				Cause: phrase.New("no webhook has this address and secret; send the header Authorization: Bearer SECRET")}
		}
		if err == nil {
			run.ServeHTTP(w, r)
		}
		return err
	}
}

func (s *Server) runAutomation(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return reply.Unreadable(err)
	}
	if !utf8.Valid(body) {
		return refusal.Invalid.Errorf("the body is not UTF-8; send JSON or text")
	}
	conversation, err := s.automations.Run(chi.URLParam(r, "id"), automation.ByWebhook, body)
	if err == nil {
		reply.JSON(w, http.StatusAccepted, struct {
			Session string `json:"session"`
		}{conversation})
	}
	return err
}

// webhookSecret also takes a header of its own, since a proxy may use Authorization.
func webhookSecret(r *http.Request) string {
	scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		bearer = ""
	}
	return strings.TrimSpace(cmp.Or(r.Header.Get("X-Reasonix-Secret"), bearer))
}
