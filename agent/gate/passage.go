package gate

import (
	"context"
	"errors"
	"sync"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
	"reasonix/tools"
	"reasonix/tools/egress"
)

// maxCards is how many hosts one command may ask about at a time.
const maxCards = 4

// passage decides about the connections of one command. A person's answer holds for that
// host until the command ends, and connections that come meanwhile share its card.
type passage struct {
	gate    *Gate
	request Request
	command string
	cards   chan struct{}

	mu    sync.Mutex
	asked map[egress.Endpoint]*question
}

// question has its outcome once done is closed.
type question struct {
	done chan struct{}
	// stands is set if a person answered for the whole command, with err or with yes.
	stands bool
	err    error
}

// Passage returns what decides about the connections of a command, for as long as that
// runs. The card gives Call and From.
func (g *Gate) Passage(policy *permission.Policy, card event.Card, command string) egress.Permit {
	p := &passage{gate: g, request: Request{Policy: policy, Card: card}, command: command, cards: make(chan struct{}, maxCards), asked: map[egress.Endpoint]*question{}}
	return p.permit
}

func (p *passage) permit(ctx context.Context, to egress.Endpoint, listed bool) error {
	r := p.request
	r.Action = tools.Connection(to, listed)
	r.Action.Preview = p.command
	for ctx.Err() == nil {
		r.Preset = p.gate.Preset()
		q, card, err := p.join(to, r)
		if errors.Is(err, tools.ErrStale) {
			continue
		} else if q == nil {
			return err
		} else if card != nil {
			p.ask(ctx, to, q, card)
		}
		if <-q.done; q.stands || q.err != nil && !errors.Is(q.err, tools.ErrStale) {
			return q.err
		}
	}
	return ctx.Err()
}

// join returns the question that decides about a connection, and its card if that is yet to be
// shown. One that would pass has none, unless a card for its host still waits, which a wider
// preset must not get round. It judges under the lock, or a grant given in between would be missed.
func (p *passage) join(to egress.Endpoint, r Request) (*question, *pending, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	card, err := p.gate.judge(r)
	q := p.asked[to]
	switch {
	case err != nil || card == nil && (q == nil || q.stands):
		return nil, nil, err
	case q != nil:
		return q, nil, nil
	}
	p.asked[to] = &question{done: make(chan struct{})}
	return p.asked[to], card, nil
}

// ask keeps no answer for the session, which the grant stands for until it is revoked.
func (p *passage) ask(ctx context.Context, to egress.Endpoint, q *question, card *pending) {
	defer close(q.done)
	var decision event.Decision
	select {
	case p.cards <- struct{}{}:
		decision, q.err = p.gate.approve(ctx, card)
		<-p.cards
	case <-ctx.Done():
		q.err = ctx.Err()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if q.stands = decision == event.Once || decision == event.Deny; !q.stands {
		delete(p.asked, to)
	}
}

// Access lists what grants let commands reach beyond their boundary.
func (g *Gate) Access() (actions []tools.Action) {
	_, grants := g.Open()
	for _, grant := range grants {
		if action, ok := grant.grant.Access(); ok {
			actions = append(actions, action)
		}
	}
	return actions
}
