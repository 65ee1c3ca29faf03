package tui

import (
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

func (m *chat) stance() stance {
	return stance{permission.Preset(m.state.Preset), m.state.Mode == event.ModePlan}
}

func (m *chat) cycleStance() {
	switch now := m.stance(); {
	case now.plan:
		m.adopt(readOnly)
	case now == readOnly:
		m.adopt(workspaceWrite)
	case now == workspaceWrite:
		m.adopt(yolo)
	default:
		m.adopt(planning)
	}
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
	if to == yolo {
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
