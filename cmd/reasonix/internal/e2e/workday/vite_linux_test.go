package workday

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// writeViteApp writes an app whose heading is in greeting.js. A frame of another origin cannot
// be looked into, so the app reports what it shows, and runs what the test asks of it.
func writeViteApp(r *rig.Rig, dir string) {
	for name, content := range map[string]string{
		"index.html": `<!doctype html><html lang="en"><head><meta charset="utf-8"><title>App</title></head>` +
			`<body style="margin: 0; font-family: sans-serif"><h1 style="margin: 0; padding: 30px"></h1><button>Buy</button><script type="module" src="/main.js"></script></body></html>`,
		"greeting.js": "export default \"Hello\";\n",
		"main.js": `import greeting from "./greeting.js";
const heading = document.querySelector("h1");
function show(text) {
  heading.textContent = text;
  parent.postMessage({ heading: heading.textContent, loadedAt: performance.timeOrigin }, "*");
}
show(greeting);
import.meta.hot.accept("./greeting.js", (changed) => show(changed.default));
addEventListener("message", async ({ data, ports }) => data.run && ports[0].postMessage(String(await (0, eval)(data.run))));
`,
	} {
		r.Write(filepath.Join(dir, name), content)
	}
}

// startVite is the call by which the agent starts the development server.
func startVite(t testing.TB, r *rig.Rig) scripted.Reply {
	t.Helper()
	modules, err := filepath.EvalSymlinks(filepath.Join(rig.Source(t), "cmd/reasonix/internal/e2e/workday/testdata/npm/node_modules"))
	if err != nil {
		t.Fatalf("%v; `make test` installs it", err)
	}
	// The source tree may lie where the sandbox does not show it, as under /tmp.
	copied := filepath.Join(r.Root, "node_modules")
	if err := os.CopyFS(copied, os.DirFS(modules)); err != nil {
		t.Fatal(err)
	}
	return scripted.Call("bash", args{"command": rig.Need(t, "node") + " " + copied + "/vite/bin/vite.js", "background": true})
}

// editGreeting is the agent's steps to change the heading, and its answer.
func editGreeting(to string) []scripted.Reply {
	return []scripted.Reply{
		scripted.Call("read_file", args{"path": "greeting.js"}),
		scripted.Call("edit_file", args{"path": "greeting.js", "old_string": "Hello", "new_string": to}),
		scripted.Text("Changed."),
	}
}

func listenToApp(tab *browser.Tab) {
	browser.Eval[bool](tab, `(addEventListener("message", ({ data }) => data.heading && (window.shown = data)), true)`)
}

// openPreview takes the page's offer of Vite's port.
func openPreview(tab *browser.Tab) {
	listenToApp(tab)
	tab.Click("#ports a", "5173")
}

// appShows waits for a heading, and returns when the document that has it was loaded.
func appShows(tab *browser.Tab, heading string) (loadedAt float64) {
	tab.Until(fmt.Sprintf("window.shown?.heading === %q", heading))
	return browser.Eval[float64](tab, "shown.loadedAt")
}

// inApp evaluates an expression as the app.
func inApp(tab *browser.Tab, expression string) string {
	return browser.Eval[string](tab, fmt.Sprintf(`new Promise((resolve) => {
		const { port1, port2 } = new MessageChannel();
		port1.onmessage = ({ data }) => resolve(data);
		document.querySelector(".app-frame").contentWindow.postMessage({ run: %q }, "*", [port2]);
	})`, expression))
}

// hotReload has the agent change the heading, and waits until the app shows it without having
// loaded again.
func hotReload(t testing.TB, tab *browser.Tab, c *rig.Session, heading string) {
	t.Helper()
	loadedAt := appShows(tab, "Hello")
	c.Turn("Change the greeting.")
	if appShows(tab, heading) != loadedAt {
		t.Error("the app was loaded again")
	}
}

// These two are the hard ones: a frame of another site, and one that shares the page's cookies.
func TestAPreviewedAppCannotActAsThePerson(t *testing.T) {
	for name, setUp := range map[string]func(*testing.T, *rig.Rig) (*rig.Server, *rig.Client){
		"localhost": func(_ *testing.T, r *rig.Rig) (*rig.Server, *rig.Client) {
			s := r.Serve()
			return s, s.Client
		},
		"second port": func(t *testing.T, r *rig.Rig) (*rig.Server, *rig.Client) { return behindNginx(t, r, secondPort) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			writeViteApp(r, ".")
			r.Script(append([]scripted.Reply{startVite(t, r), scripted.Text("It runs.")}, editGreeting("Hallo")...)...)
			s, front := setUp(t, r)
			c := s.Create(rig.Settings{})
			terminal := newTerminal(s.Client, c)
			tab := visit(t, front, "/s/"+c.ID)
			listenToApp(tab)
			showTab(tab, "Preview")
			tab.See(".empty", "Nothing listens on a port")
			c.Turn("Start the app.")
			hotReload(t, tab, c, "Hallo")
			tab.Audit("preview")

			api := front.URL + c.Path
			socket := `new Promise((end) => Object.assign(new WebSocket("ws` + strings.TrimPrefix(front.URL, "http") + `%s"), { onopen: () => end("open"), onerror: () => end("refused") }))`
			for _, try := range []string{
				`fetch("` + api + `", { mode: "no-cors", credentials: "include" }).then(() => "answered", () => "refused")`,
				`fetch("` + api + `/shell", { method: "POST", mode: "no-cors", credentials: "include", body: '{"command": "touch ran"}' }).then(() => "refused", () => "refused")`,
				fmt.Sprintf(socket, terminal), fmt.Sprintf(socket, "/ui/live"),
				`try { parent.document.title } catch { "refused" }`,
				`/reasonix_(preview|[0-9a-f]{16})/.test(document.cookie) || "refused"`,
			} {
				if got := inApp(tab, try); got != "refused" {
					t.Errorf("%s: %s", try, got)
				}
			}
			if r.Exists("ran") {
				t.Error("the app ran a command")
			}

			// By keyboard alone.
			tab.Click("#point", "")
			rig.Eventually(t, "the app to show its outline", func() bool { return inApp(tab, `document.querySelectorAll("html > div").length`) == "1" })
			tab.Press(kb.ArrowRight + kb.ArrowDown + kb.Enter)
			tab.Until(`document.querySelector("#quote-element textarea").value.startsWith("<button>Buy")`)

			inApp(tab, `history.pushState(null, "", "/?cart=1")`)
			tab.Until(`document.querySelector(".address input").value === "/?cart=1"`)
			inApp(tab, `window.cart = "full"`)
			tab.Phone()
			tab.Click("#panel [data-toggle=panel]", "")
			tab.Click("#main [data-toggle=panel]", "")
			tab.Click("#panel [data-toggle=panel]", "")
			tab.Click("#ports a", "5173")
			tab.See("#panel > .bar a[aria-current]", "Preview")
			if inApp(tab, `window.cart`) != "full" {
				t.Error("closing the panel lost the app's state")
			}
			alone := tab.Another(browser.Eval[string](tab, `document.getElementById("app-link").href`))
			alone.See("h1", "Hallo")
			alone.Until(`location.search === "?cart=1"`)

			if name == "second port" {
				browser.Eval[string](alone, `(addEventListener("pagehide", () => (localStorage.cart = "full")), "")`)
				tab.Go(front.URL + "/ui/s/" + c.ID + "/previews/3000")
				alone.See("h1", "Another app has this port now")
				tab.See("h1", "port 3000")
				tab.Until(`localStorage.length === 0`)
			}
		})
	}
}

func TestThePreviewTabSaysWhatToAdd(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script()
	s := r.Serve("--behind-proxy")
	c := s.Create(rig.Settings{})
	tab := visit(t, r.Nginx(s), "/s/"+c.ID)
	tab.Go(strings.Replace(browser.Eval[string](tab, "location.href"), "/s/"+c.ID, "/ui/s/"+c.ID+"/previews/3000", 1))
	tab.See(".what-to-add", `preview_domain = "preview.localhost"`)
	tab.Click(".what-to-add summary", "nginx")
	tab.Audit("what to add")
	browser.Eval[string](tab, `document.cookie = "reasonix_language=zh; path=/agent"`)
	tab.Phone()
	tab.Reload()
	tab.See(".what-to-add", "预览需要独立的地址")
	tab.Audit("what to add, in Chinese")

	tab = visit(t, s.Client, "/s/"+c.ID+"?tab=preview&port=3000")
	tab.See("#app-gone", "3000")
	tab.Audit("nothing on that port")
}
