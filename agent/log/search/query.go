package search

import (
	"math"
	"math/bits"
	"slices"
)

// termSet has one bit for each term of a pattern, which so holds at most 64.
type termSet uint64

const maxTerms = 64

// pattern is a query cut into terms.
type pattern struct {
	terms []term
	// open are the terms that may be the start of a longer one.
	open termSet
	// needs holds, for each piece of the query, the terms that would satisfy it:
	// a part or its whole identifier, or either pair that a character is in.
	needs []termSet
	// weights are the terms' inverse document frequencies.
	weights []float64
}

// compile cuts a query up. While it is being typed, its last word is open.
func compile(text string, typing bool) *pattern {
	var tokens []token
	tokenise(text, func(t token) {
		if len(tokens) < maxTerms {
			tokens = append(tokens, t)
		}
	})
	p := &pattern{}
	for _, t := range tokens {
		if t.shape == compound || t.shape == pair {
			continue
		}
		var need termSet
		for _, outer := range tokens {
			if (outer.shape == compound || outer.shape == pair) && outer.start <= t.start && t.end <= outer.end {
				need |= p.add(outer, typing && outer.end == len(text))
			}
		}
		// A character that has neighbours would match far too much alone.
		if t.shape != character || need == 0 {
			need |= p.add(t, typing && t.end == len(text))
		}
		p.needs = append(p.needs, need)
	}
	return p
}

func (p *pattern) add(t token, last bool) termSet {
	i := slices.Index(p.terms, t.term)
	if i < 0 {
		i, p.terms = len(p.terms), append(p.terms, t.term)
	}
	if last && t.shape != character && t.shape != pair {
		p.open |= 1 << i
	}
	return 1 << i
}

// match returns the pattern's terms that t stands for.
func (p *pattern) match(t *term) termSet {
	var set termSet
	for i := range p.terms {
		if *t == p.terms[i] || p.open&(1<<i) != 0 && t.hasPrefix(&p.terms[i]) {
			set |= 1 << i
		}
	}
	return set
}

// in returns the pattern's terms that text holds.
func (p *pattern) in(text string) termSet {
	var set termSet
	tokenise(text, func(t token) { set |= p.match(&t.term) })
	return set
}

func (p *pattern) satisfied(by termSet) bool {
	return !slices.ContainsFunc(p.needs, func(need termSet) bool { return need&by == 0 })
}

func (s termSet) each(yield func(int) bool) {
	for ; s != 0 && yield(bits.TrailingZeros64(uint64(s))); s &= s - 1 {
	}
}

func (p *pattern) weight(set termSet) float64 {
	sum := 0.0
	for i := range set.each {
		sum += p.weights[i]
	}
	return sum
}

// weigh sets the weights from how many of all the conversations hold each term.
func (p *pattern) weigh(found []*candidate, all int) {
	holders := make([]float64, len(p.terms))
	for _, c := range found {
		for i := range c.terms.each {
			holders[i]++
		}
	}
	for _, n := range holders {
		p.weights = append(p.weights, math.Log(1+(float64(all)-n+0.5)/(n+0.5)))
	}
}

// score is BM25, with its usual constants, for a conversation whose length is
// the given multiple of the average.
func (p *pattern) score(counts []float64, length float64) float64 {
	const k1, b = 1.2, 0.75
	sum := 0.0
	for i, n := range counts {
		sum += p.weights[i] * n * (k1 + 1) / (n + k1*(1-b+b*length))
	}
	return sum
}
