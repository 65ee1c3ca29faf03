package workday

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/net/websocket"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// window is a socket to a terminal.
type window struct {
	t  testing.TB
	ws *websocket.Conn
	// got has the frames so far, of both kinds.
	got string
}

func newTerminal(client *rig.Client, c *rig.Session) (path string) {
	return c.Path + "/terminals/" + rig.JSON[struct{ ID string }](client, "POST", c.Path+"/terminals", nil).ID
}

func look(t testing.TB, client *rig.Client, path string) *window {
	return &window{t: t, ws: client.Socket(path)}
}

func (w *window) enter(line string) { websocket.Message.Send(w.ws, []byte(line+"\n")) }

func (w *window) read() error {
	var frame []byte
	w.ws.SetReadDeadline(time.Now().Add(rig.Patience))
	err := websocket.Message.Receive(w.ws, &frame)
	w.got += string(frame)
	return err
}

func (w *window) await(pattern string) []string {
	w.t.Helper()
	for wanted := regexp.MustCompile(pattern); ; {
		if match := wanted.FindStringSubmatch(w.got); match != nil {
			return match
		} else if err := w.read(); err != nil {
			w.t.Fatalf("waiting for %s: %v; the last was %q", pattern, err, w.got[max(0, len(w.got)-500):])
		}
	}
}

func TestATerminalKeepsItsScreenAndSizeAndAsksNothingTwice(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script()
	r.Env = append(r.Env, "SCRIPTED_KEY="+rig.Key)
	s := r.Serve()
	c := s.Create(rig.Settings{})
	path := newTerminal(s.Client, c)
	first := look(t, s.Client, path)
	websocket.JSON.Send(first.ws, args{"cols": 101, "rows": 33})
	first.enter(`X=kept; printf '\033[6n'; echo "$(stty size) $PWD key=$SCRIPTED_KEY."`)
	first.await(`\x1b\[6n33 101 ` + r.Workspace + ` key=\.`)
	first.ws.Close()

	second := look(t, s.Client, path)
	second.await(`(?s)\{"cols":101,"rows":33\}.*33 101 `)
	if strings.Contains(second.got, "\x1b[6n") {
		t.Errorf("a question was played again: %q", second.got)
	}
	second.enter(`echo still-$X; exit 3`)
	second.await(`(?s)still-kept.*"exitCode":3`)
	look(t, s.Client, path).await(`(?s)still-kept.*"exitCode":3`)
	s.Must("DELETE", path, nil)
	want(t, "a closed terminal", s.Do("GET", path, nil), 404, "open a new one")
	want(t, "a size", s.Do("POST", c.Path+"/terminals", args{"cols": 0, "rows": 9}), 400, "2 to 1000")
}

func TestAFullScreenProgramDrawsAgainForANewWindow(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	s := r.Serve()
	r.Write("top.sh", `trap 'echo drawn-again' WINCH; printf '\033[?1049h\033[?1h'; seq 120000; echo flooded; while :; do sleep 0.05; done`)
	path := newTerminal(s.Client, s.Create(rig.Settings{}))
	first := look(t, s.Client, path)
	first.enter(`echo before-$((1+1)); bash top.sh`)
	for !strings.Contains(first.got, "flooded") {
		if first.got = first.got[max(0, len(first.got)-10):]; first.read() != nil {
			t.Fatal("the socket ended")
		}
	}
	second := look(t, s.Client, path)
	for _, part := range []string{`drawn-again`, `before-2`, `\x1b\[\?1049h`, `\x1b\[\?1h`} {
		second.await(part)
	}
}

func TestATerminalEndsWithItsConversationAndItsSocketWithTheLogin(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	// The server goes on ignoring a hang-up, and the terminal's programs do not.
	r.Wrapper = []string{"nohup"}
	s := r.Serve()
	c := s.Create(rig.Settings{})
	path := newTerminal(s.Client, c)
	person := s.WithCookies(s.Must("POST", "/auth/token", args{"token": rig.Token}))
	w := look(t, person, path)
	w.enter(`sh -c 'echo "pid-$$."; exec sleep 999'`)
	pid := w.await(`pid-(\d+)\.`)[1]
	s.Signal(syscall.SIGHUP)
	person.Must("POST", "/logout", nil)
	var err error
	for err == nil {
		err = w.read()
	}
	if err != io.EOF {
		t.Errorf("after logging out: %v", err)
	}
	s.Must("DELETE", c.Path, nil)
	rig.Eventually(t, "the terminal's program to end", func() bool {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestTheModelFindsNeitherTheTerminalNorItsRoutes(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	commands := make(chan string, 1)
	model := r.ScriptFunc(func(req scripted.Request) scripted.Reply {
		if req.Index == 0 {
			return scripted.Call("bash", args{"command": <-commands})
		}
		return scripted.Text("Done.")
	})
	// Without a login, only the sandbox stands in the way.
	s := r.ServeAsConfigured("--auth", "none")
	c := s.Create(rig.Settings{})
	w := look(t, s.Client, newTerminal(s.Client, c))
	w.enter(`echo "private-$((6*7)) $(tty)."`)
	device := w.await(`private-42 (/dev/\S+)\.`)[1]
	body, _ := json.Marshal(args{"command": "touch " + r.Outside + "/x"})
	commands <- fmt.Sprintf(`test -e %s || echo no-device; curl -sf -d '%s' %s%s/shell || echo no-route`, device, body, s.URL, c.Path)
	c.Turn("Look around.")
	if result := model.Last().Results()[0]; !strings.Contains(result, "no-device") || !strings.Contains(result, "no-route") || r.Exists(r.Outside+"/x") {
		t.Errorf("the command said: %s", result)
	}
	if strings.Contains(model.Last().Text(), "private-42") {
		t.Error("the model saw the terminal")
	}
}
