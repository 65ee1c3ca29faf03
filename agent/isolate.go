package agent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// blamesHistory reports whether a fault may lie with a message, which would then fail
// every later request. A refusal that gives no reason counts once it has ended a turn
// of a model that used to answer, and comes again.
func (h *History) blamesHistory(model Model, fault providers.Fault) bool {
	switch fault {
	case providers.FaultContent, providers.FaultImage, providers.FaultSize:
		return true
	}
	if h.cache.last == nil || h.cache.last.Model != model.Ref {
		return false
	}
	// A model that has taken an image is not blind, whatever one of its hosts says now.
	sighted := slices.ContainsFunc(h.entries, func(e entry) bool { return e.hasImages() && !h.isFresh(e) })
	return fault == providers.FaultRequest && h.stuck || fault == providers.FaultBlind && sighted
}

// isolate makes a refused request again without one suspect after another. A refusal
// costs nothing, and the first reply is the step's own. Only then is anything logged,
// so a wrong guess withholds nothing. With no success the error is refused.
func (a *Agent) isolate(ctx context.Context, model Model, fault providers.Fault, refused error) (*Reply, error) {
	h := a.history
	for _, t := range h.trials(fault) {
		req, ask := h.requestOf(model, withheld(h.entries, t.changes...)), a.sample
		if t.own {
			ask = a.Ask
		}
		reply, err := ask(ctx, model, req)
		if again, ok := errors.AsType[*providers.Error](err); ok && (again.Fault == fault || again.Fault == providers.FaultRequest) {
			continue
		} else if err != nil {
			return reply, err
		}
		if !t.own {
			return reply, a.withhold(model, t.changes...)
		}
		// The model must not act on a conversation that lacks the user's last word.
		if err := errors.Join(a.host.Bill(model.Account(event.ForNothing, reply)), a.log.Append(t.changes[0])); err != nil {
			return nil, err
		}
		return nil, &Halt{string(fault), phrase.New("the provider of %s refused your message, which is left out from now on; say it in other words, or pick another model and send it again", model.Ref)}
	}
	return nil, refused
}

// withhold logs changes to the view, and tells people of each.
func (a *Agent) withhold(model Model, changes ...event.Withheld) error {
	var payloads []event.Payload
	for _, w := range changes {
		what := a.history.describe(w.Events)
		says := phrase.New("The provider of %s refused %s. That is withheld from the model from now on, and stays in the log.", model.Ref, what)
		switch w.Part {
		case event.PartImages:
			says = phrase.New("The provider of %s refused the images in %s, so they are withheld from the model.", model.Ref, what)
		case event.PartPixels:
			says = phrase.New("The provider of %s found the images in %s too large, so the model gets them at %d pixels.", model.Ref, what, w.Side)
		}
		payloads = append(payloads, w, event.NewNotice(event.Warning, "withheld", says))
	}
	err := a.log.Append(payloads...)
	a.history.catchUp()
	return err
}

// describe names some entries for a person.
func (h *History) describe(ids []int) phrase.Phrase {
	var tools []string
	for _, e := range h.entries {
		if slices.Contains(ids, e.id) && e.isResult() {
			tools = append(tools, e.message.Name)
		}
	}
	switch {
	case len(tools) == 1 && len(ids) == 1:
		return phrase.New("a result of %s", tools[0])
	case len(tools) == len(ids):
		return phrase.New("%d results of %s", len(ids), strings.Join(slices.Compact(slices.Sorted(slices.Values(tools))), ", "))
	case len(ids) == 1:
		return phrase.New("one message")
	}
	return phrase.New("%d messages", len(ids))
}
