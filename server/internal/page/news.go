package page

import (
	"context"

	"reasonix/agent/log/catalog"
	"reasonix/web"
	"reasonix/web/ui"
)

// news is something to tell a person who is looking elsewhere.
type news struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	URL   string `json:"url"`
}

// statusWatch holds what a page last heard of each conversation that has been at work.
type statusWatch map[string]standing

type standing struct {
	waiting    bool
	timesEnded int
}

// report tells the page that the list has changed, and which turns have ended or
// begun to wait since the last time.
func (before *statusWatch) report(ctx context.Context, u *update, list []catalog.Summary) {
	u.Signals = append(u.Signals, "rx:list")
	now := statusWatch{}
	for _, s := range list {
		was, is := (*before)[s.ID], standing{s.NeedsPerson(), s.TimesEnded}
		var body string
		switch {
		case *before == nil:
		case s.UnseenFailure && is != was:
			body = ui.T(ctx, "The turn failed")
		case is.waiting && is != was:
			body = ui.T(ctx, "Needs you")
		case is.timesEnded > was.timesEnded:
			body = ui.T(ctx, "The turn has ended")
		}
		if body != "" {
			u.News = append(u.News, news{web.Title(ctx, s.Label), body, ui.URL(ctx, "/s/", s.ID)})
		}
		if is.waiting {
			u.Waiting++
		}
		if is != (standing{}) {
			now[s.ID] = is
		}
	}
	*before = now
}
