// Package permission decides whether a tool's action runs, waits for a person or
// is refused. Deciding is a pure function of the rules, the preset, the grants
// and the action; enforcing the boundary itself is the sandbox's job.
package permission

import (
	"cmp"
	"slices"
	"sync"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/script"
)

// Decision is what happens to an action.
type Decision int

// The decisions, mildest first.
const (
	Allow Decision = iota
	Ask
	Deny
)

func (d Decision) String() string { return [...]string{"allow", "ask", "deny"}[d] }

// Verdict is a decision with its grounds.
type Verdict struct {
	Decision Decision
	// Rule is the rule that decided, as it was written, or empty.
	Rule string
	// Reason explains an Ask or a Deny, for the card and for the model.
	Reason phrase.Phrase
	// Grant is what answering an Ask with "for this session" would cover. It is
	// nil when the action can only be allowed once.
	Grant *Grant
}

// Policy is a set of rules. It never changes and is safe for concurrent use.
type Policy struct {
	refuseCrossing   bool
	allow, ask, deny []rule
	place            place
}

// NewPolicy compiles rules for the workspace at root. Mode says what happens to
// an action that crosses the boundary and that no rule covers: "deny" refuses
// it, and anything else asks.
func NewPolicy(mode string, allow, ask, deny []string, root string) (*Policy, error) {
	p := &Policy{refuseCrossing: mode == "deny", place: newPlace(root)}
	var errs [3]error
	p.allow, errs[0] = compile(allow, p.place, false)
	p.ask, errs[1] = compile(ask, p.place, true)
	p.deny, errs[2] = compile(deny, p.place, true)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	return p, nil
}

// request is an action being judged.
type request struct {
	tools.Action
	// script parses a command when a rule or a grant first needs it.
	script func() *script.Script
}

// Decide judges an action: deny rules first, then ask rules, then allow rules,
// then the preset. A grant answers only the question that it was given for.
func (p *Policy) Decide(action tools.Action, preset Preset, grants []Grant) Verdict {
	req := request{action, sync.OnceValue(func() *script.Script { return script.Parse(action.Target) })}
	denied, doubted := restricting(p.deny, req)
	switch {
	case len(denied) > 0:
		reason := phrase.New("the rule %s forbids it", denied[0])
		if action.Effect == tools.EffectCommand && req.script().Unread != "" {
			reason = phrase.New("%s (the command could not be parsed in full; check its syntax)", reason)
		}
		return Verdict{Decision: Deny, Rule: denied[0], Reason: reason}
	case len(doubted) > 0:
		return Verdict{Decision: Deny, Rule: doubted[0], Reason: doubt(doubted[0])}
	case action.Effect == tools.EffectMemory:
		return Verdict{Decision: Ask, Reason: phrase.New("changing memory always needs a person")}
	}
	verdict := p.fallback(req, preset, grants)
	asking, doubted := restricting(p.ask, req)
	if len(doubted) > 0 && verdict.Decision != Deny {
		return Verdict{Decision: Ask, Rule: doubted[0], Reason: doubt(doubted[0])}
	}
	for _, text := range asking {
		answers := slices.DeleteFunc(slices.Clone(grants), func(g Grant) bool { return !slices.Contains(g.rules, text) })
		if !granted(answers, req) {
			verdict = Verdict{Decision: Ask, Rule: text, Reason: phrase.New("the rule %s asks first", text)}
			break
		}
	}
	if verdict.Decision == Ask && len(doubted) == 0 {
		verdict.Grant = p.grantFor(req, crosses(action, preset), asking)
	}
	return verdict
}

func doubt(rule string) phrase.Phrase {
	return phrase.New("what this command runs is only known when it runs, and could match the rule %s; write the command out to avoid this", rule)
}

// fallback judges an action that no deny or ask rule catches.
func (p *Policy) fallback(req request, preset Preset, grants []Grant) Verdict {
	if !crosses(req.Action, preset) {
		return Verdict{Decision: Allow}
	}
	if text := p.allowing(req); text != "" {
		return Verdict{Decision: Allow, Rule: text}
	}
	if granted(slices.DeleteFunc(slices.Clone(grants), func(g Grant) bool { return !g.crosses }), req) {
		return Verdict{Decision: Allow}
	}
	why := req.Crossing()
	if why.IsZero() {
		why = phrase.New("this goes beyond the %s preset", preset.phrase())
	}
	if p.refuseCrossing {
		return Verdict{Decision: Deny, Reason: phrase.New(`%s, and [permissions] mode is "deny"`, why)}
	}
	return Verdict{Decision: Ask, Reason: why}
}

func crosses(action tools.Action, preset Preset) bool {
	changes := action.Effect == tools.EffectWrite || action.Effect == tools.EffectExternal && !action.ReadOnly
	return preset != FullAccess && (action.Crosses || action.Escalation != "" || changes && preset != WorkspaceWrite)
}

// restricting returns the rules that catch a request, and those that might.
func restricting(rules []rule, req request) (sure, unsure []string) {
	for _, r := range rules {
		switch r.catches(req) {
		case yes:
			sure = append(sure, r.text)
		case maybe:
			unsure = append(unsure, r.text)
		}
	}
	return sure, unsure
}

// allowing returns an allow rule if such rules cover all of a request.
func (p *Policy) allowing(req request) (text string) {
	find := func(covers func(rule) bool) bool {
		i := slices.IndexFunc(p.allow, func(r rule) bool { return r.names(req.Action) && covers(r) })
		if i >= 0 {
			text = p.allow[i].text
		}
		return i >= 0
	}
	if req.Effect != tools.EffectCommand {
		find(func(r rule) bool { return r.covers(req.Action) })
		return text
	}
	if req.Escalation != "" || !req.script().Every(func(c script.Command) bool { return find(func(r rule) bool { return r.command.covers(c) }) }) {
		return ""
	}
	return text
}

// Conceals reports whether a rule keeps a real path out of searches and
// listings. Ask rules count, since a search cannot stop to ask about each file.
func (p *Policy) Conceals(realPath string) bool {
	hides := func(r rule) bool { return r.family == tools.EffectRead && r.specific && r.path.matches(realPath) }
	return slices.ContainsFunc(p.deny, hides) || slices.ContainsFunc(p.ask, hides)
}

// Denies reports whether a rule refuses every call of a tool, so that there is
// no use in offering it.
func (p *Policy) Denies(tool string) bool {
	action := tools.Action{Tool: tool, Effect: effectOf(tool)}
	return slices.ContainsFunc(p.deny, func(r rule) bool { return !r.specific && r.names(action) })
}
