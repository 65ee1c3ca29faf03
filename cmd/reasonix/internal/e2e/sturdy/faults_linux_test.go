package sturdy

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

func TestADeletedWorkspaceKeepsItsConversation(t *testing.T) {
	step := calls(bash("echo hello").Calls[0], write("new.txt", "text"))
	step.Hold = scripted.HoldAfter(0)
	r := newRig(t, step)
	project := filepath.Dir(r.Write(filepath.Join(r.Outside, "project", "file"), ""))
	s := r.Serve()
	c := s.Create(rig.Settings{Workspace: project})
	c.Send("First.")
	rig.Await(t, step.Hold.Reached(), "the request")
	os.RemoveAll(project)
	step.Hold.Release()
	c.Idle()
	for _, result := range c.Said(providers.RoleTool) {
		says(t, result, project, "restore it")
	}
	if r.Exists(project) {
		t.Error("a tool made the workspace again")
	}

	s.Stop()
	s = r.Serve()
	c = s.Session(c.ID)
	says(t, turn(c, "Second.").Text, project, "restore it")
	says(t, s.Must("GET", "/s/"+c.ID, nil).Text, "First.", "Second.")
	says(t, r.Run("run", "--dir", project, "Hello.").Stderr, project, "restore it")

	os.Mkdir(project, 0o755)
	finishes(t, c, "Third.")
	says(t, r.Model.Last().Text(), "First.", "Second.", "Third.")
}

func TestASecondProcessIsToldWhereTheConversationIs(t *testing.T) {
	hold := scripted.HoldAfter(1)
	r := newRig(t, scripted.Reply{Text: "Half an answer.", Piece: 4, Hold: hold})
	first, second := r.Serve(), r.Serve()
	c := first.Create(rig.Settings{})
	c.Send("First.")
	rig.Await(t, hold.Reached(), "the reply")

	link := first.URL + "/s/" + c.ID
	fails(t, r.Run("run", "--resume", c.ID, "Refused."), "in use by another", link)
	for _, refusal := range []rig.Response{post(second, c, "Refused."), second.Do("DELETE", c.Path, nil)} {
		if says(t, refusal.Text, link); refusal.StatusCode != 409 {
			t.Errorf("%s answered %s", refusal.Request.Method, refusal.Status)
		}
	}
	says(t, succeeds(t, r.Run("replay", c.ID)).Stdout, "First.")

	first.Kill()
	succeeds(t, r.Run("run", "--resume", c.ID, "Second."))
	if said := second.Session(c.ID).Said(providers.RoleUser); !slices.Equal(said, []string{"First.", "Second."}) {
		t.Errorf("%q", said)
	}
}

// closedPort is a loopback address that refuses connections. It is bound, so that no
// other program can come to listen there.
func closedPort(t *testing.T) string {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err == nil {
		t.Cleanup(func() { unix.Close(fd) })
		err = unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}})
	}
	if err != nil {
		t.Fatal(err)
	}
	bound, _ := unix.Getsockname(fd)
	return "127.0.0.1:" + strconv.Itoa(bound.(*unix.SockaddrInet4).Port)
}

// setupFaults each break a rig's settings, and return what the error must say.
var setupFaults = map[string]func(*testing.T, *rig.Rig) []string{
	"a wrong key": func(_ *testing.T, r *rig.Rig) []string {
		r.Write(filepath.Join(r.Home, ".env"), "SCRIPTED_KEY=sk-wrong-0123456789\n")
		return []string{"401", "SCRIPTED_KEY"}
	},
	"no key": func(_ *testing.T, r *rig.Rig) []string {
		r.Write(filepath.Join(r.Home, ".env"), "")
		return []string{"no key", "reasonix setup"}
	},
	"an unreachable address": func(t *testing.T, r *rig.Rig) []string {
		file, address := filepath.Join(r.Home, "config.toml"), closedPort(t)
		r.Write(file, strings.Replace(r.Read(file), r.Model.URL, "http://"+address+"/v1", 1))
		return []string{address, "base_url"}
	},
}

func newKeyedRig(t *testing.T) (r *rig.Rig, mend func()) {
	t.Parallel()
	r = rig.New(t)
	r.ScriptFunc(func(request scripted.Request) scripted.Reply {
		if key := request.Header.Get("Authorization"); key != "Bearer "+rig.Key {
			return scripted.Reply{Status: 401, Text: "Incorrect API key provided: " + key}
		}
		return scripted.Text("Done.")
	})
	return r, func() {
		r.Write(filepath.Join(r.Home, ".env"), "SCRIPTED_KEY="+rig.Key+"\n")
		r.Configure("")
	}
}

func TestRunNamesAFaultAndItsAdviceSendsTheMessageAgain(t *testing.T) {
	for name, cause := range setupFaults {
		t.Run(name, func(t *testing.T) {
			r, mend := newKeyedRig(t)
			parts := cause(t, r)
			got := r.Run("run", "The task.")
			fails(t, got, parts...)
			advice := regexp.MustCompile("`reasonix (run [^`]+)`").FindStringSubmatch(got.Stderr)
			if advice == nil || strings.Contains(got.Stderr, "sk-wrong-0123456789") {
				t.Fatalf("no way to carry on, or the key is shown: %s", got.Stderr)
			}
			mend()
			succeeds(t, r.Run(strings.Fields(advice[1])...))
			if sent := r.Model.Last().Text(); strings.Count(sent, "The task.") != 1 {
				t.Errorf("the model got %s", sent)
			}
		})
	}
}

func TestAServerNamesAFaultAndNeedsNoRestart(t *testing.T) {
	faults := maps.Clone(setupFaults)
	faults["the user's config"] = func(_ *testing.T, r *rig.Rig) []string {
		return []string{r.Write(filepath.Join(r.Home, "config.toml"), "\n[agent\n") + ": line 2"}
	}
	faults["the project's config"] = func(_ *testing.T, r *rig.Rig) []string {
		return []string{r.Write("reasonix.toml", "[agent]\nmax_steps = \"many\"\n") + ": line 2", "max_steps"}
	}
	for name, cause := range faults {
		t.Run(name, func(t *testing.T) {
			r, mend := newKeyedRig(t)
			c := r.Serve().Create(rig.Settings{})
			parts := cause(t, r)
			end := turn(c, "The task.")
			if says(t, end.Text, parts...); end.Outcome != event.Failed {
				t.Errorf("the turn was %s", end.Outcome)
			}
			mend()
			os.Remove(r.Path("reasonix.toml"))
			finishes(t, c, "/retry")
			if sent := r.Model.Last().Text(); strings.Count(sent, "The task.") != 1 {
				t.Errorf("the model got %s", sent)
			}
		})
	}
}

func TestRunNamesTheLineOfABrokenConfig(t *testing.T) {
	r := newRig(t)
	file := r.Write("reasonix.toml", "[permissions]\npreset = \"anything\"\n")
	fails(t, r.Run("run", "The task."), file+": line 2", "read-only")
}

func TestAPortInUseLeavesTheFirstServerItsFiles(t *testing.T) {
	r := newRig(t)
	files := []string{"--pid-file", filepath.Join(r.Root, "pid"), "--port-file", filepath.Join(r.Root, "port")}
	s := r.Serve(files...)
	fails(t, r.Run(append([]string{"serve", "--no-open", "--addr", s.Addr}, files...)...), s.Addr, "in use", "--addr")
	says(t, r.Read(files[1])+r.Read(files[3]), strconv.Itoa(s.PID()), s.Addr)
	finishes(t, s.Create(rig.Settings{}), "Hello.")
}
