// Package api is the JSON API under /api/v1, with its event socket. Each handler
// turns one request into one call on the host. docs/openapi.yaml describes them.
package api

import (
	"net/http"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/checkout"
	"reasonix/agent/conversation"
	"reasonix/agent/host"
	"reasonix/agent/review"
	"reasonix/server/internal/reply"
)

type api struct {
	host    *host.Host
	version string
}

// Routes adds the API to a router that has checked the login.
func Routes(r chi.Router, h *host.Host, version string) {
	a := api{h, version}
	route := func(method, path string, handler reply.Handler) { r.Method(method, "/api/v1"+path, handler) }
	route("GET", "/capabilities", a.capabilities)
	route("GET", "/models", a.models)
	route("GET", "/workspaces", a.workspaces)
	route("POST", "/workspaces", a.addWorkspace)
	route("GET", "/errands", a.errands)
	route("POST", "/errands/{errand}/answer", a.answerErrand)
	route("DELETE", "/errands/{errand}", a.stopErrand)
	route("GET", "/usage", a.usage)
	route("GET", "/search", a.search)
	route("GET", "/kept", a.listKept)
	route("GET", "/kept/{entry}", a.showKept)
	route("POST", "/kept/{entry}/restore", a.restoreKept)
	route("DELETE", "/kept/{entry}", a.eraseKept)
	route("GET", "/sessions", a.list)
	route("POST", "/sessions", a.create)
	route("DELETE", "/sessions/{id}", a.delete)
	route("GET", "/sessions/{id}/export", a.export)

	session := func(method, path string, handler sessionHandler) {
		route(method, "/sessions/{id}"+path, a.open(handler))
	}
	session("GET", "", state)
	session("PATCH", "", reply.Taking(change))
	session("GET", "/events", events)
	session("GET", "/messages", messages)
	session("POST", "/messages", reply.Taking(send))
	session("POST", "/cancel", cancel)
	session("POST", "/approvals/{card}", reply.Taking(answer))
	session("DELETE", "/grants/{grant}", revoke)
	session("POST", "/queue", sendQueued)
	session("PATCH", "/queue/{message}", reply.Taking(editQueued))
	session("DELETE", "/queue/{message}", withdraw)
	session("POST", "/fork", reply.Taking(fork))
	session("POST", "/undo", reviewing(review.Undo))
	session("POST", "/redo", reviewing(review.Redo))
	session("POST", "/rewind", reviewing(review.Rewind))
	session("POST", "/uploads", upload)
	session("GET", "/uploads/{blob}", download)
	session("GET", "/files/*", getFile)
	session("PUT", "/files/*", putFile)
	session("PATCH", "/files/*", reply.Taking(renameFile))
	session("DELETE", "/files/*", deleteFile)
	session("GET", "/jobs/{job}", jobOutput)
	session("DELETE", "/jobs/{job}", stopJob)
	session("POST", "/shell", reply.Taking(runCommand))
	session("DELETE", "/shell/{command}", stopCommand)
	session("GET", "/terminals", listTerminals)
	session("POST", "/terminals", reply.Taking(openTerminal))
	session("GET", "/terminals/{terminal}", watchTerminal)
	session("DELETE", "/terminals/{terminal}", closeTerminal)
	session("GET", "/previews", listPreviews)
	session("GET", "/git", standing)
	session("POST", "/git/branch", naming(checkout.Checkout.Switch))
	session("POST", "/git/commit", reply.Taking(commit))
	session("POST", "/git/push", acting(checkout.Checkout.Push))
	session("POST", "/git/fetch", acting(checkout.Checkout.Fetch))
	session("POST", "/git/pull", acting(checkout.Checkout.Pull))
	session("POST", "/git/merge", naming(checkout.Checkout.Merge))
	session("POST", "/git/merge/finish", acting(checkout.Checkout.FinishMerge))
	session("DELETE", "/git/merge", abortMerge)
	session("GET", "/git/pull-request", proposal)
	session("POST", "/git/pull-request", reply.Taking(propose))
	session("POST", "/git/feedback", sendFeedback)
	session("POST", "/worktree/merge", reviewing(mergeWorktree))
	session("DELETE", "/worktree", discardWorktree)
}

type sessionHandler func(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error

func (a api) open(handler sessionHandler) reply.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		c, err := a.host.Get(r.PathValue("id"))
		if err != nil {
			return err
		}
		defer c.Release()
		return handler(w, r, c)
	}
}
