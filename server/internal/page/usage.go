package page

import (
	"net/http"
	"time"

	"reasonix/web/ui"
	"reasonix/web/usage"
)

func (p *Page) getUsage(w http.ResponseWriter, r *http.Request) error {
	report, err := p.Host.Ledger.Report(time.Now())
	if err != nil {
		return err
	}
	view := usage.View{Report: report, Period: r.FormValue("period"), Workspace: p.workspace(r), All: r.FormValue("all") != "", Titles: p.titles()}
	if cfg, err := p.Host.Workspace(view.Workspace).Config(); err == nil {
		view.DayCapUSD = cfg.Spending.DayUSD
	}
	return p.screen(w, r, "/usage", ui.T(r.Context(), "Usage"), view.Screen())
}
