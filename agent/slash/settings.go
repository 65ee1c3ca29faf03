package slash

import (
	"cmp"
	"strconv"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/account"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// The commands that change the conversation's settings, or show them when they have no argument.

// change applies a change if the command was given an argument, and returns the settings.
func (in invocation) change(change conversation.Change) (_ event.Settings, err error) {
	if in.args != "" {
		err = in.c.Configure(change)
	}
	return in.c.Log.Settings(), err
}

func model(in invocation) (receipt, error) {
	if in.args != "" {
		s, err := in.change(conversation.Change{Model: &in.args})
		return say(phrase.New("The model is %s.", code(s.Model))), err
	}
	cfg, err := in.c.Workspace.Config()
	if err != nil {
		return receipt{}, err
	}
	var list listing
	current := in.c.State().Model
	for _, model := range cfg.Models() {
		var remark phrase.Phrase
		if model.Ref == current {
			remark = phrase.New("(in use)")
		} else if !model.HasKey() {
			remark = phrase.New("(no key)")
		}
		list.add(code(model.Ref), remark)
	}
	return say(list.phrase()), nil
}

func effort(in invocation) (receipt, error) {
	s, err := in.change(conversation.Change{Effort: &in.args})
	return say(phrase.New("The effort is %s.", cmp.Or(s.Effort, "auto"))), err
}

func permissions(in invocation) (receipt, error) {
	s, err := in.change(conversation.Change{Preset: &in.args})
	list := listing{phrase.New("The preset is %s.", s.Preset)}
	for _, grant := range in.c.State().Grants {
		list.add(phrase.New("Granted: %s", escaped(grant.Phrase)))
	}
	return say(list.phrase()), err
}

func setCap(in invocation) (receipt, error) {
	usd, err := strconv.ParseFloat(cmp.Or(strings.TrimPrefix(in.args, "$"), "0"), 64)
	if err != nil {
		return receipt{}, refusal.Invalid.Errorf("%q is no amount; write one such as /cap 2.50", in.args)
	}
	s, err := in.change(conversation.Change{CapUSD: &usd})
	if s.CapUSD == 0 {
		return say(phrase.New("This conversation has no cap of its own.")), err
	}
	return say(phrase.New("This conversation pauses at %s.", account.Dollars(s.CapUSD))), err
}
