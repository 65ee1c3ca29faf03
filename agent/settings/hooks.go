package settings

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/hooks"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/disk/document"
)

// FindHook finds a hook that a file declares, by its ID.
func FindHook(w *workspace.Workspace, id string) (workspace.Hook, error) {
	s, err := w.Setup()
	if err != nil {
		return workspace.Hook{}, err
	}
	list := s.Hooks()
	if i := slices.IndexFunc(list, func(h workspace.Hook) bool { return h.ID() == id && !h.Lost }); i >= 0 {
		return list[i], nil
	}
	return workspace.Hook{}, hooks.ErrGone
}

// AddHook saves a hook in the user's file or the project's, and accepts it.
func AddHook(ctx context.Context, w *workspace.Workspace, inProject bool, hook hooks.Hook) error {
	if hook.Source = w.Home.Path("settings.json"); inProject {
		hook.Source = filepath.Join(w.Dir, ".reasonix", "settings.json")
	}
	if err := cmp.Or(checkInUse(w, inProject), hook.Check()); err != nil {
		return err
	}
	return editHooks(ctx, w, phrase.New("Added a %s hook", hook.Event), hook.Source, &hook, func(text string) (string, error) { return hooks.Add(text, hook) })
}

// EditHook changes a hook's match, command, description and timeout. One that waits for
// acceptance goes on waiting, since a form does not show all that it runs with.
func EditHook(ctx context.Context, w *workspace.Workspace, id string, to hooks.Hook) error {
	old, err := FindHook(w, id)
	if err != nil {
		return err
	}
	to.Event, to.Dir, to.Env = old.Event, old.Dir, old.Env
	if !to.Event.ForTools() {
		to.Match = old.Match
	}
	checked, vouched := to, &to
	if to.Match == old.Match {
		checked.Match = "" // It may name the tools of another program too.
	}
	if err := checked.Check(); err != nil {
		return err
	}
	if old.Waiting || old.Confined {
		vouched = nil
	}
	return editHooks(ctx, w, phrase.New("Changed a %s hook", old.Event), old.Source, vouched, func(text string) (string, error) { return hooks.Change(text, old.Hook, to) })
}

// RemoveHook takes a hook out of its file.
func RemoveHook(ctx context.Context, w *workspace.Workspace, id string) error {
	old, err := FindHook(w, id)
	if err != nil {
		return err
	}
	return editHooks(ctx, w, phrase.New("Removed a %s hook", old.Event), old.Source, nil, func(text string) (string, error) { return hooks.Remove(text, old.Hook) })
}

func editHooks(ctx context.Context, w *workspace.Workspace, why phrase.Phrase, file string, vouched *hooks.Hook, change func(string) (string, error)) error {
	s, err := w.Setup()
	about := kept.About{Why: why}
	if err == nil && file != w.Home.Path("settings.json") {
		about.Workspace, err = w.Dir, checkLink(w, file)
	}
	if err != nil {
		return err
	}
	before := s.Hooks()
	if err := keep(ctx, w.Home, about, func() error { return rewrite(file, about.Workspace != "", change) }, file); err != nil {
		return err
	}
	if s, err = w.Setup(); err != nil {
		return err
	}
	return s.SettleHooks(file, before, func(h hooks.Hook) bool {
		return vouched != nil && h.Event == vouched.Event && h.Command == vouched.Command && h.Dir == vouched.Dir && maps.Equal(h.Env, vouched.Env)
	})
}

// rewrite changes a file from its own bytes. A project's is made for sharing.
func rewrite(file string, shared bool, change func(string) (string, error)) error {
	if _, err := document.Opener(nil).Read(file); err != nil && !document.Absent(err) {
		return refusal.Invalid.Errorf("%s: %w", file, err)
	}
	raw, _ := os.ReadFile(file) // it has just been read, or is new
	if !utf8.Valid(raw) {
		return refusal.Invalid.Errorf("%s is not UTF-8, so changing it would lose text; save it as UTF-8 first", file)
	}
	body := strings.TrimPrefix(string(raw), "\uFEFF")
	text, err := change(body)
	mode := os.FileMode(0o600)
	if info, missing := os.Stat(file); missing == nil {
		mode = info.Mode().Perm()
	} else if shared && err == nil {
		mode, err = 0o644, os.MkdirAll(filepath.Dir(file), 0o777)
	}
	if err != nil {
		return err
	}
	return disk.Replace(file, append(raw[:len(raw)-len(body)], text...), mode)
}
