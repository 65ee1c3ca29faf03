package finder

import (
	"container/heap"
	"iter"
	"strings"
	"unicode/utf8"
)

// What a match earns. A letter earns more where it starts a word or follows the last.
const (
	inName, startsName, wholeStem = 40, 10, 10
	startsWord, adjacent          = 8, 6
	gapCost                       = 2
)

type file struct {
	path, lower string
	// letters has a bit for each byte of lower, which rules most files out at once.
	letters uint64
}

func newFile(path string) file {
	lower := strings.ToLower(path)
	return file{path, lower, lettersOf(lower)}
}

func lettersOf(text string) (bits uint64) {
	for i := range len(text) {
		bits |= 1 << (text[i] % 64)
	}
	return bits
}

// ranked yields the paths that hold the query's letters in order, the best first. Case and
// spaces in the query do not count.
func ranked(files []file, query string) iter.Seq[string] {
	query = strings.TrimPrefix(strings.ToLower(strings.Join(strings.Fields(query), "")), "./")
	letters, wanted := strings.Split(query, ""), lettersOf(query)
	return func(yield func(string) bool) {
		var found matches
		for i, f := range files {
			if f.letters&wanted != wanted || query == "" {
				continue
			}
			if score, ok := f.score(query, letters); ok {
				found = append(found, match{int32(score), int32(len(f.path)), int32(i)})
			}
		}
		// Only the first few are ever asked for, so the rest are not sorted.
		for heap.Init(&found); len(found) > 0 && yield(files[found[0].index].path); {
			heap.Pop(&found)
		}
	}
}

func (f file) score(query string, letters []string) (score int, ok bool) {
	name := strings.LastIndexByte(f.lower, '/') + 1
	if score, ok = f.scoreFrom(name, query, letters); !ok {
		return f.scoreFrom(0, query, letters)
	}
	if rest, starts := strings.CutPrefix(f.lower[name:], query); starts && (rest == "" || rest[0] == '.') {
		score += wholeStem
	}
	if strings.HasPrefix(f.lower[name:], letters[0]) {
		score += startsName
	}
	return score + inName, true
}

// scoreFrom matches from an offset on: the query in one piece if it is there, and otherwise
// each letter as early as it comes.
func (f file) scoreFrom(at int, query string, letters []string) (score int, ok bool) {
	at += max(strings.Index(f.lower[at:], query), 0)
	for i, letter := range letters {
		gap := strings.Index(f.lower[at:], letter)
		if gap < 0 {
			return 0, false
		}
		switch at += gap; {
		case i > 0 && gap == 0:
			score += adjacent
		case f.startsWord(at):
			score += startsWord - min(i, 1)*(gapCost+1)
		default:
			score -= gapCost
		}
		at += len(letter)
	}
	return score, true
}

func (f file) startsWord(at int) bool {
	if at == 0 {
		return true
	}
	switch f.lower[at-1] {
	case '/', '_', '-', '.', ' ':
		return true
	}
	// A few letters change their length with their case, and the offsets then differ.
	return len(f.path) == len(f.lower) && f.path[at] < utf8.RuneSelf && f.path[at] != f.lower[at] && f.path[at-1] == f.lower[at-1]
}

type match struct{ score, length, index int32 }

// matches is a heap with the best on top. Of equals, the shorter path wins.
type matches []match

func (m matches) Len() int      { return len(m) }
func (m matches) Swap(i, j int) { m[i], m[j] = m[j], m[i] }
func (m *matches) Push(x any)   { *m = append(*m, x.(match)) }

func (m matches) Less(i, j int) bool {
	switch a, b := m[i], m[j]; {
	case a.score != b.score:
		return a.score > b.score
	case a.length != b.length:
		return a.length < b.length
	default:
		return a.index < b.index
	}
}

func (m *matches) Pop() any {
	last := (*m)[len(*m)-1]
	*m = (*m)[:len(*m)-1]
	return last
}
