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
// in one workspace or with "" in all. The last word may be unfinished. While it waits for
// the index to be built it calls tell, unless that is nil.
func (c *Catalog) Search(ctx context.Context, workspace, query string, tell func(search.Progress)) []Hit {
	hits, _ := c.search(ctx, workspace, search.Query{Text: query, Wait: func(p search.Progress) bool {
		if tell != nil {
			tell(p)
		}
		return true
	}})
	return hits
}

// SearchSoFar is Search in all workspaces, for someone who is watching: it builds the index
// for a moment, from the latest conversation back, and says how far that has got.
func (c *Catalog) SearchSoFar(ctx context.Context, query string) ([]Hit, search.Progress) {
	return c.search(ctx, "", search.Query{Text: query, Wait: func(search.Progress) bool { return false }})
}

func (c *Catalog) search(ctx context.Context, workspace string, q search.Query) ([]Hit, search.Progress) {
	among := slices.DeleteFunc(c.List(), func(s Summary) bool { return workspace != "" && s.Workspace != workspace })
	q.Typing, q.Limit, q.Matches, q.Width = true, maxHits, 1, 140
	hits := []Hit{}
	// It fails only when ctx ends, and nobody is waiting for hits.
	results, progress, _ := c.index.Search(ctx, searchable(among), q)
	for _, result := range results {
		hit := Hit{Summary: among[result.Index]}
		if len(result.Matches) > 0 {
			hit.Snippet, hit.Seq = result.Matches[0].Snippet, result.Matches[0].Seq
		}
		hits = append(hits, hit)
	}
	return hits, progress
}

// Index brings the search index up to date ahead of any search, or stops when ctx ends.
func (c *Catalog) Index(ctx context.Context) { c.index.CatchUp(ctx, searchable(c.List())) }

// Prune takes what deleted conversations said, and their titles, out of the indexes on disk.
func (c *Catalog) Prune() {
	c.index.Prune()
	c.pruneSnapshot()
}

func searchable(among []Summary) []search.Conversation {
	conversations := make([]search.Conversation, len(among))
	for i, s := range among {
		conversations[i] = search.Conversation{ID: s.ID, Title: s.Title}
	}
	return conversations
}
