package review

import (
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

const answer = "## What changed\n\nThe loop is in [login.go:11](auth/login.go:11), not in [session.go](auth/session.go). " +
	"这是**“重点”**内容, <b>raw</b> HTML, ~~a guess~~ and ![a chart](https://example.com/c.png). It costs $5 and $10.\n\n" +
	"- [x] Reproduce it\n- [ ] Add a test\n  - for `next`\n\n| Case | Before | Time |\n|---|:-:|--:|\n| No `next` | loops | 12 ms |\n| Other host | loops | 140 ms |\n\n" +
	"> Never trust the address.\n\n```go\n// localPath keeps a redirect on this site.\nfunc localPath(next string) string {\n\treturn \"/\" + strings.TrimLeft(next, \"/\")[:200]\n}\n```\n"

func TestMarkdown(t *testing.T) {
	r := repository(t)
	r.Script(scripted.Text(answer))
	tab, _ := played(t, r, "")
	tab.See(".prose strong", "“重点”")
	tab.See(".prose p", "<b>raw</b> HTML")
	tab.See(".cite-reason", "no such file")
	tab.See(".code .hl-key", "func")
	audit(tab, "markdown")
	if browser.Eval[bool](tab, `performance.getEntriesByType("resource").some(({ name }) => /temml|diagrams|example\.com/.test(name))`) {
		t.Error("an answer without maths or diagrams loaded them, or an image")
	}
}

func TestLongBlocksStreamAsTheyEnd(t *testing.T) {
	text := "1. Run:\n\n   ```python\n" + strings.Repeat("   if a < b:\n\n       print('x')\n", 40) + "   ```\n\n|a|b|\n|-|-:|\n" +
		strings.Repeat("| one | **two** |\n", 60) + "\n" + strings.Repeat("- an item\n", 90) + "\n" + strings.Repeat("Some *words* go on. ", 70) + "End."
	const piece = 20
	hold := scripted.HoldAfter((len(text) + piece - 1) / piece)
	r := rig.New(t)
	r.Script(scripted.Reply{Text: text, Piece: piece, Hold: hold})
	s := r.Serve()
	c := s.Create(rig.Settings{})
	tab := visit(t, s.Client, c, "")
	c.Send("Write")
	tab.See(".prose .streamed", "End.")
	const shape = `((prose) => prose.offsetHeight + prose.innerText.replace(/\n+/g, "\n"))(document.querySelector(".reply > .prose"))`
	streamed := browser.Eval[string](tab, shape)
	hold.Release()
	tab.Gone(".streamed", "")
	if whole := browser.Eval[string](tab, shape); whole != streamed {
		t.Errorf("height and text were\n%q\nand became\n%q", streamed, whole)
	}
}

func TestMathsAndDiagramsUnderAPrefix(t *testing.T) {
	r := rig.New(t)
	r.Script(scripted.Text("With $h = \\frac{c}{p}$ and $\\broken{$:\n\n$$\n\\sum_{i=1}^{n} \\sqrt{x_i} = \\begin{pmatrix} a & b \\\\ c & d \\end{pmatrix}\n$$\n\n" +
		"```mermaid\nflowchart LR\n  A[登录] -->|next| B{Local?}\n  B -->|yes| C[Go<br>there]\n  B -->|no| D[Home]\n```\n\n" +
		"```mermaid\nsequenceDiagram\n  Browser->>Server: POST /login\n  Server-->>Browser: 303\n```\n\n" +
		"```mermaid\nmindmap\n  root((Login))\n    Token\n      Cookie\n    密码\n```\n\n```mermaid\nno diagram\n```"))
	s := r.Serve("--behind-proxy")
	c := s.Create(rig.Settings{})
	tab := visit(t, r.Nginx(s), c, "")
	c.Turn("Draw")
	tab.See("rx-math.display:has(math)", "∑")
	tab.See("rx-math code", `\broken`)
	tab.See("rx-diagram", "cannot be drawn")
	tab.Until(`[...document.querySelectorAll(".drawing img")].filter((image) => image.naturalWidth > 100).length === 3`)
	for theme, fill := range map[string]string{"dark": "20263f", "light": "edf1ff"} {
		tab.SystemTheme(theme)
		tab.Until(`document.querySelector(".drawing img").src.includes("` + fill + `")`)
	}
	audit(tab, "drawn")
}
