package server

import (
	"net/http"

	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/server/internal/observe"
)

func (s *Server) metrics(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	observe.Write(w, "reasonix_build_info", "The running version.", observe.Labelled("version", s.options.Version, 1))

	h := s.options.Host
	n, in := h.Counters.Read(), map[catalog.Status]int{catalog.Idle: h.Resident()}
	for _, status := range h.Catalog.AtWork() {
		in[status]++
		in[catalog.Idle]--
	}
	observe.Write(w, "reasonix_conversations", "Conversations in memory.", observe.Labelled("status", catalog.Idle, in[catalog.Idle]),
		observe.Labelled("status", catalog.Running, in[catalog.Running]), observe.Labelled("status", catalog.Waiting, in[catalog.Waiting]))
	var turns []observe.Sample
	for _, outcome := range []event.Outcome{event.Done, event.Stopped, event.Interrupted, event.Failed} {
		turns = append(turns, observe.Labelled("outcome", outcome, n.Turns[outcome]))
	}
	observe.Write(w, "reasonix_turns_total", "Turns that have ended.", turns...)
	observe.Write(w, "reasonix_tool_calls_total", "Tool calls that have ended.",
		observe.Labelled("outcome", event.Done, n.Calls-n.FailedCalls), observe.Labelled("outcome", event.Failed, n.FailedCalls))

	used := n.Requests
	observe.Write(w, "reasonix_model_requests_total", "Requests to models.",
		observe.Labelled("price", "known", used.Requests-used.Unpriced), observe.Labelled("price", "unknown", used.Unpriced))
	observe.Write(w, "reasonix_tokens_total", "Tokens, as the providers counted them.", observe.Labelled("kind", "cache_hit", used.CacheHit),
		observe.Labelled("kind", "cache_miss", used.Prompt-used.CacheHit), observe.Labelled("kind", "completion", used.Completion))
	observe.Write(w, "reasonix_cost_usd_total", "The cost of the requests whose price is known.", observe.Sample{Value: used.CostUSD})
	s.requests.WriteMetrics(w)
}
