package printout

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// maxQuoted is the bytes of a result that go to failures.
	maxQuoted = 12_000
	// The lines around a failure that are quoted, and the bytes of each.
	linesBefore, linesAfter, lineWidth = 4, 8, 300
	// maxAlike bounds the logged errors that differ only in numbers, and maxHeld those of a grade.
	maxAlike, maxHeld = 2, 200
	// maxJudged keeps a flood of errors from slowing its command.
	maxJudged = 200_000
)

// grade is how surely a line tells of the failure that matters.
type grade int

const (
	verdict grade = iota // of a test or a compiler, or a crash
	logged               // an error that a program may have got over
	harmless
)

var signs = sync.OnceValue(func() (signs [harmless + 1]*regexp.Regexp) {
	for g, pattern := range map[grade]string{
		verdict: `\bFAIL(ED|URE)?\b|^\W*(not ok\b|[Ff]ailed\b|panic:|Traceback \(|E {2,}\S|[✗✕✖✘×●] )|: (fatal )?error\b|^(fatal )?error(\[\w+\])?:|\berror (TS|CS)\d|` +
			`^[\w.]*(Error|Exception):|panicked at|undefined reference|Segmentation fault|^make.*\*\*\*|^\S+\.go:\d+:\d+: `,
		logged:   `(?i)\b(error|fatal|failed|failure|exception)\b|ERR!|\w(Error|Exception):`,
		harmless: `^\W*(ok|PASS|RUN|PAUSE|CONT)\b|\bPASSED\b|\.\.\. ok$|[✓✔]|(?i:\b(0|no) (errors?|failed|failures?)\b[^1-9]*$)`,
	} {
		signs[g] = regexp.MustCompile(pattern)
	}
	return signs
})

// suspect rules most lines out in one pass, by four bytes of a sign in either case.
func suspect(line []byte) bool {
	var recent uint32
	for _, c := range line {
		switch recent = recent<<8 | uint32(c|0x20); recent {
		case 'f'<<24 | 'a'<<16 | 'i'<<8 | 'l', 'e'<<24 | 'r'<<16 | 'r'<<8 | 'o', 'e'<<24 | 'r'<<16 | 'r'<<8 | '!', 'p'<<24 | 'a'<<16 | 'n'<<8 | 'i',
			'f'<<24 | 'a'<<16 | 't'<<8 | 'a', 'x'<<24 | 'c'<<16 | 'e'<<8 | 'p', 't'<<24 | ' '<<16 | 'o'<<8 | 'k', 'e'<<24 | 'b'<<16 | 'a'<<8 | 'c',
			'f'<<24 | 'a'<<16 | 'u'<<8 | 'l', 'n'<<24 | 'd'<<16 | 'e'<<8 | 'f', '.'<<24 | 'g'<<16 | 'o'<<8 | ':', ' '<<24 | '*'<<16 | '*'<<8 | '*':
			return true
		}
	}
	start := bytes.TrimLeft(line, " \t")
	return bytes.HasPrefix(line, []byte("E  ")) || len(start) > 0 && (start[0] == "✗"[0] || start[0] == "×"[0])
}

// line is one line of the stream, with the offset of its start.
type line struct {
	number int
	offset int64
	text   []byte
}

type failure struct {
	line
	// around has the lines before it, itself and those after it.
	around []line
}

// failures picks from a stream the lines that tell of one.
type failures struct {
	// recent has the last lines by their number, the one being read among them.
	recent [linesBefore + 1]line
	number int
	offset int64

	held         [harmless][]failure
	alike        map[uint64]int
	judged, more int
}

func (f *failures) add(text []byte) {
	for len(text) > 0 {
		current := &f.recent[f.number%len(f.recent)]
		end := bytes.IndexByte(text, '\n')
		n := end + 1
		if end < 0 {
			end, n = len(text), len(text)
		}
		current.text = append(current.text, text[:min(end, lineWidth-len(current.text))]...)
		if text, f.offset = text[n:], f.offset+int64(n); n > end {
			f.finish(*current)
			f.number++
			next := &f.recent[f.number%len(f.recent)]
			*next = line{f.number, f.offset, next.text[:0]}
		}
	}
}

func (l line) clone() line { return line{l.number, l.offset, slices.Clone(l.text)} }

var seed = maphash.MakeSeed()

func (f *failures) finish(l line) {
	for _, held := range f.held {
		for i := len(held) - 1; i >= 0 && l.number-held[i].number <= linesAfter; i-- {
			held[i].around = append(slices.Clip(held[i].around), l.clone())
		}
	}
	// The start is shown anyway.
	if l.offset < Max/5-shortLine || f.judged == maxJudged || !suspect(l.text) {
		return
	}
	f.judged++
	all := signs()
	g := grade(slices.IndexFunc(all[:harmless], func(sign *regexp.Regexp) bool { return sign.Match(l.text) }))
	if g < 0 || all[harmless].Match(l.text) {
		return
	}
	shape := l.text
	if g == logged {
		shape = slices.DeleteFunc(slices.Clone(shape), func(c byte) bool { return '0' <= c && c <= '9' })
	}
	key := maphash.Bytes(seed, shape)
	if len(f.held[g]) == maxHeld || f.alike[key] == maxAlike {
		f.more++
		return
	}
	if f.alike == nil {
		f.alike = map[uint64]int{}
	}
	f.alike[key]++
	found := failure{line: l.clone()}
	for n := max(0, l.number-linesBefore); n <= l.number; n++ {
		found.around = append(found.around, f.recent[n%len(f.recent)].clone())
	}
	f.held[g] = append(f.held[g], found)
}

func (f failures) clone() failures {
	for i := range f.recent {
		f.recent[i] = f.recent[i].clone()
	}
	for g := range f.held {
		f.held[g] = slices.Clone(f.held[g])
	}
	f.alike = maps.Clone(f.alike)
	return f
}

// between quotes the failures that start from one offset to another. Verdicts come before
// logged errors, and naming each before the lines around any.
func (f *failures) between(from, to int64) []byte {
	chosen, room, left := map[int]line{}, maxQuoted, f.more
	take := func(l line, reserve int) bool {
		if _, has := chosen[l.number]; has || l.offset < from || l.offset >= to {
			return true
		} else if room-len(l.text)-len("\n…\n") < reserve {
			return false
		}
		chosen[l.number], room = l, room-len(l.text)-len("\n…\n")
		return true
	}
	for _, held := range f.held {
		reserve := room / 3
		for _, found := range held {
			if !take(found.line, reserve) {
				left++
			}
		}
		for _, found := range held {
			for _, l := range found.around {
				if _, named := chosen[found.number]; named {
					take(l, 0)
				}
			}
		}
	}
	var out strings.Builder
	lines := slices.SortedFunc(maps.Values(chosen), func(a, b line) int { return cmp.Compare(a.number, b.number) })
	for i, l := range lines {
		if i > 0 && lines[i-1].number+1 < l.number {
			out.WriteString("…\n")
		}
		if len(l.text) == lineWidth {
			l.text = WholeCharacters(l.text)
		}
		fmt.Fprintf(&out, "%s\n", l.text)
	}
	if left > 0 && len(lines) > 0 {
		fmt.Fprintf(&out, "[And %d more such lines.]\n", left)
	}
	return []byte(out.String())
}
