package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

// Request asks whether an action may go ahead.
type Request struct {
	Action tools.Action
	Policy *permission.Policy
	// Preset is the one by whose boundary the tool judged the action.
	Preset permission.Preset
	// Card gives the Call and From of the card, should one be needed.
	Card event.Card
	// Lasting has the card stored, so that it can be asked again after a restart.
	Lasting bool
	// Approved are the actions of this call that came back with ErrApprovedMeanwhile.
	Approved []tools.Action
}

// ErrApprovedMeanwhile says that a person approved an action after the preset had changed.
// The tool starts again under the new boundary, and is not asked the same again.
var ErrApprovedMeanwhile = fmt.Errorf("approved, but %w", tools.ErrStale)

// approved reports whether a person has said yes to as much as the action would do.
func (r Request) approved() bool {
	now := r.Action
	return slices.ContainsFunc(r.Approved, func(then tools.Action) bool {
		return then.Tool == now.Tool && then.Effect == now.Effect && then.Target == now.Target && then.Diff == now.Diff && then.Preview == now.Preview &&
			(then.Crosses || !now.Crosses) && (then.Secret || !now.Secret)
	})
}

func (g *Gate) standing() (preset permission.Preset, revision int, grants []permission.Grant) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.preset, g.revision, g.granted()
}

// granted needs mu.
func (g *Gate) granted() (grants []permission.Grant) {
	for _, grant := range g.grants {
		grants = append(grants, grant.grant)
	}
	return grants
}

// Allows reports whether an action would go ahead without a card.
func (g *Gate) Allows(policy *permission.Policy, action tools.Action) bool {
	preset, _, grants := g.standing()
	return policy.Decide(action, preset, grants).Decision == permission.Allow
}

// Authorize lets an action go ahead, by rule or by a person's word. Its error is for
// the model to read, or tools.ErrStale if the permissions changed first.
func (g *Gate) Authorize(ctx context.Context, r Request) error {
	card, err := g.judge(r)
	if card == nil {
		return err
	}
	if _, err = g.approve(ctx, card); err == nil && card.overtaken {
		return ErrApprovedMeanwhile
	}
	return err
}

// judge returns the card that a request needs, or else the verdict on it.
func (g *Gate) judge(r Request) (*pending, error) {
	preset, revision, grants := g.standing()
	if preset != r.Preset {
		return nil, tools.ErrStale
	}
	verdict := r.Policy.Decide(r.Action, preset, grants)
	switch {
	case verdict.Decision == permission.Deny:
		return nil, phrase.Errorf("denied: %s", verdict.Reason)
	case verdict.Decision == permission.Allow, r.approved():
		return nil, nil
	}
	card := &pending{Card: r.Card, request: r, grant: verdict.Grant}
	card.Kind, card.Revision, card.Action = event.CardApproval, revision, &r.Action
	if r.Action.Tool == tools.Network {
		card.Kind = event.CardNetwork
	}
	card.Text, card.Phrase = verdict.Reason.String(), verdict.Reason
	if verdict.Grant != nil {
		card.Scope, card.ScopePhrase = verdict.Grant.String(), verdict.Grant.Phrase()
	}
	return card, nil
}

// approve shows a card from judge. The decision is empty if no person made one.
func (g *Gate) approve(ctx context.Context, card *pending) (event.Decision, error) {
	answer, err := g.raise(ctx, card)
	switch {
	case errors.Is(err, ErrUnattended):
		err = fmt.Errorf("denied: this needs a person's approval (%s), and %w; do without it, or say what you need", card.Text, err)
	case err != nil || answer.Decision != event.Deny:
	case answer.Text != "":
		err = phrase.Errorf("the user denied this call, saying: %s", answer.Text)
	default:
		err = phrase.Errorf("the user denied this call; do not try to reach the same end another way")
	}
	return answer.Decision, err
}
