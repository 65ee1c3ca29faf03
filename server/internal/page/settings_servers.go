package page

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/a-h/templ"

	"reasonix/agent/refusal"
	edit "reasonix/agent/settings"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/providers/phrase"
	"reasonix/tools/script"
	"reasonix/web/settings"
	"reasonix/web/ui"
)

// loginCallback is where an MCP server's login sends the browser back to. That is
// a navigation from another site, which carries the login cookie because it is a GET.
const loginCallback = "/settings/mcp/callback"

func (p *Page) serverList(r *http.Request, failure phrase.Phrase) (templ.Component, error) {
	list, warnings, err := edit.Servers(p.opened(r))
	return settings.Servers(p.place(r), list, warnings, failure), err
}

func (p *Page) serverSettings(r *http.Request) (templ.Component, error) {
	return p.serverList(r, phrase.Phrase{})
}

func (p *Page) savedServer(r *http.Request) (workspace.Server, error) {
	list, _, err := edit.Servers(p.opened(r))
	for _, server := range list {
		if server.Name == r.FormValue("name") {
			return server, nil
		}
	}
	return workspace.Server{}, cmp.Or(err, noLongerThere(r))
}

func (p *Page) getServer(w http.ResponseWriter, r *http.Request) error {
	server, err := p.savedServer(r)
	return renderOr(w, r, settings.Server(p.place(r), server), err)
}

// onServer acts on a server, and answers with its entry.
func (p *Page) onServer(act func(*workspace.Workspace, string) error) http.HandlerFunc {
	return p.afterServer(func(r *http.Request) error { return act(p.opened(r), r.FormValue("name")) })
}

func (p *Page) afterServer(act func(*http.Request) error) http.HandlerFunc {
	return p.handle(func(w http.ResponseWriter, r *http.Request) error {
		if err := p.readSettingsForm(r); err != nil {
			return err
		}
		if err := act(r); err != nil {
			return err
		}
		return p.getServer(w, r)
	})
}

func (p *Page) addServer(r *http.Request) error {
	server, err := typedServer(r, config.Plugin{Name: trimmed(r, "name")})
	if err != nil {
		return err
	}
	return edit.AddServer(r.Context(), p.opened(r), inProject(r), server)
}

func (p *Page) editServer(r *http.Request) error {
	saved, err := p.savedServer(r)
	if err = cmp.Or(err, checkSeen(r, settings.ServerVersion(saved.Declared))); err != nil {
		return err
	}
	server, err := typedServer(r, saved.Declared)
	if err != nil {
		return err
	}
	return edit.EditServer(r.Context(), p.opened(r), server)
}

// typedServer reads the fields of the chosen transport.
func typedServer(r *http.Request, old config.Plugin) (server config.Plugin, err error) {
	server = config.Plugin{Name: old.Name, Type: r.FormValue("type")}
	if server.Type != "stdio" {
		// A helper that makes headers runs with the variables.
		server.URL, server.Env = trimmed(r, "address"), old.Env
		server.Headers, err = typedPairs(r, "headers")
		return server, err
	}
	words, ok := script.Fields(r.FormValue("command"))
	switch {
	case old.Command != "" && r.FormValue("command") == strings.NewReplacer("\n", "", "\r", "").Replace(settings.CommandLine(old)):
		// It is unchanged, but a field of one line has dropped any line ends in it.
		server.Command, server.Args = old.Command, old.Args
	case !ok:
		return server, refusal.Of("command", refusal.Invalid.Errorf("A quote in the command is never closed."))
	case len(words) == 0:
		return server, refusal.Of("command", refusal.Invalid.Errorf("Give the command that starts the server."))
	default:
		server.Command, server.Args = words[0], words[1:]
	}
	server.Env, err = typedPairs(r, "env")
	return server, err
}

// typedPairs reads lines of NAME=value or Name: value.
func typedPairs(r *http.Request, field string) (map[string]string, error) {
	var pairs map[string]string
	for i, line := range strings.Split(r.FormValue(field), "\n") {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		at := strings.IndexAny(line, "=:")
		if at < 1 || strings.ContainsAny(strings.TrimSpace(line[:at]), " \t") {
			return nil, refusal.Of(field, refusal.Invalid.Errorf("Line %d needs a name, then = or :, then a value.", i+1))
		}
		if pairs == nil {
			pairs = map[string]string{}
		}
		pairs[strings.TrimSpace(line[:at])] = strings.TrimSpace(line[at+1:])
	}
	return pairs, nil
}

func (p *Page) beginServerLogin(w http.ResponseWriter, r *http.Request) error {
	callback := r.URL.Scheme + "://" + r.Host + ui.URL(r.Context(), loginCallback)
	address, err := edit.BeginServerLogin(r.Context(), p.opened(r), r.FormValue("name"), callback)
	if err != nil {
		return err
	}
	w.Header().Set("HX-Redirect", address)
	return done(w)
}

func (p *Page) finishServerLogin(w http.ResponseWriter, r *http.Request) error {
	workspace, err := edit.FinishServerLogin(p.Host.Opened(), r.URL.Query())
	if err == nil {
		return redirect(w, r, settings.Place{Workspace: workspace}.Path("mcp"))
	}
	r.Form = map[string][]string{"workspace": {workspace}}
	p.settingsScreen("mcp", func(p *Page, r *http.Request) (templ.Component, error) { return p.serverList(r, phrase.Of(err)) })(w, r)
	return nil
}

func (p *Page) newServerForm(r *http.Request) (templ.Component, error) {
	return settings.ServerForm(p.place(r), config.Plugin{Type: "stdio"}), nil
}

func (p *Page) serverForm(r *http.Request) (templ.Component, error) {
	server, err := p.savedServer(r)
	return settings.ServerForm(p.place(r), server.Declared), err
}

func (p *Page) removeServer(r *http.Request) error {
	return p.changeServer(r, edit.RemoveServer)
}

func (p *Page) switchServer(on bool) http.HandlerFunc {
	return p.afterServer(func(r *http.Request) error {
		return p.changeServer(r, func(ctx context.Context, w *workspace.Workspace, server config.Plugin) error {
			return edit.SwitchServer(ctx, w, server, on)
		})
	})
}

// changeServer also starts or stops the server, as the change calls for.
func (p *Page) changeServer(r *http.Request, change func(context.Context, *workspace.Workspace, config.Plugin) error) error {
	w := p.opened(r)
	server, err := edit.FindServer(w.Config, r.FormValue("name"))
	if err == nil {
		err = change(r.Context(), w, server)
	}
	if err == nil {
		_, _, err = edit.Servers(w)
	}
	return err
}
