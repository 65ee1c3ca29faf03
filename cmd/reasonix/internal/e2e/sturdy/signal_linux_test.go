package sturdy

import (
	"fmt"
	"os"
	ossignal "os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

// newCrowdedRig has an MCP server, and a model that starts a job before it gives the reply.
func newCrowdedRig(t *testing.T, reply scripted.Reply) *rig.Rig {
	r := newRig(t, scripted.Call("bash", `{"command":"sleep 600","background":true}`), reply)
	r.Configure(shopPlugin(t))
	os.Mkdir(filepath.Join(r.Root, "tmp"), 0o700)
	r.Env = append(r.Env, "TMPDIR="+filepath.Join(r.Root, "tmp"))
	r.GitInit()
	return r
}

// endCleanly signals a process, and expects it to take its children and scratch files along.
func endCleanly(t *testing.T, r *rig.Rig, p *rig.Process, signal os.Signal, workspace []string) rig.Result {
	t.Helper()
	// A job and an MCP server start in the background.
	for began := time.Now(); len(processesOf(r)) < 3; {
		if time.Since(began) > rig.Patience {
			t.Fatal("the children never started")
		}
	}
	p.Signal(signal)
	result := p.Wait()
	leavesNoProcess(t, r)
	if now := filesIn(r.Workspace); !slices.Equal(now, workspace) {
		t.Errorf("the workspace had %q, and has %q", workspace, now)
	}
	if left := filesIn(filepath.Join(r.Root, "tmp")); len(left) > 0 {
		t.Errorf("temporary files were left: %q", left)
	}
	return result
}

func lastTurn(t *testing.T, r *rig.Rig) (*rig.Session, event.TurnEnd) {
	s := r.Serve()
	c := s.Session(rig.JSON[struct{ Sessions []rig.State }](s.Client, "GET", "/api/v1/sessions", nil).Sessions[0].ID)
	events := c.Events(0).Through(event.TurnEnd{})
	return c, events[len(events)-1].Payload.(event.TurnEnd)
}

func TestASignalToRunKeepsTheTextSoFar(t *testing.T) {
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			if signal == syscall.SIGHUP && ossignal.Ignored(signal) {
				t.Skip("under nohup the binary rightly ignores it too")
			}
			r := newCrowdedRig(t, scripted.Reply{Text: "Half and the rest.", Piece: 4, Hold: scripted.HoldAfter(1)})
			before := filesIn(r.Workspace)
			p := r.Start(r.Command("run", "--output-format", "stream-json", "Go."))
			p.Stdout.Await(`"delta".*"Half"`)
			got := endCleanly(t, r, p, signal, before)
			if says(t, got.Stdout, `"result":"Half"`); got.Code != 130 {
				t.Errorf("exit code %d", got.Code)
			}
			c, _ := lastTurn(t, r)
			says(t, strings.Join(c.Said(providers.RoleAssistant), ""), "Half")
			finishes(t, c, "Carry on.")
		})
	}
}

func TestASignalEndsACommandAndKeepsItsOutput(t *testing.T) {
	const stubborn = "trap '' INT TERM; setsid sleep 600 & echo so far $((6*7)); sleep 600"
	for _, preset := range []string{"workspace-write", "danger-full-access"} {
		for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
			t.Run(fmt.Sprint(preset, " ", signal), func(t *testing.T) {
				r := newCrowdedRig(t, bash(stubborn))
				before, s := filesIn(r.Workspace), r.Serve()
				c := s.Create(rig.Settings{Preset: preset})
				live := c.Events(0)
				c.Send("Go.")
				live.Until(func(e event.Event) bool {
					output, _ := e.Payload.(event.Progress)
					return strings.Contains(output.Text, "42")
				})
				c.Send("Queued.")
				succeeds(t, endCleanly(t, r, s.Process, signal, before))

				c, end := lastTurn(t, r)
				if end.Outcome != event.Interrupted {
					t.Errorf("the turn was %s", end.Outcome)
				}
				finishes(t, c, "Carry on.")
				says(t, r.Model.Last().Text(), "so far 42", "Queued.")
			})
		}
	}
}

func TestACrashLeavesNoSandboxedJobOrServer(t *testing.T) {
	r := newCrowdedRig(t, scripted.Text("Started."))
	before, s := filesIn(r.Workspace), r.Serve()
	finishes(t, s.Create(rig.Settings{}), "Go.")
	endCleanly(t, r, s.Process, os.Kill, before)
}
