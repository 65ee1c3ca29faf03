package seeing

import (
	"bytes"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
)

const shop = `<!doctype html><title>Shop</title><body style="background: rgb(0, 0, 255); height: 1500px">
<h1>Orders</h1>
<form onsubmit="event.preventDefault(); out.textContent = who.value + ' wants ' + size.value + ' on ' + day.value">
	<label>Name <input id="who" value="old" autocomplete="name"></label>
	<label>Password <input type="password"></label>
	<label>Size <select id="size"><option>Small<option value="l">Large</select></label>
	<label>Day <input id="day" type="date"></label>
	<label><input type="checkbox"> Gift</label>
	<button>Order</button>
</form>
<p id="out"></p>
<button onclick="confirm('Sure?') && nothing.here()">Cancel</button>
<div style="position: relative"><button>Under</button><div id="veil" style="position: absolute; inset: 0"></div></div>
<a href="help.html" target="_blank">Help</a><button onclick="window.open('help.html')">Ask</button>
<iframe srcdoc="<button onclick='this.textContent = 6 * 7'>Framed</button>"></iframe>
<img src="gone.png" alt="Logo">
<section aria-label="Stock in 2030"><p>3</p></section>
<script>console.log("ready", {items: 2})</script>`

func TestTheModelUsesThePageOfItsOwnServer(t *testing.T) {
	w := newWorld(t, "vision = true")
	w.Write("index.html", shop)
	w.Write("help.html", `<title>Help</title><script>alert("Welcome")</script><button onclick="window.close()">Back</button>`)
	w.browse(args{"action": "read"}, "no page is open")
	w.play("bash", args{"command": "python3 -u -m http.server 8123 --bind 127.0.0.1", "background": true})
	w.play("bash", args{"command": "curl -s --retry 60 --retry-delay 1 --retry-all-errors localhost:8123"})
	page := w.browse(args{"action": "open", "url": "localhost:8123"}, `Page "Shop"`, `heading "Orders"`, `text "3"`, `!text "Orders"`, `textbox "Name" value="old"`, "404", "gone.png", "!favicon", "!ready")
	name := regexp.MustCompile(`textbox "Name".*\[(e\d+)\]`).FindStringSubmatch(page)[1]
	w.browse(args{"action": "type", "target": name, "text": "李 Ada"}, `value="李 Ada"`, "!gone.png", "!Orders")
	w.browse(args{"action": "type", "target": "Size", "text": "Huge"}, `its options are "Small", "Large"`)
	w.browse(args{"action": "type", "target": "Size", "text": "large"}, `value="Large"`)
	w.browse(args{"action": "type", "target": "Day", "text": "2030-01-31"})
	w.browse(args{"action": "click", "target": "Gift"}, `checkbox "Gift" checked`)
	w.browse(args{"action": "press", "target": "Name", "text": "enter"}, "李 Ada wants l on 2030-01-31")
	w.browse(args{"action": "click", "target": "Cancel"}, "Sure?", "nothing is not defined")
	w.browse(args{"action": "click", "target": "Under"}, `covered by <div id="veil"`)
	w.browse(args{"action": "click", "target": "Framed"}, `button "42"`)
	w.browse(args{"action": "console"}, "log: ready {items: 2}")
	for _, opener := range []string{"Help", "Ask"} {
		w.browse(args{"action": "click", "target": opener}, `Page "Help"`, "Welcome")
		w.browse(args{"action": "click", "target": "Back"}, `Page "Shop"`)
	}

	w.browse(args{"action": "screenshot", "width": 400, "full": true})
	shots := w.Rig.Model.Last().Images()
	shot, _, err := image.Decode(bytes.NewReader(shots[len(shots)-1]))
	if err != nil {
		t.Fatal(err)
	}
	if r, _, b, _ := shot.At(300, 1400).RGBA(); shot.Bounds().Dx() != 400 || r > 0x1000 || b < 0xf000 {
		t.Errorf("the screenshot is %v, with %v low down", shot.Bounds(), shot.At(300, 1400))
	}
	w.holds(w.server.Must("GET", "/s/"+w.ID, nil).Text, "Took a screenshot", `class="thumbnail"`, "Filled in", ">Name<")

	w.browse(args{"action": "open", "url": "http://localhost:8123/absent"}, "HTTP 404")
	w.browse(args{"action": "click", "target": name}, "not on the page any more")
}

func TestOtherServersTakeACard(t *testing.T) {
	w := newWorld(t, "")
	var visits atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if visits.Add(1); r.URL.Path == "/a.js" {
			io.WriteString(out, "document.title = 'Reached'")
			return
		}
		io.WriteString(out, `<body><script src="http://workspace.localhost/own.js"></script>
			<script src="http://workspace.localhost/own.js?2" referrerpolicy="no-referrer"></script><p>Elsewhere`)
	}))
	defer site.Close()
	w.Write("index.html", `<title>Alone</title><script src="`+site.URL+`/a.js"></script><a href="`+site.URL+`">Leave</a><script src="own.js" referrerpolicy="no-referrer"></script>`)
	w.Write("own.js", `document.body.append("quince")`)
	w.start("browser", args{"action": "open", "url": "index.html"})
	card := w.Pending()
	if card.Kind != event.CardNetwork || card.Action.Target != site.Listener.Addr().String() {
		t.Fatalf("the card is %+v", card.Action)
	}
	w.Answer(card, event.Deny, "")
	if w.holds(w.result(), `Page "Alone"`, "Not loaded", "denied"); visits.Load() > 0 {
		t.Fatal("the server was reached")
	}
	w.holds(w.play("browser", args{"action": "open", "url": "index.html"}, event.Once), `Page "Reached"`, "quince")
	w.browse(args{"action": "click", "target": "Leave"}, "Elsewhere", "!quince")
	w.holds(w.play("browser", args{"action": "open", "url": site.URL}, event.Deny), "did not open", "denied")
}

func TestWhatIsHiddenStaysHidden(t *testing.T) {
	const password = "plum-7f3k9q2m4x8z1w"
	w := newWorld(t, "vision = true\n[sandbox]\nforbid_read = [\"private\"]\n[permissions]\ndeny = [\"Read(notes.txt)\"]")
	w.Write("private/plan.txt", "quince")
	w.Write("notes.txt", "medlar")
	w.Write("open.txt", "rowan")
	w.Write(".env", "DB_PASSWORD="+password+"\n")
	w.Write("app.js", `for (const name of ["open.txt", "notes.txt", "private/plan.txt", "..%2Foutside/far.txt"]) document.body.append(await (await fetch(name)).text(), " ")`)
	w.Write(w.Outside+"/far.txt", "sloe")
	w.Write("index.html", `<body><script type="module" src="app.js"></script><iframe src="file://`+w.Rig.Path("notes.txt")+`"></iframe>`)
	w.browse(args{"action": "open", "url": "file://" + w.Rig.Path("index.html")}, "rowan", "!medlar", "!quince", "!sloe")
	w.browse(args{"action": "console"}, "Not allowed to load local resource")
	w.browse(args{"action": "open", "url": "private/plan.txt"}, "out of reach")
	w.browse(args{"action": "open", "url": "notes.txt"}, "denied")
	w.browse(args{"action": "open", "url": w.Write(w.Outside+"/index.html", "Far")}, "Far", "http://outside.localhost/index.html")
	w.browse(args{"action": "open", "url": "http://outside.localhost/index.html"}, "give the file's path")
	w.browse(args{"action": "open", "url": "chrome://version"}, "neither an http")
	w.browse(args{"action": "open", "url": "missing.html"}, "does not exist")
	w.browse(args{"action": "open", "url": ".env"}, "DB_PASSWORD", "!"+password)
	w.browse(args{"action": "screenshot"}, "shows a secret")

	w.Session.Configure(rig.Settings{Preset: "read-only"})
	w.browse(args{"action": "read"}, "the permissions changed")
	w.browse(args{"action": "open", "url": "open.txt"}, "rowan")
}

func TestStopEndsAPageThatHangs(t *testing.T) {
	w := newWorld(t, "")
	w.Session.Configure(rig.Settings{Preset: "danger-full-access"})
	reached := make(chan struct{}, 1)
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/hanging" {
			reached <- struct{}{}
		}
		io.WriteString(out, `<html><button onclick="fetch('/hanging'); setTimeout(() => { for (;;); })">Hang</button>`)
	}))
	defer site.Close()
	w.browse(args{"action": "open", "url": site.URL}, "Hang")
	if browsers(w.Root) == 0 {
		t.Fatal("no browser is seen to run")
	}
	w.start("browser", args{"action": "click", "target": "Hang"})
	rig.Await(t, reached, "the click")
	w.Post("cancel")
	w.Idle()
	if left, _ := filepath.Glob(w.Home + "/conversations/*/tmp/browser-*"); len(left) > 0 || browsers(w.Root) > 0 {
		t.Errorf("%d processes and %v are left", browsers(w.Root), left)
	}
}

// browsers counts the processes whose profile is under a folder.
func browsers(root string) (count int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), "--user-data-dir="+root) {
			count++
		}
	}
	return count
}
