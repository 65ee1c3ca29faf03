package files

import (
	"context"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"
	anchored "github.com/rogpeppe/go-internal/diff"

	"reasonix/tools"
)

const (
	// maxDiff is the most bytes of a diff that go on a card and into the log.
	maxDiff = 1 << 20
	// stretchSize is how much is compared at once. The libraries cannot be stopped meanwhile.
	stretchSize = 256 << 10
)

// describe shows a change to people.
func (c change) describe(ctx context.Context) (tools.Detail, error) {
	detail := tools.Detail{Path: c.path.Display, Created: c.old == nil}
	name := oneLine(strings.TrimPrefix(c.path.Display, "/"))
	from, to := "/dev/null", "b/"+name
	if c.old != nil {
		from = "a/" + name
	}
	var all strings.Builder
	for s := range c.stretches() {
		if err := ctx.Err(); err != nil {
			return detail, err
		}
		diff := compare(from, to, s.before, s.after)
		added, removed := countLines(diff)
		if at := strings.Index(diff, "\n@@"); at >= 0 && all.Len() <= maxDiff {
			if all.Len() == 0 {
				all.WriteString(diff[:at+1])
			}
			all.WriteString(renumber(diff[at+1:], s.line, s.line+detail.Added-detail.Removed))
		}
		detail.Added, detail.Removed = detail.Added+added, detail.Removed+removed
	}
	if detail.Diff = all.String(); all.Len() > maxDiff {
		detail.Diff = detail.Diff[:strings.LastIndexByte(detail.Diff[:maxDiff], '\n')+1] + "\\ The rest of the change is too large to show\n"
	}
	return detail, nil
}

// stretch is some whole lines before and after a change. Line counts those that came before them.
type stretch struct {
	before, after string
	line          int
}

// stretches yields the parts of a large file that its edits touch, or else the whole.
func (c change) stretches() iter.Seq[stretch] {
	return func(yield func(stretch) bool) {
		text := ""
		if c.old != nil {
			text = c.old.Text
		}
		if len(text) <= stretchSize || c.edits == nil {
			yield(stretch{text, c.text, 0})
			return
		}
		// The old text is done up to end, where the new one is longer by growth.
		end, growth, line := 0, 0, 0
		for edits := c.edits; len(edits) > 0; {
			start := end + linesBack(text[end:edits[0].Start])
			line += strings.Count(text[end:start], "\n")
			grown, limit := growth, edits[0].Start+stretchSize
			for end = start; len(edits) > 0 && (edits[0].Start < max(end, limit) || end == len(text)); edits = edits[1:] {
				e := edits[0]
				// Seeking the end anew for each of many edits in one long line would take long.
				if grown += len(e.New) - (e.End - e.Start); e.End >= end || e.End < limit && end-e.End < 1<<10 {
					end = e.End + linesOn(text[e.End:])
				}
			}
			if !yield(stretch{text[start:end], c.text[start+growth : end+grown], line}) {
				return
			}
			growth, line = grown, line+strings.Count(text[start:end], "\n")
		}
	}
}

// linesBack returns where the context of a change at the end of text starts.
func linesBack(text string) int {
	at := len(text)
	for range udiff.DefaultContextLines + 1 {
		if at = strings.LastIndexByte(text[:at], '\n'); at < 0 {
			break
		}
	}
	return at + 1
}

// linesOn returns where the context of a change at the start of text ends.
func linesOn(text string) int {
	rest := text
	for range udiff.DefaultContextLines + 1 {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return len(text) - len(rest)
}

func compare(from, to, before, after string) string {
	diff := udiff.Unified(from, to, before, after)
	// udiff finds the smallest diff only up to about a hundred changed lines, and
	// then marks all that lies between as changed. Anchoring on unique lines scales.
	if added, removed := countLines(diff); added+removed > 50 && before != "" {
		_, other, _ := strings.Cut(string(anchored.Diff(from, []byte(before), to, []byte(after))), "\n")
		if a, r := countLines(other); a+r < added+removed {
			return other
		}
	}
	return diff
}

var hunkStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^@@ -(\d+)(,\d+)? \+(\d+)`) })

// renumber moves hunks down by some lines of the old text and of the new.
func renumber(hunks string, old, new int) string {
	var out strings.Builder
	for line := range strings.Lines(hunks) {
		if m := hunkStart().FindStringSubmatch(line); m != nil {
			from, _ := strconv.Atoi(m[1])
			to, _ := strconv.Atoi(m[3])
			line = fmt.Sprintf("@@ -%d%s +%d%s", from+old, m[2], to+new, line[len(m[0]):])
		}
		out.WriteString(line)
	}
	return out.String()
}

func countLines(diff string) (added, removed int) {
	_, hunks, _ := strings.Cut(diff, "\n@@")
	return strings.Count(hunks, "\n+"), strings.Count(hunks, "\n-")
}
