package files

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"reasonix/tools/files/internal/elision"
)

// explainMiss shows the part of text that is most like old, so that the model can
// correct its edit without reading the file again.
func explainMiss(ctx context.Context, text, old, new string) string {
	const mostLines = 30
	if ctx.Err() != nil {
		return ""
	}
	lines, wanted := strings.Split(strings.TrimSuffix(text, "\n"), "\n"), strings.Split(strings.TrimSuffix(old, "\n"), "\n")
	var out strings.Builder
	if at := strings.Index(text, new); at >= 0 && len(strings.TrimSpace(new)) >= 20 && !strings.Contains(old, new) {
		fmt.Fprintf(&out, "new_string is already at %s. ", lineList(text, []int{at}))
	}
	if p, found := elision.Find(text, old); found && p.Sure {
		fmt.Fprintf(&out, "%q is no wildcard; make one edit for each place. ", p.Line)
	}
	start, found := align(ctx, lines, wanted)
	if !found {
		return out.String() + "Nothing in it is close; read the file."
	}
	lines = lines[start:min(len(lines), start+len(wanted))]
	if strings.Contains(squeeze(strings.Join(lines, "")), squeeze(old)) {
		out.WriteString("Only whitespace differs. ")
	}
	differs := firstDifference(lines, wanted)
	fmt.Fprintf(&out, "The nearest text, which first differs at line %d:", start+differs+1)
	from := max(0, min(differs-mostLines/2, len(lines)-mostLines))
	for i := from; i < min(len(lines), from+mostLines); i++ {
		fmt.Fprintf(&out, "\n%d\t%s", start+i+1, excerpt(lines[i], longestPrefixAt(lines[i], wanted[i]), 500))
	}
	return out.String()
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }

// firstDifference allows for old starting and ending in the middle of a line.
func firstDifference(lines, wanted []string) int {
	for i, line := range lines {
		if line != wanted[i] && !(i == 0 && strings.HasSuffix(line, wanted[i])) {
			return i
		}
	}
	return len(lines) - 1
}

// align finds the line at which wanted fits best. Lines that are equal but for
// spacing vote by their length; failing that, the longest one seeks its likeness.
func align(ctx context.Context, lines, wanted []string) (start int, found bool) {
	offsets := map[string][]int{}
	longest := 0
	for i, line := range wanted {
		if key := squeeze(line); len(key) > 2 && len(offsets[key]) < 4 {
			offsets[key] = append(offsets[key], i)
		}
		if len(strings.TrimSpace(line)) > len(strings.TrimSpace(wanted[longest])) {
			longest = i
		}
	}
	votes := make([]int, len(lines))
	for n, line := range lines {
		if ctx.Err() != nil {
			return 0, false
		}
		key := squeeze(line)
		for _, i := range offsets[key] {
			votes[max(0, n-i)] += len(key)
		}
	}
	if best := slices.Max(votes); best > 0 {
		return slices.Index(votes, best), true
	}
	best, like := 0.25, likeness(strings.TrimSpace(wanted[longest]))
	for n, line := range lines {
		if ctx.Err() != nil {
			return 0, false
		}
		if score := like(strings.TrimSpace(line)); score > best {
			best, start, found = score, max(0, n-longest), true
		}
	}
	return start, found
}

// likeness scores a line, from 0 to 1, by the pairs of bytes that it shares with
// the best stretch of it that is as long as want. Shorter lines win a tie.
func likeness(want string) func(line string) float64 {
	pair := func(s string, i int) uint16 { return uint16(s[i-1])<<8 | uint16(s[i]) }
	lacking := make([]int32, 1<<16)
	for i := 1; i < len(want); i++ {
		lacking[pair(want, i)]++
	}
	width := max(1, len(want)-1)
	return func(line string) float64 {
		shared, most := 0, 0
		leave := func(i int) {
			if lacking[pair(line, i)]++; lacking[pair(line, i)] > 0 {
				shared--
			}
		}
		for i := 1; i < len(line); i++ {
			if i > width {
				leave(i - width)
			}
			if lacking[pair(line, i)]--; lacking[pair(line, i)] >= 0 {
				shared++
			}
			most = max(most, shared)
		}
		for i := max(1, len(line)-width); i < len(line); i++ {
			leave(i)
		}
		return float64(most)/float64(width) - min(float64(len(line)), 1000)/1e6
	}
}

// longestPrefixAt returns where in line the longest start of want occurs.
func longestPrefixAt(line, want string) int {
	n := sort.Search(len(want), func(n int) bool { return !strings.Contains(line, want[:n+1]) })
	return strings.Index(line, want[:n])
}

// excerpt returns about width bytes of a line from around an offset, cut between characters.
func excerpt[Text string | []byte](line Text, at, width int) string {
	from := max(0, min(at-width/3, len(line)-width))
	to := min(len(line), from+width)
	for from > 0 && from < to && !utf8.RuneStart(line[from]) {
		from++
	}
	for to < len(line) && from < to && !utf8.RuneStart(line[to]) {
		to--
	}
	text := string(line[from:to])
	if from > 0 {
		text = "…" + text
	}
	if to < len(line) {
		text += "…"
	}
	return text
}
