package page

import (
	"net/http"

	"github.com/a-h/templ"

	"reasonix/web/settings"
)

func (p *Page) diskSettings(r *http.Request) (templ.Component, error) {
	return settings.Disk(p.preferences(r, false)), nil
}

func (p *Page) getDiskUsage(w http.ResponseWriter, r *http.Request) error {
	usage, err := p.Host.Disk.Measure(r.Context())
	if err != nil {
		return err
	}
	return render(w, r, settings.DiskUsage(usage))
}
