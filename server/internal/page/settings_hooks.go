package page

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"

	"reasonix/agent/refusal"
	edit "reasonix/agent/settings"
	"reasonix/agent/workspace/hooks"
	"reasonix/web/settings"
)

func (p *Page) newHookForm(r *http.Request) (templ.Component, error) {
	return settings.HookForm(p.place(r), hooks.Hook{}), nil
}

func (p *Page) hookForm(r *http.Request) (templ.Component, error) {
	hook, err := edit.FindHook(p.opened(r), r.FormValue("hook"))
	return settings.HookForm(p.place(r), hook.Hook), err
}

func typedHook(r *http.Request) (hooks.Hook, error) {
	hook := hooks.Hook{
		Event: hooks.Event(r.FormValue("event")), Match: trimmed(r, "match"), Description: trimmed(r, "description"),
		Command: strings.ReplaceAll(trimmed(r, "command"), "\r\n", "\n"),
	}
	seconds, err := strconv.ParseFloat(cmp.Or(trimmed(r, "timeout"), "0"), 64)
	if err != nil || !(seconds >= 0 && seconds <= 24*3600) {
		return hook, refusal.Of("timeout", refusal.Invalid.Errorf("Write a number of seconds, up to a day's."))
	}
	hook.Timeout = time.Duration(seconds * float64(time.Second))
	return hook, nil
}

func (p *Page) addHook(r *http.Request) error {
	hook, err := typedHook(r)
	if err != nil {
		return err
	}
	if !hook.Event.ForTools() {
		hook.Match = "" // Its field was hidden.
	}
	return edit.AddHook(r.Context(), p.opened(r), inProject(r), hook)
}

func (p *Page) editHook(r *http.Request) error {
	hook, err := typedHook(r)
	if err != nil {
		return err
	}
	return edit.EditHook(r.Context(), p.opened(r), r.FormValue("hook"), hook)
}

func (p *Page) removeHook(r *http.Request) error {
	return edit.RemoveHook(r.Context(), p.opened(r), r.FormValue("hook"))
}
