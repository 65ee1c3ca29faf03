package agent

import (
	"context"
	"errors"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/providers"
)

// maxLessons bounds the refusals of one step that the loop learns from.
const maxLessons = 3

// step gets the next reply and stores it. A refusal that teaches something
// about the model, its real window or its blindness, leads to another request.
func (a *Agent) step(ctx context.Context) (*Reply, error) {
	var overflow error
	for lessons := 0; ; lessons++ {
		before := a.history.size
		model, err := a.prepare(ctx)
		if err != nil {
			return nil, err
		}
		if overflow != nil && a.history.size >= before {
			return nil, a.cramped(overflow)
		}
		reply, err := a.sample(ctx, model, a.history.request(model))
		if err == nil {
			return reply, a.keep(model, reply)
		}
		if reply != nil && (reply.Text != "" || reply.Reasoning != "") {
			// Stopped half-way: the words so far are kept, the calls are not.
			partial := event.Assistant{Text: reply.Text, Reasoning: reply.Reasoning, ThoughtMillis: reply.ThoughtMillis, Partial: true}
			return nil, errors.Join(err, a.log.Append(partial))
		}
		refusal, ok := errors.AsType[*providers.Error](err)
		switch {
		case !ok || lessons == maxLessons:
		case refusal.Fault == providers.FaultImages:
			overflow, err = nil, a.learnBlindness(model)
		case refusal.Fault == providers.FaultOverflow && model.Window > 0:
			overflow, err = refusal, a.learnWindow(model, refusal)
		}
		if err != nil {
			return nil, err
		}
	}
}

// prepare brings the history up to date and inside the model's window.
func (a *Agent) prepare(ctx context.Context) (Model, error) {
	model, err := a.model()
	if err != nil {
		return model, err
	}
	return model, a.fit(ctx, model)
}

func (a *Agent) model() (Model, error) {
	a.history.catchUp()
	return a.host.Model()
}

func (a *Agent) sample(ctx context.Context, model Model, req providers.Request) (*Reply, error) {
	if a.Sample != nil {
		return a.Sample(ctx, model, req)
	}
	return audience{a.log.Broadcast, a.host.Retrying, a.history.steps > 0}.ask(ctx, model, req)
}

func (a *Agent) keep(model Model, reply *Reply) error {
	a.repair(reply)
	request := model.Account(event.ForStep, reply)
	request.Miss = a.history.cache.explain(model, reply.Usage)
	request.Effort = model.Effort
	if err := a.host.Bill(request); err != nil {
		return err
	}
	if strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0 {
		// Providers refuse a history that holds an empty reply.
		a.log.Broadcast(event.Discarded{})
		return nil
	}
	return a.log.Append(event.Assistant{
		Text: reply.Text, Reasoning: reply.Reasoning, ThoughtMillis: reply.ThoughtMillis,
		Calls: reply.Calls, Opaque: reply.Opaque, Citations: a.host.Cite(reply.Text),
	})
}
