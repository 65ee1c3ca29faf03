package page

import (
	"cmp"
	"context"
	"net/http"
	"path/filepath"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"reasonix/agent/checkout"
	"reasonix/agent/conversation"
	"reasonix/agent/i18n"
	"reasonix/agent/workspace/errand"
	"reasonix/agent/workspace/git/forge"
	"reasonix/web"
	"reasonix/web/branch"
	"reasonix/web/ui"
)

// gitRoutes are those of a conversation's checkout, and of a workspace's before any has begun.
func (p *Page) gitRoutes(r chi.Router) {
	for _, at := range []string{"/ui/s/{id}/git", "/ui/new/git"} {
		r.Get(at, p.inCheckout(getActions))
		r.Get(at+"/chip", p.inCheckout(getChip))
		r.Post(at+"/pull", p.doing(checkout.Checkout.Pull))
		r.Post(at+"/push", p.doing(checkout.Checkout.Push))
		r.Post(at+"/fetch", p.doing(checkout.Checkout.Fetch))
		r.Post(at+"/finish", p.doing(checkout.Checkout.FinishMerge))
		r.Post(at+"/branch", p.doingWith("name", checkout.Checkout.Switch))
		r.Post(at+"/create", p.inCheckout(createBranch))
		r.Post(at+"/merge", p.doingWith("name", checkout.Checkout.Merge))
		r.Post(at+"/origin", p.doingWith("address", checkout.Checkout.AddOrigin))
		r.Post(at+"/abort", p.inCheckout(abortMerge))
		r.Post(at+"/resolve", p.inCheckout(asking(checkout.Checkout.Resolution)))
		r.Post(at+"/feedback", p.inCheckout(asking(checkout.Checkout.Feedback)))
		r.Get(at+"/forge", p.inCheckout(getForge))
		r.Get(at+"/propose", p.inCheckout(getPropose))
		r.Post(at+"/propose", p.inCheckout(postPropose))
		r.Get(at+"/errands/{errand}", p.inErrand(watchErrand))
		r.Post(at+"/errands/{errand}/answer", p.inErrand(answerErrand))
		r.Post(at+"/errands/{errand}/stop", p.inErrand(stopErrand))
	}
	r.Get("/ui/new/git/issues", p.inCheckout(getIssues))
	r.Post("/ui/new/git/issues", p.inCheckout(postIssue))
	r.Get("/ui/new/git/found", p.inCheckout(getFound))
	r.Post("/ui/new/git/found", p.inCheckout(p.postFound))
}

type checkoutHandler func(http.ResponseWriter, *http.Request, checkout.Checkout) error

func (p *Page) inCheckout(h checkoutHandler) http.HandlerFunc {
	begun := p.inConversation(func(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
		return h(w, r, checkout.Of(c))
	})
	unbegun := p.handle(func(w http.ResponseWriter, r *http.Request) error {
		return h(w, r, checkout.In(p.Host.Shared, p.opened(r)))
	})
	return func(w http.ResponseWriter, r *http.Request) {
		if chi.URLParam(r, "id") != "" {
			begun(w, r)
		} else {
			unbegun(w, r)
		}
	}
}

func branchAt(k checkout.Checkout) branch.Place {
	if k.Conversation == nil {
		return branch.Place{Workspace: k.Workspace.Dir}
	}
	return branch.Place{Conversation: k.Conversation.ID()}
}

// chip says nothing of a failure, which nobody asked about. The actions do.
func chip(r *http.Request, k checkout.Checkout) templ.Component {
	s, err := k.Standing(r.Context())
	if err != nil {
		return templ.NopComponent
	}
	var work errand.State
	if e := k.Errand(); e != nil {
		work = e.State()
	}
	return branchAt(k).Rechip(s, work)
}

func getChip(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
	return render(w, r, chip(r, k))
}

func getActions(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
	var work errand.State
	if e := k.Errand(); e != nil {
		work = e.Report()
	}
	return showActions(w, r, k, work)
}

func showActions(w http.ResponseWriter, r *http.Request, k checkout.Checkout, work errand.State) error {
	o, err := k.Overview(r.Context())
	a := branch.Actions{Place: branchAt(k), Overview: o, Errand: work, Local: map[string]string{}}
	a.Worktree = k.Conversation != nil && k.Conversation.Log.Worktree() != nil
	for _, name := range o.Conflicts {
		if local, err := filepath.Rel(k.Dir(), filepath.Join(k.Top(), name)); err == nil && filepath.IsLocal(local) {
			a.Local[name] = filepath.ToSlash(local)
		}
	}
	return renderOr(w, r, a.View(), err)
}

func (p *Page) doing(act func(checkout.Checkout) checkout.Act) http.HandlerFunc {
	return p.inCheckout(func(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
		return perform(w, r, k, act(k), branch.Redraw)
	})
}

func (p *Page) doingWith(field string, act func(checkout.Checkout, string) checkout.Act) http.HandlerFunc {
	return p.inCheckout(func(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
		return perform(w, r, k, act(k, r.FormValue(field)), branch.Return)
	})
}

func createBranch(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
	act, err := k.Create(r.Context(), r.FormValue("name"))
	if err != nil {
		return err
	}
	return perform(w, r, k, act, branch.Return)
}

func abortMerge(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
	if err := k.AbortMerge(context.WithoutCancel(r.Context())); err != nil {
		return err
	}
	return getChip(w, r, k)
}

// asking sends the agent a message. Before a conversation has begun, it is left in the composer.
func asking(word func(checkout.Checkout, context.Context, i18n.Language) (string, error)) checkoutHandler {
	return func(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
		text, err := word(k, r.Context(), ui.Language(r.Context()))
		if err != nil || k.Conversation == nil {
			return renderOr(w, r, web.HandBack(text, "", nil), err)
		}
		receipt, err := k.Conversation.Submit(r.Context(), conversation.Input{Text: text}, "")
		return renderOr(w, r, web.Receipt(receipt), err)
	}
}

func getForge(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
	proposal, err := k.Proposal(r.Context())
	proposal.Problem = cmp.Or(err, proposal.Problem)
	return render(w, r, branchAt(k).Forge(proposal))
}

func getPropose(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
	proposal, err := k.Proposal(r.Context())
	if err = cmp.Or(err, proposal.Problem); err == nil && proposal.Draft == nil {
		return getActions(w, r, k) // One has been opened meanwhile.
	}
	return renderOr(w, r, branchAt(k).Propose(*cmp.Or(proposal.Draft, &forge.Draft{})), err)
}

func postPropose(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
	return perform(w, r, k, k.Propose(forge.Draft{Title: r.FormValue("title"), Body: typed(r), Base: r.FormValue("base")}), branch.Return)
}

func getIssues(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
	issues, err := k.Issues(r.Context())
	return renderOr(w, r, branchAt(k).Issues(issues), err)
}

func postIssue(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
	text, err := k.FromIssue(r.Context(), ui.Language(r.Context()), number(cmp.Or(r.FormValue("number"), r.FormValue("listed"))))
	return renderOr(w, r, web.HandBack(text, "", nil), err)
}

func getFound(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
	var last errand.State
	if e := k.Founding(); e != nil {
		last = e.Report()
	}
	return render(w, r, branchAt(k).Found(r.FormValue("clone") != "", k.Beside(), last))
}

func (p *Page) postFound(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
	e, err := k.Found(r.FormValue("dir"), r.FormValue("address"), p.Host.AddWorkspace)
	if err != nil {
		return err
	}
	return attend(w, r, k, e, branch.Close)
}
