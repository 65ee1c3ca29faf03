package page

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

const mixedStep = "## Step %d\n\nThe loop is in `login`, and **this** fixes it.\n\n- one\n- two\n\n```go\nreturn next\n```\n\n"

// filled numbers each copy of a unit, since a model that repeats itself is stopped.
func filled(unit string, size int) string {
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, unit, i)
	}
	return text.String()
}

func TestALongAnswerIsWholeAndDrawnWhereItIsRead(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write("a.go", "package a\n")
	code := filled("func f() int { return %d }\n", 40_000)
	text := "**First** see [a](a.go:1) and [far][far].\n\n```go\n" + code + "```\n\n" + filled(mixedStep, 70_000) + "**Last**.\n\n[far]: https://example.com/far"
	hold := scripted.HoldAfter(20)
	tab, c := start(t, r, scripted.Reply{Text: text, Piece: 5000, Hold: hold})
	toTop := func() {
		tab.Until(`(document.getElementById("scroller").scrollTop = 0, document.querySelector(".reply > .prose strong")?.textContent === "First")`)
	}
	c.Send("Write.")
	tab.See(".draft h2", "Step")
	tab.Reload()
	tab.Live()
	toTop()
	hold.Release()
	c.Idle()
	tab.Gone(".draft", "")
	for _, when := range []string{"streamed", "loaded"} {
		tab.Until(`[...document.querySelectorAll(".reply strong")].at(-1).textContent === "Last"`)
		count := func(word string) int {
			return browser.Eval[int](tab, fmt.Sprintf(`document.querySelector(".reply").textContent.split(%q).length - 1`, word))
		}
		if count("func f()") != strings.Count(text, "func f()") || count("fixes it") != strings.Count(text, "fixes it") {
			t.Errorf("%s: the page has %d lines of code and %d steps", when, count("func f()"), count("fixes it"))
		}
		toTop()
		tab.See("a.cite", "a")
		tab.See(`a[href="https://example.com/far"]`, "far")
		if copied := browser.Eval[string](tab, `document.querySelector(".code [data-copy]").dataset.copy`); copied+"\n" != code {
			t.Errorf("%s: Copy takes %d bytes of %d", when, len(copied), len(code))
		}
		if when == "streamed" {
			tab.Reload()
			tab.Live()
			tab.Until(`document.querySelector(".undrawn")`)
		}
	}
	tab.Until(`(document.querySelector(".code.cut").scrollIntoView({ block: "end" }), document.getElementById("scroller").scrollTop += 300, document.querySelector(".code.resumed"))`)
	tab.Screenshot("seam")
	tab.Phone()
	tab.Until(`(document.querySelector(".code.cut").scrollIntoView({ block: "end" }), document.getElementById("scroller").scrollTop += 300)`)
	tab.Screenshot("seam on a phone")
}

// BenchmarkLongAnswer reports the time to the frame that shows an answer's end, from the
// model's starting on it and from asking for the stored page, and the longest that the
// browser could not have taken a key.
func BenchmarkLongAnswer(b *testing.B) {
	const watch = `(window.stall = 0, new PerformanceObserver((list) => list.getEntries().forEach((e) => (stall = Math.max(stall, e.duration)))).observe({ type: "long-animation-frame" }), true)`
	const shown = `(async () => {
		while (!document.querySelector(".reply:not(.draft) > .prose:last-child em")) await new Promise(requestAnimationFrame);
		await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
		return Date.now();
	})()`
	for _, size := range []int{1_000_000, 10_000_000} {
		for name, text := range map[string]string{
			"mixed":     filled(mixedStep, size),
			"code":      "```go\n" + filled("\tif err := run(\"step\", %d); err != nil { return err }\n", size) + "```",
			"table":     "|a|b|\n|-|-|\n" + filled("| cell %d | another |\n", size),
			"paragraph": filled("Some %d words, and **bold** ones. ", size),
		} {
			text += "\n\n*End*"
			b.Run(fmt.Sprintf("%s/%dMB", name, size/1_000_000), func(b *testing.B) {
				r := rig.New(b)
				id := stored(b, r, "Long", event.User{Text: "Write."}, event.Assistant{Text: text}, event.TurnEnd{Outcome: event.Done})
				r.ScriptFunc(func(scripted.Request) scripted.Reply { return scripted.Reply{Text: text, Piece: 4000} })
				s := r.Serve()
				tab := visit(b, s, "/")
				var streamed, loaded, stall float64
				for b.Loop() {
					c := s.Create(rig.Settings{})
					tab.Go(s.URL + "/s/" + c.ID)
					tab.Live()
					browser.Eval[bool](tab, watch)
					began := time.Now().UnixMilli()
					c.Send("Write.")
					streamed += float64(browser.Eval[int64](tab, shown) - began)
					c.Idle()
					stall = max(stall, browser.Eval[float64](tab, "stall"))

					began = time.Now().UnixMilli()
					tab.Go(s.URL + "/s/" + id)
					loaded += float64(browser.Eval[int64](tab, shown) - began)
				}
				b.ReportMetric(streamed/float64(b.N), "ms/streamed")
				b.ReportMetric(loaded/float64(b.N), "ms/loaded")
				b.ReportMetric(stall, "ms/stall")
			})
		}
	}
}
