// Package settings holds the views of the settings screens. Each shows what was
// loaded, from which file, and what failed and why.
package settings

import (
	"context"
	"net/url"
	"path/filepath"

	"reasonix/agent/workspace/skills"
	"reasonix/web/ui"
)

// Place is the workspace that the screens are about.
type Place struct {
	Workspace string
	// UserHome is the folder that paths show as ~.
	UserHome string
}

// Path is an address below /settings, without the path prefix. The query is given
// as names and values in turn.
func (at Place) Path(path string, query ...string) string {
	values := url.Values{"workspace": {at.Workspace}}
	for i := 0; i+1 < len(query); i += 2 {
		values.Set(query[i], query[i+1])
	}
	return "/settings/" + path + "?" + values.Encode()
}

// link is the address of a screen, and action that of what htmx asks for.
func (at Place) link(ctx context.Context, path string, query ...string) string {
	return ui.URL(ctx, at.Path(path, query...))
}

func (at Place) action(ctx context.Context, path string, query ...string) string {
	return ui.URL(ctx, "/ui", at.Path(path, query...))
}

// short names a file from the workspace or from the user's home, if it lies there.
func (at Place) short(path string) string {
	if rel, err := filepath.Rel(at.Workspace, path); err == nil && filepath.IsLocal(rel) && at.Workspace != at.UserHome {
		return "." + string(filepath.Separator) + rel
	}
	if rel, err := filepath.Rel(at.UserHome, path); err == nil && filepath.IsLocal(rel) {
		return filepath.Join("~", rel)
	}
	return path
}

func scopeName(ctx context.Context, scope skills.Scope) string {
	switch scope {
	case skills.Project:
		return ui.T(ctx, "This project")
	case skills.Builtin:
		return ui.T(ctx, "Built in")
	}
	return ui.T(ctx, "All projects")
}

func scopeOf(inProject bool) skills.Scope {
	if inProject {
		return skills.Project
	}
	return skills.Global
}
