package web

import (
	"context"
	"fmt"

	"github.com/a-h/templ"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace"
	"reasonix/tools/sandbox"
	"reasonix/web/ui"
)

// Conversation is all that surrounds a transcript. One that will begin with the
// first message has no ID yet.
type Conversation struct {
	conversation.State
	Sandbox sandbox.Status
	// Models are those that can be picked, as "provider/model".
	Models []string
	// Untrusted is what the project declares that waits to be accepted.
	Untrusted []workspace.Untrusted
	// Began is when the running turn started, in Unix milliseconds.
	Began int64
	// Beside is what runs beside the turns.
	Beside Running
	// Terminals offers to start a new conversation with a terminal.
	Terminals bool
	// InRepository shows the GitBranch, and offers a new conversation a worktree of its own.
	InRepository bool
	GitBranch    string
	// Found has the ids of the elements at which a search hit opens it.
	Found []string
	// attached is set for a conversation on another server.
	attached *Attached
}

// Region is a part of the page that is sent whole when its HTML changes.
type Region struct {
	ID   string
	View templ.Component
}

// Regions are the parts of the page that follow the conversation's state.
func (c Conversation) Regions() []Region {
	return []Region{{"heading", c.heading()}, {"status", c.status()}, {"cards", c.cards()}, {"tray", c.tray()}, {"pickers", c.pickers()}}
}

// url is the address of an action on the conversation.
func (c Conversation) url(ctx context.Context, parts ...string) string {
	base := "/ui/s/" + c.ID
	if c.ID == "" {
		base = "/ui/new"
	}
	return ui.URL(ctx, append([]string{base}, parts...)...)
}

func (c Conversation) busy() bool { return c.Status == catalog.Running || c.Status == catalog.Waiting }

// filled is the share of the window in use.
func (c Conversation) filled() float64 {
	return min(1, float64(c.Context.Used)/float64(c.Context.Window))
}

func (c Conversation) gaugeTone() ui.Tone {
	switch share := c.filled(); {
	case share >= 0.8:
		return ui.Bad
	case share >= 0.5:
		return ui.Warn
	}
	return ui.Good
}

func (c Conversation) gaugeDashes() string { return fmt.Sprintf("%.0f 100", max(3, 100*c.filled())) }

// enforcement is what really confines the conversation's tools.
type enforcement struct {
	tone                    ui.Tone
	icon, name, explanation string
}

func (c Conversation) enforcement(ctx context.Context) enforcement {
	if c.attached != nil && !c.fullAccess() {
		return c.attached.reported(ctx, c.probed(ctx))
	}
	return c.probed(ctx)
}

func (c Conversation) probed(ctx context.Context) enforcement {
	switch {
	case c.fullAccess():
		return enforcement{ui.Bad, "shield-off", ui.T(ctx, "No sandbox"), ui.T(ctx, "With full access, commands and file tools run as you, anywhere. Only deny rules still apply.")}
	case c.Sandbox.Enforcement == sandbox.Full:
		return enforcement{ui.Good, "shield-check", ui.T(ctx, "Sandboxed"), ui.T(ctx, "Commands run inside %s, and file tools keep to the same boundary. A real command was run to check this.", c.Sandbox.Backend)}
	case c.Sandbox.Enforcement == sandbox.Partial:
		return enforcement{ui.Warn, "shield-alert", ui.T(ctx, "Partly sandboxed"), ui.T(ctx, "File tools are confined, but commands run as you.")}
	}
	return enforcement{ui.Bad, "shield-alert", ui.T(ctx, "Sandbox unavailable"), ui.T(ctx, "The sandbox cannot start, so commands are refused. File tools still work, and are confined.")}
}

// progress gives the to-do that is being worked on, and how many are done.
func (c Conversation) progress() (current string, done int) {
	for _, todo := range c.Todos {
		switch {
		case todo.Status == "completed":
			done++
		case todo.Status == "in_progress" || current == "":
			current = todo.Content
		}
	}
	return current, done
}

func (c Conversation) pursuing() bool { return c.Goal != nil && c.Goal.Status == event.GoalActive }
