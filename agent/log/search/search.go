package search

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	"reasonix/agent/log/event"
)

// titleCount is how many mentions a word in the title is worth.
const titleCount = 8

// Conversation is one of those to search.
type Conversation struct {
	ID, Title string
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
	// Wait is asked from time to time while the index is not whole. If it says no, the
	// results are those so far. Nil always waits.
	Wait func(Progress) bool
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
	index  int
	log    *indexedLog
	length int
	terms  termSet
	counts []float64
	score  float64
	// passages are filled in only for a result.
	passages []holding
}

// holding is a passage, and those of the pattern's terms that it has.
type holding struct {
	passage
	terms termSet
}

func (c *candidate) count(p *pattern, term, n int) {
	if c.counts == nil {
		c.counts = make([]float64, len(p.terms))
	}
	c.terms |= 1 << term
	c.counts[term] += float64(n)
}

// Search returns the conversations that match, the best first, and equally good
// ones in the order given. It fails only when ctx ends.
func (x *Index) Search(ctx context.Context, among []Conversation, q Query) ([]Result, Progress, error) {
	p := compile(q.Text, q.Typing)
	if len(p.terms) == 0 {
		return nil, Progress{}, nil
	}
	var best []*candidate
	var progress Progress
	for answered := false; !answered; {
		progress = x.advance(ctx, among, func(v *view, progress Progress) {
			if !progress.Whole() && (q.Wait == nil || q.Wait(progress)) {
				return
			}
			var damaged *segment
			if best, damaged = v.rank(among, p, q); damaged == nil {
				answered = true
				return
			}
			// With no piece alive it is dropped, and its logs are read again.
			for _, piece := range damaged.pieces {
				piece.live = false
			}
		})
		if err := ctx.Err(); err != nil {
			return nil, progress, err
		}
	}
	results := make([]Result, len(best))
	var readers sync.WaitGroup
	for i, c := range best {
		readers.Go(func() { results[i] = Result{c.index, c.matches(x.Log(c.log.id), p, q)} })
	}
	readers.Wait()
	return results, progress, nil
}

// rank returns the best conversations that match, or else a segment that cannot be read.
func (v *view) rank(among []Conversation, p *pattern, q Query) (found []*candidate, damaged *segment) {
	byID, length := make(map[string]*candidate, len(among)), 1
	for i, conversation := range among {
		c := &candidate{index: i, log: v.logs[conversation.ID]}
		if !c.log.exists {
			continue
		}
		for _, piece := range c.log.chain {
			c.length += piece.length
		}
		for term := range p.in(conversation.Title).each {
			c.count(p, term, titleCount)
		}
		byID[conversation.ID], found, length = c, append(found, c), length+c.length
	}
	held := map[*segment][]termSet{}
	for _, s := range v.segments {
		if held[s] = s.find(p, byID); held[s] == nil {
			return nil, s
		}
	}
	p.weigh(found, len(byID))
	found = slices.DeleteFunc(found, func(c *candidate) bool { return c.terms == 0 || q.Typing && !p.satisfied(c.terms) })
	for _, c := range found {
		c.score = p.score(c.counts, float64(c.length*len(byID))/float64(length))
	}
	slices.SortFunc(found, func(a, b *candidate) int { return cmp.Or(cmp.Compare(b.score, a.score), a.index-b.index) })
	found = found[:min(len(found), q.Limit)]
	for _, c := range found {
		for _, piece := range c.log.chain {
			for i := piece.first; i < piece.end; i++ {
				if terms := held[piece.in][i]; terms != 0 {
					c.passages = append(c.passages, holding{piece.in.passages[i], terms})
				}
			}
		}
	}
	return found, nil
}

// find counts the pattern's terms for the candidates, and returns those of each passage,
// or nil if the segment is damaged.
func (s *segment) find(p *pattern, byID map[string]*candidate) []termSet {
	held, counts := make([]termSet, len(s.passages)), make([]int, len(s.passages))
	for i := range p.terms {
		clear(counts)
		if s.scan(&p.terms[i], p.open&(1<<i) != 0, func(_ *term, postings []byte) {
			s.each(postings, func(passage, magnitude int) { counts[passage] += 1 << magnitude })
		}) != nil {
			return nil
		}
		for passage, n := range counts {
			if of := s.passages[passage].of; n > 0 && of.live && byID[of.id] != nil {
				byID[of.id].count(p, i, n)
				held[passage] |= 1 << i
			}
		}
	}
	return held
}

// matches reads the candidate's best passages back, and picks their best events.
func (c *candidate) matches(path string, p *pattern, q Query) []Match {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	slices.SortStableFunc(c.passages, func(a, b holding) int { return cmp.Compare(p.weight(b.terms), p.weight(a.terms)) })
	var entries []entry
	weights := map[int]float64{}
	for _, in := range c.passages[:min(len(c.passages), q.Matches)] {
		for e := range entriesIn(f, in.start, in.end) {
			found := p.in(e.text)
			if found == 0 || in.of.skips(e) {
				continue
			}
			entries, weights[e.seq] = append(entries, e), p.weight(found)
			// No later event of the passage can hold more than all of its terms.
			if q.Matches == 1 && found == in.terms {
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
