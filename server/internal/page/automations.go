package page

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/automation"
	"reasonix/agent/settings"
	"reasonix/agent/workspace/permission"
	"reasonix/server/internal/reply"
	"reasonix/web/automations"
	"reasonix/web/ui"
)

// inAutomation is handle for a route whose {id} names an automation.
func (p *Page) inAutomation(h func(http.ResponseWriter, *http.Request, automation.Automation) error) http.HandlerFunc {
	return p.handle(func(w http.ResponseWriter, r *http.Request) error {
		a, err := p.Automations.Get(chi.URLParam(r, "id"))
		if err != nil {
			return err
		}
		return h(w, r, a)
	})
}

func (p *Page) getAutomations(w http.ResponseWriter, r *http.Request) error {
	list, err := p.Automations.List()
	if err != nil {
		return err
	}
	return p.screen(w, r, "/automations", ui.T(r.Context(), "Automations"), automations.Screen(list, p.workspace(r)))
}

func (p *Page) getAutomationList(w http.ResponseWriter, r *http.Request) error {
	list, err := p.Automations.List()
	return renderOr(w, r, automations.List(list), err)
}

func (p *Page) newAutomation(w http.ResponseWriter, r *http.Request) error {
	return p.editAutomation(w, r, automation.Automation{Spec: automation.Spec{
		Workspace: p.workspace(r), Preset: string(permission.WorkspaceWrite), CapUSD: 1,
	}})
}

// editAutomation also offers a stored choice that is no longer among the usual
// ones, so that saving never changes it unseen.
func (p *Page) editAutomation(w http.ResponseWriter, r *http.Request, a automation.Automation) error {
	form := automations.Form{Automation: a, Action: here(r), Workspaces: p.Host.Workspaces()}
	if cfg, err := p.Host.Workspace(a.Workspace).Config(); err == nil {
		form.Models = settings.ModelRefs(cfg)
	}
	if !slices.Contains(form.Workspaces, a.Workspace) {
		form.Workspaces = append(form.Workspaces, a.Workspace)
	}
	if a.Model != "" && !slices.Contains(form.Models, a.Model) {
		form.Models = append(form.Models, a.Model)
	}
	return render(w, r, automations.Editor(form))
}

func (p *Page) saveAutomation(w http.ResponseWriter, r *http.Request) error {
	// What is no number counts as no cap, which the host refuses.
	limit, _ := strconv.ParseFloat(strings.TrimSpace(r.FormValue("cap")), 64)
	id, secret, err := p.Automations.Save(r.Context(), chi.URLParam(r, "id"), automation.Spec{
		Name: r.FormValue("name"), Prompt: typed(r), Workspace: r.FormValue("workspace"),
		Preset: r.FormValue("preset"), Model: r.FormValue("model"), CapUSD: limit,
		Schedule: automation.Schedule{Cron: r.FormValue("cron"), Zone: r.FormValue("zone")},
		Webhook:  r.FormValue("webhook") != "",
		Notify:   automation.Target{Service: automation.Service(r.FormValue("service")), URL: r.FormValue("address"), Page: pageAddress(r)},
	})
	if err != nil || secret == "" {
		return reply.Done(w, err)
	}
	return render(w, r, automations.Secret(pageAddress(r), id, secret))
}

// pageAddress is where this browser reaches the page, with no slash at the end.
func pageAddress(r *http.Request) string { return r.URL.Scheme + "://" + r.Host + ui.URL(r.Context()) }

func getRuns(w http.ResponseWriter, r *http.Request, a automation.Automation) error {
	if r.FormValue("inside") != "" {
		return render(w, r, automations.Runs(a.Runs))
	}
	return render(w, r, automations.History(a))
}

func (p *Page) runAutomation(w http.ResponseWriter, _ *http.Request, a automation.Automation) error {
	_, err := p.Automations.Run(a.ID, automation.ByHand, nil)
	return reply.Done(w, err)
}

func (p *Page) pauseAutomation(w http.ResponseWriter, r *http.Request, a automation.Automation) error {
	return reply.Done(w, p.Automations.Pause(a.ID, r.FormValue("paused") == "true"))
}

func (p *Page) testNotification(w http.ResponseWriter, r *http.Request, a automation.Automation) error {
	err := p.Automations.TestNotify(r.Context(), a.ID)
	return renderOr(w, r, ui.Toast(ui.T(r.Context(), "%s took the test message.", a.Notify.Host())), err)
}

func confirmNewSecret(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	return render(w, r, ui.Confirm(ui.T(ctx, "Replace the secret?"),
		ui.T(ctx, "Senders that use the old secret are refused from then on, unless you restore it from Kept."), ui.T(ctx, "Replace the secret"), here(r)))
}

func (p *Page) replaceSecret(w http.ResponseWriter, r *http.Request, a automation.Automation) error {
	secret, err := p.Automations.NewSecret(r.Context(), a.ID)
	return renderOr(w, r, automations.Secret(pageAddress(r), a.ID, secret), err)
}

func (p *Page) deleteAutomation(w http.ResponseWriter, r *http.Request) error {
	return reply.Done(w, p.Automations.Delete(r.Context(), chi.URLParam(r, "id")))
}
