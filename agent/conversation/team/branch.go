package team

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"reasonix/agent"
	"reasonix/agent/log/event"
	"reasonix/providers"
)

// MaxBranches is the most replies that may be sampled for one step.
const MaxBranches = 8

// branchTemperature is the least at which the further samples are drawn, since
// equal samples would be paid for and tell nothing.
const branchTemperature = 0.7

var doubt = terms(`maybe|perhaps|possibly|probably|might|not sure|unsure|unclear|uncertain|i guess|i assume|assuming|i wonder|don't know`, `也许|或许|可能|大概|不确定|不清楚|不知道|假设|猜`)

// BestOf samples a step's reply several times at once and keeps one.
type BestOf struct {
	N     int
	Agent *agent.Agent
	// Record stores the candidates, and Bill accounts for each that was not chosen.
	Record func(payloads ...event.Payload) error
	Bill   func(event.Request) error
}

// Sample suits agent.Options.Sample. No candidate's calls run here.
func (b BestOf) Sample(ctx context.Context, model agent.Model, req providers.Request) (*agent.Reply, error) {
	samples, errs := make([]*agent.Reply, b.N), make([]error, b.N)
	var running sync.WaitGroup
	for i := range b.N {
		req := req
		if i > 0 && req.Temperature != nil {
			req.Temperature = new(max(*req.Temperature, branchTemperature))
		}
		running.Go(func() { samples[i], errs[i] = b.Agent.Ask(ctx, model, req) })
	}
	running.Wait()
	var replies []*agent.Reply
	for i, sample := range samples {
		if errs[i] == nil {
			replies = append(replies, sample)
		}
	}
	if len(replies) == 0 {
		return nil, errs[0]
	}
	candidates, chosen := choose(replies)
	for i, reply := range replies {
		if i == chosen {
			continue
		}
		if err := b.Bill(model.Account(event.ForBranch, reply)); err != nil {
			return nil, err
		}
	}
	if err := b.Record(event.Branched{Candidates: candidates}); err != nil {
		return nil, err
	}
	return replies[chosen], nil
}

// choose picks the usable reply that most others agree with, and among those the
// one with the fewest open doubts.
func choose(replies []*agent.Reply) (candidates []event.Candidate, chosen int) {
	for i, reply := range replies {
		c := event.Candidate{Text: reply.Text, Reasoning: reply.Reasoning, Doubts: doubt.count(strings.ToLower(reply.Reasoning + "\n" + reply.Text))}
		for _, call := range reply.Calls {
			c.Calls = append(c.Calls, call.Name)
		}
		for j, other := range replies {
			if j != i && agree(reply, other) {
				c.Agreement++
			}
		}
		candidates = append(candidates, c)
	}
	for i, c := range candidates {
		best := candidates[chosen]
		if cmp.Or(usable(replies[i])-usable(replies[chosen]), c.Agreement-best.Agreement, best.Doubts-c.Doubts) > 0 {
			chosen = i
		}
	}
	candidates[chosen].Chosen = true
	return candidates, chosen
}

func usable(reply *agent.Reply) int {
	if reply.Finish == providers.FinishStop && (len(reply.Calls) > 0 || strings.TrimSpace(reply.Text) != "") {
		return 1
	}
	return 0
}

// agree reports whether two replies make the same calls or, without calls, use
// mostly the same words.
func agree(a, b *agent.Reply) bool {
	if len(a.Calls) > 0 || len(b.Calls) > 0 {
		return slices.Equal(signatures(a.Calls), signatures(b.Calls))
	}
	left, right := wordSet(a.Text), wordSet(b.Text)
	shared := 0
	for word := range left {
		if right[word] {
			shared++
		}
	}
	return 10*shared > 7*(len(left)+len(right)-shared)
}

func signatures(calls []providers.ToolCall) []string {
	var list []string
	for _, call := range calls {
		list = append(list, agent.Signature(call))
	}
	slices.Sort(list)
	return list
}

var word = pattern(`\p{Han}|[\pL\pN]+`)

func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, w := range word().FindAllString(strings.ToLower(text), -1) {
		set[w] = true
	}
	return set
}
