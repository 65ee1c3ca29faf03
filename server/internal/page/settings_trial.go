package page

import (
	"net/http"

	edit "reasonix/agent/settings"
	"reasonix/providers/phrase"
	"reasonix/web/settings"
)

func (p *Page) tryCommand(w http.ResponseWriter, r *http.Request) error {
	if err := p.readSettingsForm(r); err != nil {
		return err
	}
	verdict, err := edit.TryCommand(p.opened(r), r.FormValue("command"), r.FormValue("rule"))
	if err != nil {
		// In place of the last verdict, which would be taken for this rule's.
		return render(w, r, settings.Failure(phrase.Of(err)))
	}
	return render(w, r, settings.Verdict(verdict))
}
