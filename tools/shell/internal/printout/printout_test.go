package printout

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func render(raw string, chunk int) (string, bool) {
	var p Printout
	for piece := range slices.Chunk([]byte(raw), chunk) {
		p.Write(piece)
	}
	return p.Text("[cut]")
}

func TestRedrawnLinesShowTheirLastState(t *testing.T) {
	for raw, want := range map[string]string{
		"a\r\nb\r\r\nc\r": "a\nb\nc",
		strings.Repeat("\r\x1b[32mfetching 50%\x1b[0m", 20_000) + "\rdone\n":    "done\n",
		"top\na 1\nb 1\n\x1b[2Aa 2\x1b[K\nb 2\x1b[K\nend\n":                     "top\na 2\nb 2\nend\n",
		"a 1\nb 1\n\x1b[2A\x1b[2K\ra 2\r\x1b[2Bend\n":                           "a 2\nb 1\nend\n",
		"keep\nx\ny\n\x1b[2F\x1b[Jz\n":                                          "keep\nz\n",
		"\x1b[?25lwait |\b/\b-\bok\x1b[?25h\n⠋ x\x1b[1G\x1b[0Kfine\n":           "wait ok\nfine\n",
		"at \x1b71%\x1b82%\x1b8\n":                                              "at 2%\n",
		"\x1b]8;;http://x\x1b\\link\x1b]8;;\a \x1b(BN\bN\x00\n\x1b]0;open\nb\n": "link N␀\n\nb\n",
		"first\n\x1b[2J\x1b[Hsecond\n":                                          "first\nsecond\n",
		"one\rtwo":                                                              "two\n[Text before a carriage return is left out.]\n",
		"Gr\xf6\xdfe\n汉字\n":                                                     "Größe\n汉字\n[Not UTF-8; read as windows-1252, which is a guess. For another, pipe through iconv -f.]\n",
	} {
		for _, chunk := range []int{1, 1 << 20} {
			if got, cut := render(raw, chunk); got != want || cut {
				t.Errorf("%.60q gave %.200q, want %q", raw, got, want)
			}
		}
	}
}

func TestALongLogKeepsItsFailures(t *testing.T) {
	failures := []string{
		"    sum_test.go:9: got 3, want 4\n--- FAIL: TestSum (0.00s)", "FAILED tests/test_a.py::test_b - assert 1 == 2", "not ok 7 - adds",
		"error[E0308]: mismatched types\n --> src/main.rs:4:5", "src/a.c:3:1: error: expected ';'", "  ● Cart › adds an item\n\n    Expected: 2",
		"Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'x'", "./a.go:3:2: declared and not used: x", "FATAL could not bind",
	}
	var log strings.Builder
	for _, failure := range append(failures, "") {
		for n := range 1000 {
			fmt.Fprintf(&log, "--- PASS: TestError/failed_%c%c\n12:%d ERROR retry %[3]d failed\n", 'a'+n%26, 'a'+n/26%26, n)
		}
		log.WriteString(failure + "\n")
	}
	got, cut := render(log.String()+"the end", 4096)
	for _, want := range append(failures, "[cut]", "more such lines", "the end") {
		if !cut || !strings.Contains(got, want) {
			t.Errorf("%q is missing", want)
		}
	}
}

func TestAnyStreamGivesCleanTextOfBoundedSize(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "汉😀", "\n", "\r", "\b", "\x1b", "[", "2A", "K", "7", "8", "\xff", "\x00", "FAIL ", "error 1", strings.Repeat("x", 400)})
	rapid.Check(t, func(t *rapid.T) {
		raw := strings.Repeat(strings.Join(rapid.SliceOfN(pieces, 0, 12).Draw(t, "pieces"), ""), rapid.IntRange(1, 1500).Draw(t, "times"))
		text, _ := render(raw, rapid.IntRange(1, 999).Draw(t, "chunk"))
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\r\x00") || utf8.RuneCountInString(text) > Max+200 {
			t.Fatalf("unclean or too long (%d): %.80q", utf8.RuneCountInString(text), text)
		}
	})
}

func TestLive(t *testing.T) {
	var l Live
	for _, step := range [][2]string{{"a\n1%", "a\n1%"}, {"\r2%\r3%", "\n3%"}, {"\r\x1b[", ""}, {"Kok \xe6", "\nok "}, {"\xb1\x89\n", "汉\n"}} {
		if l.Write([]byte(step[0])); l.Take() != step[1] {
			t.Errorf("%q did not give %q", step[0], step[1])
		}
	}
}

func BenchmarkPrintout(b *testing.B) {
	piece := []byte(strings.Repeat("compiling the module number 12 of the project\n", 700))
	b.SetBytes(int64(len(piece)))
	var p Printout
	for b.Loop() {
		p.Write(piece)
	}
}
