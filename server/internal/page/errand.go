package page

import (
	"net/http"
	"net/url"
	"time"

	"github.com/go-chi/chi/v5"

	"reasonix/agent/checkout"
	"reasonix/agent/workspace/errand"
	"reasonix/web/branch"
	"reasonix/web/ui"
)

// briefly is how long a request waits for its errand before it shows the progress instead.
const briefly = 700 * time.Millisecond

func perform(w http.ResponseWriter, r *http.Request, k checkout.Checkout, act checkout.Act, after branch.After) error {
	e, err := k.Start(act)
	if err != nil {
		return err
	}
	return attend(w, r, k, e, after)
}

// attend answers 202 for an errand that goes on, which keeps its dialog open.
func attend(w http.ResponseWriter, r *http.Request, k checkout.Checkout, e *errand.Errand, after branch.After) error {
	select {
	case <-e.Done():
	case <-e.Asked():
	case <-time.After(briefly):
	}
	state := e.Report()
	if !state.Done {
		return renderStatus(w, r, http.StatusAccepted, branchAt(k).Begun(state, after), chip(r, k))
	}
	return conclude(w, r, k, state, after)
}

func conclude(w http.ResponseWriter, r *http.Request, k checkout.Checkout, state errand.State, after branch.After) error {
	switch {
	case state.Err != nil && after != branch.Redraw:
		return renderStatus(w, r, http.StatusAccepted, branch.Failed(state), chip(r, k))
	case state.Outcome.Workspace != "":
		return redirect(w, r, "/?workspace="+url.QueryEscape(state.Outcome.Workspace))
	case after == branch.Close:
		return render(w, r, branch.Closed(), ui.Toast(ui.Say(r.Context(), state.Outcome.Says)), chip(r, k))
	}
	return showActions(w, r, k, state)
}

func (p *Page) inErrand(h func(http.ResponseWriter, *http.Request, checkout.Checkout, *errand.Errand) error) http.HandlerFunc {
	return p.inCheckout(func(w http.ResponseWriter, r *http.Request, k checkout.Checkout) error {
		e, err := p.Host.Errands.Get(chi.URLParam(r, "errand"))
		if err != nil && r.Method == http.MethodGet {
			return render(w, r, branch.Failed(errand.State{Err: err}))
		} else if err != nil {
			return err
		}
		return h(w, r, k, e)
	})
}

func watchErrand(w http.ResponseWriter, r *http.Request, k checkout.Checkout, e *errand.Errand) error {
	state := e.Report()
	if state.Done {
		return conclude(w, r, k, state, branch.After(r.FormValue("after")))
	}
	return render(w, r, branchAt(k).Progress(state, r.FormValue("question")))
}

func answerErrand(w http.ResponseWriter, r *http.Request, k checkout.Checkout, e *errand.Errand) error {
	question := r.FormValue("question")
	if err := e.Answer(question, r.FormValue("text"), r.FormValue("decline") == ""); err != nil {
		return err
	}
	return renderStatus(w, r, http.StatusAccepted, branchAt(k).Progress(e.State(), question))
}

func stopErrand(w http.ResponseWriter, r *http.Request, _ checkout.Checkout, e *errand.Errand) error {
	e.Stop()
	return renderStatus(w, r, http.StatusAccepted)
}
