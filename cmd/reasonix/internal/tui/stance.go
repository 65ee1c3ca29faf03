package tui

import (
	"cmp"
	"time"

	tea "charm.land/bubbletea/v2"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
)

// stance is a stop of the Shift+Tab cycle: a preset, in Plan mode or out of it.
type stance struct {
	preset permission.Preset
	plan   bool
}

var (
	readOnly       = stance{preset: permission.ReadOnly}
	workspaceWrite = stance{preset: permission.WorkspaceWrite}
	yolo           = stance{preset: permission.FullAccess}
	// Plan follows YOLO in the cycle, and must not inherit its access.
	planning = stance{preset: permission.WorkspaceWrite, plan: true}
)

// settleAfter is how long a person rests on a stop before it takes effect.
const settleAfter = time.Second

// stance is the one in force.
func (m *chat) stance() stance {
	return stance{permission.Preset(m.state.Preset), m.state.Mode == event.ModePlan}
}

// cycleStance moves on to the next stop, which takes effect only once the person settles
// on it. A pause does not settle on YOLO, which lies on the way to Plan.
func (m *chat) cycleStance() tea.Cmd {
	next := planning
	switch now := *cmp.Or(m.choosing, new(m.stance())); {
	case now.plan:
		next = readOnly
	case now == readOnly:
		next = workspaceWrite
	case now == workspaceWrite:
		next = yolo
	}
	if m.choosing = &next; next == yolo {
		return nil
	}
	return tea.Tick(settleAfter, func(time.Time) tea.Msg {
		return then(func() tea.Cmd {
			if m.choosing == &next {
				m.settle()
			}
			return nil
		})
	})
}

func (m *chat) settle() {
	if to := m.choosing; to != nil {
		m.choosing = nil
		m.adopt(*to)
		m.showCards()
	}
}

// settleBy ends the choosing at a key other than Shift+Tab, and reports whether the key
// has done its work with that. The one that confirms YOLO must not answer a card too.
func (m *chat) settleBy(key string) (spent bool) {
	if m.choosing == nil || *m.choosing != yolo {
		m.settle()
		return false
	}
	if key == "esc" || key == "ctrl+c" {
		m.choosing = nil
		return false
	}
	m.settle()
	return key == "ctrl+y" || key == "enter" && (m.dialog != nil || m.composer.Empty())
}

func (m *chat) toggleYOLO() {
	if m.stance().preset == yolo.preset {
		m.adopt(m.beforeYOLO)
	} else {
		m.adopt(yolo)
	}
}

func (m *chat) adopt(to stance) {
	from, change := m.stance(), conversation.Change{Preset: new(string(to.preset))}
	if to == yolo && from != yolo {
		m.beforeYOLO = from
	}
	// A goal runs on under another preset.
	if to.plan {
		change.Mode = new(string(event.ModePlan))
	} else if from.plan {
		change.Mode = new(string(event.ModeNormal))
	}
	m.report(m.conversation.Configure(change))
	m.refresh()
}
