package agent

import (
	"context"
	"errors"
	"strings"

	"reasonix/agent/internal/textcall"
	"reasonix/agent/log/event"
	"reasonix/providers"
)

// maxLessons bounds the refusals of one step that the loop learns from. Each tool's
// schema may take two more.
const maxLessons = 5

// step gets the next reply and stores it. A refusal that teaches something about the
// model, or that leaving something out can cure, leads to another request.
func (a *Agent) step(ctx context.Context) (*Reply, error) {
	h := a.history
	// tooLong is the last refusal, if only a shorter history can cure it. One for its bytes
	// says nothing of the window, so room stands in for that in this step alone.
	var tooLong error
	room := 0
	for lessons, schemas := 0, 2*len(h.tools); ; {
		before := h.size
		model, err := a.prepare(ctx, room)
		if err != nil {
			return nil, err
		}
		if tooLong != nil && h.size >= before {
			return nil, a.cramped(tooLong)
		}
		reply, err := a.sample(ctx, model, h.request(model))
		if refusal, ok := errors.AsType[*providers.Error](err); ok && h.blamesHistory(model, refusal.Fault) {
			reply, err = a.isolate(ctx, model, refusal.Fault, err)
		}
		if err == nil {
			return reply, a.keep(model, reply)
		}
		if reply != nil {
			return nil, errors.Join(err, a.keepWords(reply))
		}
		refusal, ok := errors.AsType[*providers.Error](err)
		if tooLong = nil; ok && refusal.Fault == providers.FaultSchema && schemas > 0 {
			schemas--
		} else {
			lessons++
		}
		switch {
		case !ok || lessons > maxLessons:
		case refusal.Fault == providers.FaultSchema:
			err = a.learnSchema(model, refusal)
		case refusal.Fault == providers.FaultBlind:
			err = a.learnBlindness(model)
		case refusal.Fault == providers.FaultOverflow && model.Window > 0:
			tooLong, err = refusal, a.learnWindow(model, refusal)
		case refusal.Fault == providers.FaultSize && model.Window > 0 && h.size > h.prefixBytes():
			tooLong, room, err = refusal, h.tokens(), nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// prepare brings the history up to date, and inside the model's window or, if it is
// not zero, a smaller room.
func (a *Agent) prepare(ctx context.Context, room int) (Model, error) {
	model, err := a.model()
	if err != nil {
		return model, err
	}
	narrowed := model
	if room > 0 {
		narrowed.Window = min(model.Window, room)
	}
	return model, a.fit(ctx, narrowed)
}

func (a *Agent) model() (Model, error) {
	a.history.catchUp()
	return a.host.Model()
}

func (a *Agent) sample(ctx context.Context, model Model, req providers.Request) (*Reply, error) {
	if a.Sample != nil {
		return a.Sample(ctx, model, req)
	}
	asker := a.asker(model)
	asker.show, asker.answered = a.log.Broadcast, a.history.steps > 0
	return asker.ask(ctx, model, req)
}

// keepWords stores a reply that was stopped half-way, without its calls.
func (a *Agent) keepWords(reply *Reply) error {
	text, _ := textcall.Recover(reply.Text, a.history.tools)
	if text, _ = textcall.CutBroken(text); text == "" && reply.Reasoning == "" {
		return nil
	}
	return a.log.Append(event.Assistant{Text: text, Reasoning: reply.Reasoning, ThoughtMillis: reply.ThoughtMillis, Partial: true})
}

func (a *Agent) keep(model Model, reply *Reply) error {
	h := a.history
	a.repair(reply)
	if reply.Finish == providers.FinishFiltered {
		reply.answers = h.among(event.PartContent, h.isFresh, entry.isResult)
	}
	request := model.Account(event.ForStep, reply)
	if request.Effort = model.Effort; !reply.estimated {
		request.Miss = h.cache.explain(model, reply.Usage)
		if err := a.noticeTruncation(model, reply.Usage); err != nil {
			return err
		}
	}
	if err := a.host.Bill(request); err != nil {
		return err
	}
	if strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0 {
		// Providers refuse a history that holds an empty reply.
		a.log.Broadcast(event.Discarded{})
		return nil
	}
	a.showRest(reply)
	return a.log.Append(event.Assistant{
		Text: reply.Text, Reasoning: reply.Reasoning, ThoughtMillis: reply.ThoughtMillis,
		Calls: reply.Calls, Opaque: reply.Opaque, Citations: a.host.Cite(reply.Text),
	})
}

// showRest makes the deltas of a reply add up to its repaired text.
func (a *Agent) showRest(reply *Reply) {
	rest, extends := strings.CutPrefix(reply.Text, reply.shown)
	if !extends && strings.TrimSpace(reply.shown) == reply.Text {
		return
	} else if !extends {
		a.log.Broadcast(event.Discarded{})
	}
	if rest != "" {
		a.log.Broadcast(event.Delta{Text: rest})
	}
}
