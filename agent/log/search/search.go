package search

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"sort"

	"reasonix/agent/log/event"
)

// titleCount is how many mentions a word in the title is worth.
const titleCount = 8

// Conversation is one of those to search.
type Conversation struct {
	// Log is the path of its log.
	Log, Title string
}

// Query is what to look for.
type Query struct {
	Text string
	// Typing asks for all of the words, of which the last may be unfinished.
	// Otherwise any of them will do.
	Typing bool
	// Limit bounds the results, and Matches the matches in each.
	Limit, Matches int
	// Width is about how many bytes a snippet has.
	Width int
}

// Result is a conversation that matches.
type Result struct {
	// Index is its place among those searched.
	Index int
	// Matches has the best first. It is empty if only the title matches.
	Matches []Match
}

// Match is an event that holds some of the words.
type Match struct {
	Seq     int
	Type    event.Type
	Snippet string
}

// candidate is what a search has learnt about one conversation.
type candidate struct {
	index    int
	log      *indexedLog
	terms    termSet
	counts   []float64
	passages map[passage]termSet
	score    float64
}

func (c *candidate) count(p *pattern, term, n int) {
	if c.counts == nil {
		c.counts, c.passages = make([]float64, len(p.terms)), map[passage]termSet{}
	}
	c.terms |= 1 << term
	c.counts[term] += float64(n)
}

// Search returns the conversations that match, the best first, and equally good
// ones in the order given. It fails only when ctx ends.
func (x *Index) Search(ctx context.Context, among []Conversation, q Query) ([]Result, error) {
	p := compile(q.Text, q.Typing)
	if len(p.terms) == 0 {
		return nil, nil
	}
	all, err := x.gather(ctx, among, p, q.Typing)
	var results []Result
	for _, c := range all[:min(len(all), q.Limit)] {
		results = append(results, Result{c.index, c.matches(among[c.index].Log, p, q)})
	}
	return results, err
}

// gather brings the index up to date and ranks the conversations that match.
func (x *Index) gather(ctx context.Context, among []Conversation, p *pattern, needAll bool) ([]*candidate, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.compact()
	byLog, length := make(map[*indexedLog]*candidate, len(among)), 1
	for i, conversation := range among {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if log := x.update(conversation.Log); log != nil {
			c := &candidate{index: i, log: log}
			for term := range p.in(conversation.Title).each {
				c.count(p, term, titleCount)
			}
			byLog[log], length = c, length+log.length
		}
	}
	x.postings.find(p, func(term int, at uint32, count int) {
		in := x.passages[sort.Search(len(x.passages), func(i int) bool { return x.passages[i].first > at })-1]
		if c := byLog[in.log]; c != nil {
			c.count(p, term, count)
			c.passages[in] |= 1 << term
		}
	})
	found := slices.Collect(maps.Values(byLog))
	p.weigh(found, len(byLog))
	found = slices.DeleteFunc(found, func(c *candidate) bool { return c.terms == 0 || needAll && !p.satisfied(c.terms) })
	for _, c := range found {
		c.score = p.score(c.counts, float64(c.log.length*len(byLog))/float64(length))
	}
	slices.SortFunc(found, func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), a.index-b.index) })
	return found, nil
}

// matches reads the candidate's best passages back, and picks their best events.
func (c *candidate) matches(path string, p *pattern, q Query) []Match {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	passages := slices.SortedFunc(maps.Keys(c.passages), func(a, b passage) int {
		return cmp.Or(cmp.Compare(p.weight(c.passages[b]), p.weight(c.passages[a])), cmp.Compare(a.start, b.start))
	})
	var entries []entry
	weights := map[int]float64{}
	for _, in := range passages[:min(len(passages), q.Matches)] {
		for e := range entriesIn(f, in.start, in.end) {
			found := p.in(e.text)
			if found == 0 || c.log.skips(e) {
				continue
			}
			entries, weights[e.seq] = append(entries, e), p.weight(found)
			// No later event of the passage can hold more than all of its terms.
			if q.Matches == 1 && found == c.passages[in] {
				break
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(weights[b.seq], weights[a.seq]) })
	var matches []Match
	for _, e := range entries[:min(len(entries), q.Matches)] {
		matches = append(matches, Match{e.seq, e.kind, p.snippet(e.text, q.Width)})
	}
	return matches
}
