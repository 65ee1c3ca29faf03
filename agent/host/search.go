package host

import (
	"slices"

	"reasonix/agent/log/search"
)

// maxHits is how many conversations a search returns.
const maxHits = 50

// Hit is a conversation that matches a search.
type Hit struct {
	Summary
	// Snippet is the text around the best match, in the event numbered Seq. Both
	// are empty if only the title matches.
	Snippet string `json:"snippet"`
	Seq     int    `json:"seq"`
}

// Search finds the conversations that hold every word of the query, the best
// first. The last word may be unfinished.
func (h *Host) Search(query string) []Hit {
	all := h.List()
	h.index.Retain(h.searchable(all))
	return h.hits(all, query)
}

// SearchIn is Search among the conversations of one workspace.
func (h *Host) SearchIn(workspace, query string) []Hit { return h.hits(h.listIn(workspace), query) }

func (h *Host) listIn(workspace string) []Summary {
	return slices.DeleteFunc(h.List(), func(s Summary) bool { return s.Workspace != workspace })
}

func (h *Host) hits(among []Summary, query string) []Hit {
	hits := []Hit{}
	// It fails only while the host closes, when nobody is waiting for hits.
	results, _ := h.index.Search(h.ctx, h.searchable(among), search.Query{Text: query, Typing: true, Limit: maxHits, Matches: 1, Width: 140})
	for _, result := range results {
		hit := Hit{Summary: among[result.Index]}
		if len(result.Matches) > 0 {
			hit.Snippet, hit.Seq = result.Matches[0].Snippet, result.Matches[0].Seq
		}
		hits = append(hits, hit)
	}
	return hits
}

func (h *Host) searchable(among []Summary) []search.Conversation {
	conversations := make([]search.Conversation, len(among))
	for i, s := range among {
		conversations[i] = search.Conversation{Log: h.store.LogPath(s.ID), Title: s.Title}
	}
	return conversations
}
