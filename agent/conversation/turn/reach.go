package turn

import (
	"context"
	"net"
	"slices"
	"strings"

	"reasonix/agent/conversation/pushes"
	"reasonix/agent/log/event"
	"reasonix/tools"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/egress"
)

// extend gives the call a boundary with what a person has let commands reach: for the
// session, and the given actions for this call.
func (k *call) extend(once []tools.Action) {
	t := k.turn
	granted := t.Gate.Access()
	if len(once)+len(granted) == 0 || k.Boundary.Unconfined {
		return
	}
	role := t.binding()
	b := t.newBoundary(reach{k.preset, role})
	var hosts egress.List
	for i, action := range slices.Concat(once, granted) {
		switch {
		case action.Effect == tools.EffectNetwork && i < len(once):
			hosts = append(hosts, egress.ListOf(action.Target)...)
		case action.Effect == tools.EffectNetwork:
			// The gate is still asked about each connection, since a grant can be revoked.
			b.Granted = append(b.Granted, egress.ListOf(action.Target)...)
		case realpath.Of(action.Target) != action.Target: // a link has taken its place
		case action.Effect == tools.EffectRead:
			b = b.Revealing(action.Target)
		case action.Effect == tools.EffectWrite && !role.bound():
			b.Writable = append(b.Writable, action.Target)
		}
	}
	listed := b.Hosts
	b.Hosts = func() egress.List { return slices.Concat(hosts, listed()) }
	k.Boundary = b
}

// passage raises a job's cards under no call, since its own has long returned.
func (k *call) passage(command string, job bool) egress.Permit {
	t := k.turn
	card := event.Card{From: t.role.name()}
	if !job {
		card.Call = k.ID
	}
	return t.Gate.Passage(t.setup.Policy, card, command)
}

// desk makes the pushes of a command. Its cards are raised as those of passage are.
func (k *call) desk(command tools.Command) func(context.Context, net.Conn) {
	t := k.turn
	clerk := pushes.Clerk{Command: command, Gate: t.Gate, Setup: t.setup, Card: event.Card{From: t.role.name()}}
	if !command.Job {
		clerk.Card.Call = k.ID
	}
	return clerk.Serve
}

// sources yields what the model did not write: the person's words, and what the web tools
// brought. The messages to a subagent are the model's.
func (t *Turn) sources(yield func(text string) bool) {
	for _, from := range slices.Compact([]*Turn{t, t.top}) {
		for _, e := range slices.Backward(from.Events()) {
			var text string
			switch p := e.Payload.(type) {
			case event.User:
				if from.role == nil {
					text = p.Text
				}
			case event.Decided:
				text = p.Answer.Text
				for _, choice := range p.Card.Choices { // which the model wrote
					text = strings.ReplaceAll(text, choice, " ")
				}
			case event.ToolResult:
				if !p.Failed && (p.Detail == nil || !p.Detail.FromJob) && (p.Tool == "web_fetch" || p.Tool == "web_search") {
					text = p.Text
				}
			}
			if text != "" && !yield(text) {
				return
			}
		}
	}
}
