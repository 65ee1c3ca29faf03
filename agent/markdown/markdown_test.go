package markdown

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"pgregory.net/rapid"
)

// hostile returns texts of about size bytes, each of which has cost a parser far more.
func hostile(size int) map[string]string {
	fill := func(unit string) string { return strings.Repeat(unit, size/2/len(unit)) }
	texts := map[string]string{
		"long reference": "[a]: https://example.com/?" + fill("&") + "\n\n" + fill("[a]\n\n"),
		"long title":     "[a]: b \"" + fill("&") + "\"\n\n" + fill("![a] "),
		"deep emphasis":  fill("*") + "a" + fill("*"),
		"deep images":    fill("![") + fill("](a)"),
		"blank lines":    strings.Repeat("- ", 15) + "a" + fill("\n\n"),
		"escaped pipes":  "|a|\n|-|\n" + fill("|`\\|`|\n") + fill("|`\\|`|\n"),
		"short blocks":   fill(strings.Repeat("[a](", 900)+"\n\n") + fill(strings.Repeat("*a _", 900)+"\n\n"),
	}
	for _, unit := range []string{"[", "[a](", "[a](<", "[a](b \"", "[a]\n", "*a _", "*a **b ", "> ", "- ", "`a``", "\\``\n", "<a", "$a ", `\(`, "a@", "a_", "[a]: b\n"} {
		texts[unit] = fill(unit) + fill(unit)
	}
	return texts
}

// weight returns the bytes that drawing a tree has to write, and its depth.
func weight(n ast.Node) (size, depth int) {
	switch n := n.(type) {
	case *ast.Link:
		size = len(n.Destination) + len(n.Title)
	case *ast.Image:
		size = len(n.Destination) + len(n.Title)
	case *ast.Text:
		size = n.Segment.Len()
	}
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		s, d := weight(child)
		size, depth = size+s, max(depth, d)
	}
	return size, depth + 1
}

func TestATreeIsInLineWithItsText(t *testing.T) {
	for name, text := range hostile(48 << 10) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		size, depth := weight(Parse([]byte(text)))
		runtime.ReadMemStats(&after)
		if allocated := int(after.TotalAlloc - before.TotalAlloc); size > 6*len(text) || depth > 3*maxDepth || allocated > 400*len(text) {
			t.Errorf("%q: %d bytes hold %d, %d deep, and allocate %d", name, len(text), size, depth, allocated)
		}
	}
}

func count(n ast.Node, kind ast.NodeKind) (found int) {
	ast.Walk(n, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && n.Kind() == kind {
			found++
		}
		return ast.WalkContinue, nil
	})
	return found
}

func TestOrdinaryMarkupIsWithinTheLimits(t *testing.T) {
	const line = "See a[0], Vec<T>, $5, a ` tick, [this](a.go:1), [that](<b c.go>) and [the docs][d].\n"
	text := strings.Repeat(strings.ReplaceAll(line, "`", "``x``"), 150) + line + "\n[d]: https://example.com/" + strings.Repeat("a", 150)
	if got := count(Parse([]byte(text)), ast.KindLink); got != 3*151 {
		t.Errorf("%d links", got)
	}
}

func TestARationEndsWithItsBlock(t *testing.T) {
	if got := count(Parse([]byte(strings.Repeat("[a](", 5000)+"\n\n[a](b)")), ast.KindLink); got != 1 {
		t.Errorf("%d links", got)
	}
}

// content lists a tree's words and code, each with the blocks that it lies in.
func content(source []byte, n ast.Node, path string) (items []string) {
	switch n := n.(type) {
	case *gfm.TableHeader:
		return nil
	case *ast.ListItem:
		number := n.Parent().(*ast.List).Start
		for before := n.PreviousSibling(); before != nil && number > 0; before = before.PreviousSibling() {
			number++
		}
		path += fmt.Sprint(number)
	case *ast.Link:
		path += string(n.Destination)
	case *ast.Text:
		for word := range strings.FieldsSeq(string(n.Value(source))) {
			items = append(items, path+" "+word)
		}
	case *ast.FencedCodeBlock:
		for line := range strings.Lines(string(n.Lines().Value(source))) {
			items = append(items, path+" "+string(n.Language(source))+" "+line)
		}
	}
	kind := strings.ReplaceAll(n.Kind().String(), "TextBlock", "Paragraph")
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		items = append(items, content(source, child, path+"/"+kind)...)
	}
	return items
}

func drawBlock(t *rapid.T) string {
	times := rapid.SampledFrom([]int{1, 40, 350}).Draw(t, "times")
	lines := func(line string) string { return strings.Repeat(line+strings.Repeat("w", 40)+"\n", times) }
	var numbered strings.Builder
	for i := range times {
		fmt.Fprintf(&numbered, "%d. %s\n", i+1, strings.Repeat("w", 50))
	}
	block := rapid.SampledFrom([]string{
		lines("So [a link][far] and "), "````go\n" + lines("```\n\n\t# ") + "````\n", "| a | b |\n|:-:|--:|\n" + lines("| 1 | "),
		lines("* "), numbered.String(), strings.Repeat(strings.Repeat("字", 20)+" ", times) + "\n",
	}).Draw(t, "block")
	for _, mark := range rapid.SliceOfN(rapid.SampledFrom([]string{"> ", "- ", "12) "}), 0, 2).Draw(t, "marks") {
		margin := mark
		if mark != "> " {
			margin = strings.Repeat(" ", len(mark))
		}
		block = mark + "Inside\n" + margin + "\n" + margin + strings.ReplaceAll(strings.TrimSuffix(strings.ReplaceAll(block, "\t", "  "), "\n"), "\n", "\n"+margin) + "\n"
	}
	return block
}

func TestSectionsHoldWhatTheWholeHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawBlock(t) + "\n# Next\n" + drawBlock(t) + "\n# End\n[far]: there\n"
		var got []string
		sections := Split(text)
		for _, s := range sections {
			source, tree := s.Parse()
			if got = append(got, content(source, tree, "")...); len(s.Text) > SectionSize {
				t.Fatalf("a section of %d bytes", len(s.Text))
			}
		}
		want := content([]byte(text), Parse([]byte(text)), "")
		for i := range max(len(got), len(want)) {
			if i >= min(len(got), len(want)) || got[i] != want[i] {
				t.Fatalf("in sections %q, whole %q", got[min(i, len(got)-1)], want[min(i, len(want)-1)])
			}
		}
		if len(sections) > 1 && Split(text[:SectionSize+1])[0].Text != sections[0].Text {
			t.Fatal("the text is cut elsewhere while it grows")
		}
	})
}

func TestAnyTextIsSplitWithoutLoss(t *testing.T) {
	texts := hostile(40 << 10)
	texts["not UTF-8"], texts["wide table"] = strings.Repeat("\x80", 40<<10), strings.Repeat("|a", 900)+"\n"+strings.Repeat(strings.Repeat("|-", 900)+"\n", 30)
	for name, text := range texts {
		var joined strings.Builder
		for _, s := range Split(text) {
			if joined.WriteString(s.Text); len(s.Lead) > leastSection {
				t.Errorf("%q: a lead of %d bytes", name, len(s.Lead))
			}
		}
		if joined.String() != text {
			t.Errorf("%q: the sections are not the text", name)
		}
	}
}

func TestWholeCodeSpansSections(t *testing.T) {
	for _, code := range []string{strings.Repeat("a line\n\n", 5000), strings.Repeat("x", 40_000) + "\n"} {
		sections := Split("```\nother\n```\n\n```go\n" + code + "```\n\n```\nlater\n```")
		if got, whole := WholeCode(sections); got != code || !whole {
			t.Errorf("got %d bytes of %d", len(got), len(code))
		}
		if _, whole := WholeCode(slices.Clip(sections[:2])); whole {
			t.Error("half of the code passes for all")
		}
	}
}

// BenchmarkHostile should show the same speed at both sizes.
func BenchmarkHostile(b *testing.B) {
	for _, size := range []int{200_000, 2_000_000} {
		for name, text := range hostile(size) {
			b.Run(fmt.Sprintf("%q/%dKB", name, size/1000), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					Parse([]byte(text))
				}
			})
		}
	}
}
