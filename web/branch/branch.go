// Package branch has the views of git's work for a person: the branch beside the title, its
// actions, pull requests, new projects, and the progress and questions of an errand.
package branch

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"reasonix/agent/checkout"
	"reasonix/agent/workspace/errand"
	"reasonix/agent/workspace/git"
	"reasonix/web/ui"
)

// Place is a conversation's checkout, or without one a workspace's.
type Place struct{ Conversation, Workspace string }

// URL is the address of one of the handlers, with a query given in pairs.
func (p Place) URL(ctx context.Context, handler string, pairs ...string) string {
	base, query := "/ui/s/"+p.Conversation, url.Values{}
	if p.Conversation == "" {
		base = "/ui/new"
		query.Set("workspace", p.Workspace)
	}
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	return strings.TrimSuffix(ui.URL(ctx, base, "/git", handler, "?", query.Encode()), "?")
}

// After says what a dialog does once its errand has ended.
type After string

// A failure leaves a form as it was typed, while the actions are drawn anew, since a pull that
// fails has still fetched.
const (
	Redraw After = "redraw"
	// Return leads from a form back to the actions.
	Return After = "return"
	Close  After = "close"
)

// Actions is the dialog that the branch opens.
type Actions struct {
	Place
	checkout.Overview
	// Errand, if it has an ID, is one that runs or has just ended.
	Errand errand.State
	// Worktree is set if the conversation has one of its own.
	Worktree bool
	// Local has the names from the workspace of the Conflicts that lie in it.
	Local map[string]string
}

// maxBranches is how many a list offers. Any other can be typed.
const maxBranches = 300

// others are the branches beside the current one. For a switch, those of remotes are left out
// that are here too.
func (a Actions) others(toSwitch bool) (names []string) {
	for _, b := range a.Branches {
		_, short, _ := strings.Cut(b.Name, "/")
		twin := toSwitch && b.Remote && slices.Contains(a.Branches, git.Branch{Name: short})
		if b.Name != a.Branch && !twin {
			if names = append(names, b.Name); len(names) == maxBranches {
				break
			}
		}
	}
	return names
}

func nameOf(ctx context.Context, branch string) string {
	if branch == "" {
		return ui.T(ctx, "No branch")
	}
	return branch
}

func describe(ctx context.Context, s git.Standing) string {
	switch {
	case s.Upstream == "":
		return ui.T(ctx, "Not on a remote yet")
	case s.Ahead+s.Behind == 0:
		return ui.T(ctx, "Level with %s at the last fetch", s.Upstream)
	}
	return ui.T(ctx, "%d ahead of and %d behind %s", s.Ahead, s.Behind, s.Upstream)
}

// lastLines is as much of an errand's progress as fits a dialog.
func lastLines(text string) string {
	lines := strings.Split(text, "\n")
	return strings.Join(lines[max(0, len(lines)-8):], "\n")
}
