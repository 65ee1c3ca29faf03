package transcript

import (
	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/tools"
)

// ApprovalTitle is the question that an approval asks.
func ApprovalTitle(l i18n.Language, a tools.Action) string {
	switch {
	case a.Escalation == "danger-full-access":
		return l.T("Run this command outside the sandbox?")
	case a.Escalation != "":
		return l.T("Let this command write to the workspace?")
	case a.Tool == tools.Network:
		return l.T("Let a command connect to this host?")
	case a.Tool == tools.RequestAccess && a.Effect == tools.EffectWrite:
		return l.T("Let commands write here?")
	case a.Tool == tools.RequestAccess:
		return l.T("Let commands read these credentials?")
	case a.Effect == tools.EffectPush && a.Destroys:
		return l.T("Force or delete on this remote?")
	case a.Effect == tools.EffectPush:
		return l.T("Push to this remote?")
	case a.Secret:
		return l.T("Show the model these secrets?")
	case a.Effect == tools.EffectCommand:
		return l.T("Run this command?")
	case a.Effect == tools.EffectWrite:
		return l.T("Make this change?")
	case a.Effect == tools.EffectRead:
		return l.T("Read this?")
	case a.Effect == tools.EffectNetwork:
		return l.T("Connect to this address?")
	case a.Effect == tools.EffectMemory:
		return l.T("Change the memory?")
	}
	return l.T("Call %s?", a.Tool)
}

// Decision words the answer to a card.
func Decision(l i18n.Language, m event.Decided) string {
	refused := m.Answer.Decision == event.Deny
	switch kind := m.Card.Kind; {
	case kind == event.CardPlan && !refused:
		return l.T("You approved the plan")
	case kind == event.CardPlan && m.Answer.Text != "":
		return l.T("You asked for a better plan")
	case kind == event.CardPlan:
		return l.T("You cancelled the plan")
	case refused:
		return l.T("You declined")
	case kind == event.CardQuestion || kind == event.CardForm:
		return l.T("You answered")
	}
	return l.T("You allowed")
}

// Asked is what a card was about, in one line.
func Asked(m event.Decided) string {
	switch card := m.Card; {
	case card.Kind == event.CardPlan:
		return ""
	case card.Action != nil && card.Kind == event.CardNetwork:
		return FirstLine(card.From + " " + card.Action.Target)
	case card.Action != nil:
		return FirstLine(card.From + " " + card.Action.Tool + " " + card.Action.Target)
	}
	return FirstLine(m.Card.Text)
}
