package page

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/git"
	"reasonix/providers/phrase"
	"reasonix/tools/sandbox"
	"reasonix/web"
	"reasonix/web/transcript"
	"reasonix/web/ui"
)

// viewOf describes a conversation. Broken settings leave its lists empty, and are
// reported by the turn that needs them.
func (p *Page) viewOf(c *conversation.Conversation) web.Conversation {
	view := web.Conversation{State: c.State(), Sandbox: sandbox.Probe()}
	view.Models = p.models(view.Workspace)
	if s, err := c.Setup(); err == nil {
		view.Untrusted = s.Untrusted()
		view.GitBranch, view.InRepository = git.BranchAt(s.Work)
	}
	return view
}

// models lists those that have the key that they need.
func (p *Page) models(workspace string) []string {
	cfg, err := p.Host.Workspace(workspace).Config()
	if err != nil {
		return nil
	}
	var refs []string
	for _, model := range cfg.Models() {
		if cfg.CheckKey(model) == nil {
			refs = append(refs, model.Ref)
		}
	}
	return refs
}

// unstarted describes the conversation that a first message would start.
func (p *Page) unstarted(workspace string, settings event.Settings) web.Conversation {
	view := web.Conversation{Sandbox: sandbox.Probe(), Models: p.models(workspace)}
	view.GitBranch, view.InRepository = git.BranchAt(workspace)
	view.Workspace, view.Settings, view.Terminals = workspace, settings, p.Host.Terminals
	view.Untrusted, _ = p.Host.Workspace(workspace).Untrusted(p.Host.Catalog.Worktrees)
	return view
}

func (p *Page) getWelcome(w http.ResponseWriter, r *http.Request) error {
	workspace := p.workspace(r)
	settings, err := p.Host.Defaults(p.Host.Workspace(workspace))
	if _, broken := errors.AsType[*config.Error](err); broken {
		return render(w, r, web.BrokenSettings(phrase.Of(err)))
	}
	view := p.unstarted(workspace, settings)
	if len(view.Models) == 0 {
		return p.getSetup(w, r)
	}
	if err != nil {
		return err
	}
	frame := p.frame("", "/", workspace, "")
	frame.Sidebar.Composing = true
	return render(w, r, view.Welcome(frame))
}

func (p *Page) getConversation(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	// A subscription also has the reply being written, which the log does not.
	subscription := c.Subscribe(0)
	events, err := subscription.Take()
	subscription.Close()
	if err != nil {
		return err
	}
	seq := 0
	for _, e := range events {
		seq = max(seq, e.Seq)
	}
	view := p.viewOf(c)
	t := transcript.Fold(view.ID, view.Parent != "", events)
	p.observe(r.Context(), t, &view)
	frame := p.frame(web.Title(r.Context(), view.Label), "", view.Workspace, cmp.Or(view.Parent, view.ID))
	frame.Sidebar.Composing = view.Parent == ""
	if at := number(r.FormValue("at")); at > 0 {
		view.Found = t.Seek(at)
	}
	if query := r.FormValue("q"); query != "" {
		list := web.List{Current: frame.Sidebar.List.Current, Query: query}
		list.Rows, list.Indexed = p.search(r.Context(), query)
		frame.Sidebar.List = list
	}
	frame.Live.Set("conversation", view.ID)
	frame.Live.Set("after", strconv.Itoa(seq))
	return render(w, r, view.Screen(frame, t))
}

// isShowing reports whether a request came from the page of a conversation.
func isShowing(r *http.Request, id string) bool {
	current, err := url.Parse(r.Header.Get("HX-Current-URL"))
	return err == nil && current.Path == ui.URL(r.Context(), "/s/", id)
}
