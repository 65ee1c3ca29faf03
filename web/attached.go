package web

import (
	"context"
	"slices"
	"time"

	"reasonix/agent/attach"
	"reasonix/agent/log/catalog"
	"reasonix/tools/sandbox"
	"reasonix/web/ui"
)

// AttachedServer is another server as the sidebar shows it.
type AttachedServer struct {
	// Path starts the ids of its conversations.
	Name, Path string
	attach.Listing
}

// sidebarRows is how many of a server's conversations the sidebar has room for.
const sidebarRows = 6

// rows are the conversations worth listing, up to a limit that spares those at work
// and the one that is open.
func (s AttachedServer) rows(current string, limit int) (rows []Row, more bool) {
	for _, c := range s.Conversations {
		row := Row{
			ID: c.ID, Label: c.Label, Updated: time.UnixMilli(c.Updated),
			Running: c.Status == catalog.Running && s.Problem == nil, Waiting: c.Status == catalog.Waiting && s.Problem == nil,
		}
		switch {
		case c.ID == current, (row.Running || row.Waiting) && len(rows) < 3*limit:
		case c.Archived, c.Messages == 0 && c.Title == "":
			continue
		case len(rows) >= limit:
			more = true
			continue
		}
		rows = append(rows, row)
	}
	return rows, more
}

// Attached is a conversation on another server.
type Attached struct {
	// Server is the name of that server, and Link the conversation's address there.
	Server, Link string
	attach.View
}

// Conversation fits it to the views of a local one. Began is as in Conversation.
func (a Attached) Conversation(began int64) Conversation {
	return Conversation{State: a.State, Sandbox: a.Sandbox, Models: a.Models, Began: began, attached: &a}
}

// basic is set where there is nothing to pick but a preset, and no files are taken.
func (c Conversation) basic() bool { return c.attached != nil && c.attached.Basic }

func (c Conversation) drivable() bool { return c.attached == nil || c.attached.Drivable() }

func (c Conversation) placeholder(ctx context.Context) string {
	if c.attached != nil {
		return ui.T(ctx, "Ask on %s", c.attached.Server)
	}
	return ui.T(ctx, "Ask, / for commands, @ for files")
}

// AttachedRegions is Regions for a conversation on another server.
func (c Conversation) AttachedRegions() []Region {
	regions := slices.DeleteFunc(c.Regions(), func(r Region) bool { return r.ID == "heading" || r.ID == "cards" })
	return append(regions, Region{"heading", c.attachedHeading()}, Region{"cards", c.attachedCards()}, Region{"attached-note", c.attachedNote()})
}

// Drivable reports whether the screen has a composer. When that changes, the page
// must load again.
func (a Attached) Drivable() bool { return !a.HistoryOnly && !a.Parked }

// reported words a server's sandbox as its own claim, which cannot be checked here.
func (a Attached) reported(ctx context.Context, local enforcement) enforcement {
	switch a.Sandbox.Enforcement {
	case sandbox.Full:
		local.explanation = ui.T(ctx, "%s reports that its commands run inside %s.", a.Server, a.Sandbox.Backend)
	case sandbox.Partial, sandbox.Unavailable:
	default:
		return enforcement{ui.Warn, "shield-alert", ui.T(ctx, "Sandbox unknown"), ui.T(ctx, "%s does not say what confines its commands.", a.Server)}
	}
	return local
}
