package markdown

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"reasonix/agent/log/event"
	"reasonix/agent/markdown"
)

func TestRender(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"Chinese quotes in bold", "这是**“重点”**内容", "这是<strong>“重点”</strong>内容"},
		{"Chinese colon in bold", "**注意：**这里和**`x`**都是", "<strong>注意：</strong>这里和<strong><code>x</code></strong>都是"},
		{"strikethrough", "~~old~~ takes ~5 to ~7, 1~2或3~4", "<del>old</del> takes ~5 to ~7, 1~2或3~4"},
		{"products", "a * b * c and snake_case_name", "a * b * c and snake_case_name"},
		{"alignment", "|a|b|\n|:-:|-:|\n|1|2|", `<td class="align-center">1</td><td class="align-right">2</td>`},
		{"escaped pipe", "|a|\n|-|\n|`x\\|y`|", "<code>x|y</code>"},
		{"task", "- [x] tested", `aria-label="Done" disabled checked>tested`},
		{"bare address", "见 https://example.com/a?b=1。好", `<a href="https://example.com/a?b=1" target="_blank" rel="noopener noreferrer">https://example.com/a?b=1</a>。好`},
		{"localhost", "Open http://localhost:3000.", `>http://localhost:3000</a>.`},
		{"inline tag", "a Vec<String> b", "a Vec&lt;String&gt; b"},
		{"block of HTML", "<script>\nalert(1)\n</script> after", "&lt;script&gt;<br>\nalert(1)<br>\n&lt;/script&gt; after"},
		{"comment", "<!-- hidden words -->", "&lt;!-- hidden words --&gt;"},
		{"tag like an address", "<xsl:template>", "&lt;xsl:template&gt;"},
		{"footnote", "So[^1].\n\n[^1]: Knuth", "So[^1].</p>\n<p>[^1]: Knuth"},
		{"image", "![a cat](https://example.com/c.png)", `<span class="image-mark">Image</span>a cat</a>`},
		{"code", "```go\nreturn \"<\"\n```", `<span class="hl-key">return</span> <span class="hl-str">&#34;&lt;&#34;</span></code>`},
		{"unknown language", "```<b>\nx\n```", `<span>&lt;b&gt;</span>`},
		{"headings skip no level", "### a\n###### b\n### c", `<h6 aria-level="3">b</h6>` + "\n" + `<h3 aria-level="2">`},
		{"maths", `so $a_1 * b_2$ and \(x<y\)`, `so <rx-math><code>a_1 * b_2</code></rx-math> and <rx-math><code>x&lt;y</code></rx-math>`},
		{"maths apart", "$$\na\n- b\n$$ then\nmore", "<code>a\n- b</code></rx-math>\n<p>then<br>\nmore"},
		{"maths in brackets", "\\[\nx^2\n\\]\nnext", "<code>x^2</code></rx-math>\n<p>next"},
		{"maths left open", "$$\nx\n\n**b**", "<strong>b</strong>"},
		{"diagram", "```mermaid\ngraph TD\n```", "<rx-diagram"},
	} {
		if got := Render(c.text, Options{}); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want it to hold %q", c.name, got, c.want)
		}
	}
}

func TestDollarsThatAreNotMaths(t *testing.T) {
	for _, text := range []string{
		"$5 and $10", "from $5-$10", "US$5 or 10$", "$HOME/$USER", "${A}${B}", "$(a)$(b)", "要$5，不是$十", `\$x\$`,
		"$5 for `$x`", "`$x$`", `see \[1\]`, "$$ is the pid", "costs $$$",
	} {
		if got := Render(text, Options{}); strings.Contains(got, "rx-math") {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestCitations(t *testing.T) {
	got := Render("[good](a.go:3) [bad](b.go:9) [unchecked](c.go)", Options{
		Citations: []event.Citation{{Target: "a.go:3", OK: true, Path: "a.go", Line: 3}, {Target: "b.go:9", Reason: "past the end"}},
		FileURL:   func(c event.Citation) string { return "?path=" + c.Path + "&line=3" },
		T:         strings.ToUpper,
	})
	for _, want := range []string{
		`href="?path=a.go&amp;line=3" title="a.go:3">good</a>`,
		`>bad</s> <span class="cite-reason">(past the end)</span>`,
		`<span class="unlinked" title="c.go">unchecked</span>`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want it to hold %q", got, want)
		}
	}
}

// FuzzRender checks that no text can make the page run or fetch anything.
func FuzzRender(f *testing.F) {
	for _, seed := range []string{
		"[a](javascript:alert(1))", "[a](JaVa&#83;cript:x)", "<javascript:alert(1)>", "[a](data:text/html,x)", "[a](//example.com)",
		"[a](/logout)", `[a](https://x.y/"onclick="z)`, "![a](https://x.y/i.png)", "<img src=x onerror=y>", "<div hx-get=/x style=a>",
		"```\"><script>\nx", "$</code><script>$", "[r]\n\n[r]: vbscript:x", "> \t$$\n>\t\tx$$", "- ```\n\tx",
	} {
		f.Add(seed)
	}
	tags := strings.Fields("p br hr em strong del s a span code pre div button input ul ol li blockquote table thead tbody tr th td h1 h2 h3 h4 h5 h6 rx-math rx-diagram")
	attributes := strings.Fields("id class role title href target rel type start checked disabled tabindex aria-label aria-level data-copy data-label data-failed")
	f.Fuzz(func(t *testing.T, text string) {
		out := Render(text, Options{})
		s := NewStream("root", Options{})
		for piece := range strings.SplitAfterSeq(strings.Repeat(text, 1+1500/(len(text)+1)), " ") {
			s.Write(piece)
			for _, patch := range s.Flush() {
				out += patch.HTML
			}
		}
		for z := html.NewTokenizer(strings.NewReader(out)); z.Next() != html.ErrorToken; {
			token := z.Token()
			if token.Type != html.TextToken && !slices.Contains(tags, token.Data) {
				t.Fatalf("%q made the tag %s", text, token)
			}
			for _, a := range token.Attr {
				if !slices.Contains(attributes, a.Key) || a.Key == "href" && !onTheWeb([]byte(a.Val)) {
					t.Fatalf("%q made the attribute %s=%q", text, a.Key, a.Val)
				}
			}
		}
	})
}

func TestSparseTableIsNotPadded(t *testing.T) {
	text := strings.Repeat("|a", 1000) + "\n" + strings.Repeat("|-", 1000) + "\n" + strings.Repeat("x\n", 5000)
	if got := Render(text, Options{}); len(got) > 10*len(text) {
		t.Errorf("%d bytes became %d", len(text), len(got))
	}
}

func BenchmarkRender(b *testing.B) {
	for name, text := range answers(64 << 10) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Render(text, Options{})
			}
		})
	}
}

func TestCutCodeHasOneButtonThatCopiesAllOfIt(t *testing.T) {
	code := strings.Repeat("x < y\n", 6000)
	sections := markdown.Split("```mermaid\n" + code + "```\n")
	var page string
	for i := range sections {
		page += RenderSection(sections[i:], Options{})
	}
	if strings.Count(page, "data-copy") != 1 || !strings.Contains(page, `data-copy="`+html.EscapeString(strings.TrimSpace(code))+`"`) || strings.Contains(page, "rx-diagram") {
		t.Errorf("got %.300q", page)
	}
	if half := RenderSection(sections[:1], Options{}); strings.Contains(half, "data-copy") {
		t.Errorf("a button copies half of the code: %.300q", half)
	}
}

// BenchmarkRenderHostile should show the same speed, and memory for each byte, at both sizes.
func BenchmarkRenderHostile(b *testing.B) {
	for _, times := range []int{1, 10} {
		for name, text := range map[string]string{
			"reference": "[a]: https://example.com/?" + strings.Repeat("&", 25_000*times) + "\n\n" + strings.Repeat("[a] ", 6000*times),
			"unclosed":  strings.Repeat("[a](", 50_000*times),
			"code":      strings.Repeat("```c\n/*\"(\n", 20_000*times),
		} {
			b.Run(fmt.Sprintf("%s/%dKB", name, len(text)/1000), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					b.ReportMetric(float64(len(Render(text, Options{})))/float64(len(text)), "out/byte")
				}
			})
		}
	}
}
