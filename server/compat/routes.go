package compat

import (
	"github.com/go-chi/chi/v5"

	"reasonix/server/internal/reply"
)

// Routes adds the routes to a router that has checked the login.
func (s *Surface) Routes(r chi.Router) {
	route := func(method, path string, handler reply.Handler) { r.Method(method, path, handler) }
	route("GET", "/context", s.onCurrent(getContext))
	route("GET", "/events", s.getEvents)
	route("GET", "/history", s.onCurrent(getHistory))
	route("GET", "/pending-prompts", s.onCurrent(getPrompts))
	route("GET", "/permission", s.onCurrent(getPermission))
	route("GET", "/sessions", s.onCurrent(s.getSessions))
	route("GET", "/status", s.onCurrent(getStatus))
	route("GET", "/todos", s.onCurrent(getTodos))
	route("POST", "/answer", s.onCurrent(reply.Taking(postAnswer)))
	route("POST", "/approve", s.onCurrent(reply.Taking(postApprove)))
	route("POST", "/cancel", s.onCurrent(postCancel))
	route("POST", "/new", s.postNew)
	route("POST", "/permission/preset", s.onCurrent(reply.Taking(postPreset)))
	route("POST", "/plan", s.onCurrent(reply.Taking(postPlan)))
	route("POST", "/resume", s.postResume)
	route("POST", "/submit", s.onCurrent(reply.Taking(s.postSubmit)))
}
