package files

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"reasonix/tools/disk/textfile"
)

func numbered(lines, markEvery int) string {
	var text strings.Builder
	for i := range lines {
		if fmt.Fprintf(&text, "line %d of a large file\n", i); i%markEvery == 0 {
			text.WriteString("mark\n")
		}
	}
	return text.String() + "mark"
}

// patched applies a diff, holding it to its line numbers.
func patched(t *testing.T, text, diff string) string {
	old, used := strings.SplitAfter(text+"\n", "\n"), 0
	var out []string
	for line := range strings.Lines(diff[strings.Index(diff, "@@"):]) {
		if m := hunkStart().FindStringSubmatch(line); m != nil {
			from, _ := strconv.Atoi(m[1])
			if out, used = append(out, old[used:from-1]...), from-1; m[3] != strconv.Itoa(len(out)+1) {
				t.Fatalf("%q comes after %d new lines", line, len(out))
			}
		}
		if line[0] == ' ' || line[0] == '-' {
			if used++; old[used-1] != line[1:] {
				t.Fatalf("line %d is %q, not %q", used, old[used-1], line)
			}
		}
		if line[0] == ' ' || line[0] == '+' {
			out = append(out, line[1:])
		}
	}
	return strings.TrimSuffix(strings.Join(append(out, old[used:]...), ""), "\n")
}

func TestTheDiffOfALargeFileIsWholeThoughMadeInStretches(t *testing.T) {
	for _, every := range []int{2, 50, 15_000} {
		for _, edit := range [][2]string{{"mark", "one\ntwo"}, {"mark\n", ""}, {"e\nmark", "e, mark"}} {
			text := numbered(min(every*6000, 31_000), every)
			r := newRig(t, map[string]string{"a": text})
			r.ok("edit_file", args{"path": "a", "old_string": edit[0], "new_string": edit[1], "replace_all": true})
			if patched(t, text, r.call.Detail.Diff) != strings.ReplaceAll(text, edit[0], edit[1]) {
				t.Errorf("the diff of %q in every %d lines gives another text", edit, every)
			}
		}
	}
}

// stoppedLater is a context that ends once it has been asked a number of times.
type stoppedLater struct {
	context.Context
	left int
}

func (s *stoppedLater) Err() error {
	if s.left--; s.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestStopIsHeededInTheMiddleOfALargeEdit(t *testing.T) {
	file, err := textfile.Decode([]byte(numbered(60_000, 2)))
	must(t, err)
	c := change{old: &original{File: file}}
	if _, err := c.replace(&stoppedLater{t.Context(), 100}, "lime 7 off", "x", false, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("the search for the nearest text: %.80v", err)
	}
	_, err = c.replace(t.Context(), "mark", "x", true, nil)
	must(t, err)
	if _, err := c.describe(&stoppedLater{t.Context(), 3}); !errors.Is(err, context.Canceled) {
		t.Errorf("the diff: %v", err)
	}
}
