package secret

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// maxKnown bounds what a workspace full of keys can cost.
const maxKnown = 20_000

// needle is a known secret with the text that must stand around it. A weak one, such
// as the password "postgres", is a secret only beside its name.
type needle struct{ before, value, after string }

func (n needle) text() string { return n.before + n.value + n.after }

// values is a set of needles, filed by their first two bytes. It never changes.
type values struct {
	starts [1 << 10]uint64
	filed  map[uint16][]needle
	count  int
}

func pair(text string) uint16 { return uint16(text[0])<<8 | uint16(text[1]) }

// Learn adds a value that is a secret wherever it shows, such as a provider's key.
// One that could be an ordinary word is left alone.
func (m *Masker) Learn(value string) {
	if isDistinct(value) {
		m.add([]needle{{value: value}})
	}
}

// LearnVariable adds the secrets in a variable's value, if it has any.
func (m *Masker) LearnVariable(name, value string) { m.add(needlesOf(name, name+"=", value)) }

func (m *Masker) add(needles []needle) {
	if m == nil || len(needles) == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	old := m.known.Load()
	next := old
	for _, n := range needles {
		start := pair(n.text())
		if next.count == maxKnown || slices.Contains(next.filed[start], n) || strings.ContainsAny(n.value, "\r\n") || FirstMask(n.value) != "" {
			continue
		}
		if next == old {
			next = &values{old.starts, map[uint16][]needle{}, old.count}
			maps.Copy(next.filed, old.filed)
		}
		next.starts[start/64] |= 1 << (start % 64)
		next.filed[start] = append(slices.Clip(next.filed[start]), n)
		next.count++
	}
	m.known.Store(next)
}

func (v *values) find(text string) (spans []Span) {
	for i := 0; i+1 < len(text) && v.count > 0; i++ {
		start := pair(text[i:])
		if v.starts[start/64]&(1<<(start%64)) == 0 {
			continue
		}
		for _, n := range v.filed[start] {
			rest, before := strings.CutPrefix(text[i:], n.before)
			rest, value := strings.CutPrefix(rest, n.value)
			// The weak password "dev" is not the start of "development".
			if before && value && strings.HasPrefix(rest, n.after) && (n.before == "" || rest == "" || !isAlphanumeric(rest[0])) {
				spans = append(spans, Span{i + len(n.before), len(text) - len(rest)})
			}
		}
	}
	return spans
}

// begun returns where a known value may have begun that the text does not finish.
func (v *values) begun(text string) int {
	for i := max(0, len(text)-overlap); i+1 < len(text); i++ {
		if i > 0 && isAlphanumeric(text[i-1]) && len(text)-i < 4 {
			continue
		}
		if slices.ContainsFunc(v.filed[pair(text[i:])], func(n needle) bool { return strings.HasPrefix(n.text(), text[i:]) }) {
			return i
		}
	}
	return len(text)
}

// merge orders spans and joins those that overlap.
func merge(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	merged := spans[:0]
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.Start < merged[last].End {
			merged[last].End = max(merged[last].End, s.End)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
