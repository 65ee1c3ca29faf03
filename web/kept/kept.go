// Package kept shows kept work: the list, one entry with its diffs, the toast that
// offers a restore, and the question about what cannot be kept.
package kept

import (
	"context"
	"path/filepath"
	"strings"

	"reasonix/agent/kept"
	"reasonix/agent/salvage"
	"reasonix/web/ui"
)

// perPage keeps the screen small however much is kept.
const perPage = 50

// View has what every entry is shown with.
type View struct {
	// Titles are those of the conversations that are still there, by id.
	Titles map[string]string
}

func icon(kind kept.Kind) string {
	switch kind {
	case kept.Conversation:
		return "message-square"
	case kept.Worktree:
		return "git-branch"
	case kept.Memory:
		return "brain"
	case kept.Profile:
		return "bot"
	case kept.Automation:
		return "clock"
	case kept.Setting:
		return "settings"
	}
	return "file-diff"
}

// contents names the first of an entry's refs and paths.
func contents(ctx context.Context, e kept.Entry) string {
	const most = 6
	var names []string
	for _, ref := range e.Refs {
		names = append(names, strings.TrimPrefix(ref, "refs/heads/"))
	}
	for _, path := range e.Paths {
		// What lies in the home is known by its name, and a conversation by its title.
		if !filepath.IsAbs(path) {
			names = append(names, path)
		} else if e.Kind != kept.Conversation {
			names = append(names, filepath.Base(path))
		}
	}
	if more := len(names) + e.More - most; more > 0 {
		return strings.Join(names[:most], ", ") + " " + ui.T(ctx, "and %d more", more)
	}
	return strings.Join(names, ", ")
}

func effect(ctx context.Context, e salvage.Effect) (ui.Tone, string) {
	switch e {
	case salvage.Returns:
		return ui.Good, ui.T(ctx, "Comes back")
	case salvage.Replaces:
		return ui.Accent, ui.T(ctx, "Changes back")
	case salvage.Removes:
		return ui.Warn, ui.T(ctx, "Is removed")
	}
	return ui.Neutral, ui.T(ctx, "Already as kept")
}
