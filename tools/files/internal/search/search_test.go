package search

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// compare holds a scan to what the regexp package says of each line.
func compare(t rapid.TB, expr, text string, around, buffer int) {
	p, err := Compile(expr)
	if err != nil {
		return
	}
	fresh := p.scanners.New
	p.scanners.New = func() any {
		s := fresh().(*scanner)
		s.buf = s.buf[:buffer]
		return s
	}
	var lines, want, got []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	for i, line := range lines {
		if slices.ContainsFunc(lines[max(0, i-around):min(len(lines), i+around+1)], p.re.MatchString) {
			want = append(want, fmt.Sprint(i+1, p.re.MatchString(line), line))
		}
	}
	err = p.Scan(context.Background(), strings.NewReader(text), around, func(l Line) {
		got = append(got, fmt.Sprint(l.Number, l.Match, string(l.Text)))
	})
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("%q: %v\ngot  %q\nwant %q", expr, err, got, want)
	}
}

func TestAgreesWithRegexp(t *testing.T) {
	join := func(most int, parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, most), func(s []string) string { return strings.Join(s, "") })
	}
	exprs := join(6, "a", "b", "ab", "B", "é", "汉", ".", "*", "+", "?", "|", "(a|bb)", "(?i)", "^", "$", `\b`, `\B`, `\w`, `\s`, "[^a]", "{2}")
	lines := rapid.SliceOfN(join(8, "a", "b", "A", "B", " ", "é", "É", "汉", "\xff", "\r"), 0, 20)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(lines.Draw(t, "lines"), "\n")
		compare(t, exprs.Draw(t, "expr"), text, rapid.IntRange(0, 2).Draw(t, "around"), rapid.IntRange(1, 200).Draw(t, "buffer"))
	})
}

func TestMoreStatesThanFitInMemory(t *testing.T) {
	random, text := rand.New(rand.NewPCG(1, 2)), make([]byte, 40_000)
	for i := range text {
		text[i] = "ab"[random.IntN(2)]
		if i%500 == 499 {
			text[i] = '\n'
		}
	}
	compare(t, `a[ab]{18}$`, string(text), 0, bufferSize)
}

func TestLineLongerThanTheBuffer(t *testing.T) {
	p, _ := Compile("needle")
	text := strings.Repeat("x", maxLine-3) + "needle" + strings.Repeat("x", maxLine) + "needle\nno\nneedle"
	var got []int
	if err := p.Scan(t.Context(), strings.NewReader(text), 0, func(l Line) { got = append(got, l.Number) }); err != nil || !slices.Equal(got, []int{1, 3}) {
		t.Errorf("lines %v, %v", got, err)
	}
}

func FuzzScan(f *testing.F) {
	f.Add(`(?i)\bfoo|ba[rz]$`, "Foo\r\nx\ny baz\n", uint8(1))
	f.Add(`^\p{Han}+\x{fffd}`, "汉字\xff\n", uint8(6))
	f.Fuzz(func(t *testing.T, expr, text string, n uint8) {
		if strings.ContainsAny(text, "\u212a\u017f") {
			t.Skip("folding these into ASCII is not supported")
		}
		compare(t, expr, text, int(n%3), int(n)+1)
	})
}

func TestAHardMatchIsLocatedUnlessStopped(t *testing.T) {
	p, _ := Compile("[ab]{900}c")
	line := []byte(strings.Repeat(".", 1<<16) + strings.Repeat("a", 900) + "c")
	if got := p.Locate(t.Context(), line, 9); len(got) != 1 || got[0][0] != 1<<16 {
		t.Errorf("got %v", got)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if got := p.Locate(stopped, line, 9); got != nil {
		t.Errorf("after a stop, it read on to %v", got)
	}
}
