package slash

import (
	"time"

	"reasonix/agent/conversation/account"
	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

func stats(in invocation) (receipt, error) {
	report, err := in.c.Ledger.Report(time.Now())
	if err != nil {
		return receipt{}, err
	}
	var list listing
	add := func(name phrase.Phrase, t event.Totals) {
		list.add(phrase.New("%s: %s for %d requests, %d tokens in, %d out, %.0f%% cache hits", name, costOf(t), t.Requests, t.Prompt, t.Completion, 100*t.HitRate()))
	}
	add(phrase.New("This conversation"), in.c.State().Totals)
	for i, name := range []phrase.Phrase{phrase.New("Today"), phrase.New("Last 7 days"), phrase.New("Last 30 days"), phrase.New("All time")} {
		add(name, report.Periods[i].Totals.Totals)
	}
	return say(list.phrase()), nil
}

func costOf(t event.Totals) phrase.Phrase {
	cost := phrase.Verbatim(account.Dollars(t.CostUSD))
	if t.Unpriced > 0 {
		return phrase.New("unknown (%s, and %d requests without a price)", cost, t.Unpriced)
	}
	return cost
}
