package turn

import (
	"context"
	"slices"

	"reasonix/agent"
	"reasonix/agent/conversation/citation"
	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/providers"
)

// A Turn is the agent.Host of its loop.

// BeforeStep checks the caps, tells the model what has changed, and lets queued
// messages join.
func (t *Turn) BeforeStep(ctx context.Context) error {
	if err := t.team.BeforeStep(); err != nil {
		return err
	}
	// The loop checks each request too. A wait here lets what is sent meanwhile join this one.
	if model, err := t.Model(); err == nil {
		if err := t.Afford(ctx, model); err != nil {
			return err
		}
	}
	t.agent.Sample = t.sampler()
	t.reportServers()
	news := append(StandingNotes(t.Log, t.Workspace), t.toolsNote()...)
	news = slices.Concat(news, t.profilesNote(), t.repositoryNote(ctx), t.errorsNote(ctx))
	if ended := t.Jobs.News(); ended != "" {
		news = append(news, event.Note{Code: "job", Text: ended})
	}
	joined, err := t.Log.Deliver(func(queued []event.User) []event.Payload {
		for _, message := range queued {
			message.Joined = true
			news = append(news, message)
		}
		return news
	})
	for _, message := range append(t.fresh, joined...) {
		if err == nil {
			err = t.expand(ctx, message)
		}
	}
	if t.fresh = nil; err != nil {
		return err
	}
	return t.noteFolders()
}

// sampler returns how a step's reply is to be got, or nil for the plain way.
func (t *Turn) sampler() func(context.Context, agent.Model, providers.Request) (*agent.Reply, error) {
	n := t.Settings().Branch
	if n < 2 {
		return nil
	}
	return team.BestOf{N: n, Agent: t.agent, Record: t.Log.Append, Bill: t.Bill}.Sample
}

// Cite checks a reply's citations.
func (t *Turn) Cite(text string) []event.Citation {
	if text == "" {
		return nil
	}
	return citation.Check(text, t.reader())
}

// Retrying shows a countdown.
func (t *Turn) Retrying(retry *agent.Retry) { t.show(func() { t.retry = retry }) }

// Silent shows a silence where a person looks, which for a subagent is its parent's turn too.
func (t *Turn) Silent(silence *agent.Silence, lasts bool) {
	t.show(func() {
		if t.silences = slices.DeleteFunc(t.silences, func(s *agent.Silence) bool { return s == silence }); lasts {
			t.silences = append(t.silences, silence)
		}
	})
	if t.top != t {
		t.top.Silent(silence, lasts)
	}
}

// Silences lists the requests whose models are silent, the longest first.
func (t *Turn) Silences() []*agent.Silence {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clone(t.silences)
}
