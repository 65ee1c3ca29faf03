package catalog

import (
	"context"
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

// Search finds the conversations that hold every word of the query, the best first,
// in one workspace or with "" in all. The last word may be unfinished.
func (c *Catalog) Search(ctx context.Context, workspace, query string) []Hit {
	among := c.List()
	c.index.Retain(c.searchable(among))
	among = slices.DeleteFunc(among, func(s Summary) bool { return workspace != "" && s.Workspace != workspace })
	hits := []Hit{}
	// It fails only when ctx ends, and nobody is waiting for hits.
	results, _ := c.index.Search(ctx, c.searchable(among), search.Query{Text: query, Typing: true, Limit: maxHits, Matches: 1, Width: 140})
	for _, result := range results {
		hit := Hit{Summary: among[result.Index]}
		if len(result.Matches) > 0 {
			hit.Snippet, hit.Seq = result.Matches[0].Snippet, result.Matches[0].Seq
		}
		hits = append(hits, hit)
	}
	return hits
}

func (c *Catalog) searchable(among []Summary) []search.Conversation {
	conversations := make([]search.Conversation, len(among))
	for i, s := range among {
		conversations[i] = search.Conversation{Log: c.Store.LogPath(s.ID), Title: s.Title}
	}
	return conversations
}
