package sturdy

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

// mount runs the binary in a mount namespace of its own, changed by bubblewrap's flags.
func mount(t *testing.T, r *rig.Rig, flags ...string) {
	r.Wrapper = slices.Concat([]string{rig.Need(t, "bwrap"), "--die-with-parent", "--dev-bind", "/", "/"}, flags, []string{"--"})
}

// smallDisk is a folder that a server sees as a disk of 4 MB.
type smallDisk struct {
	t *testing.T
	// dir reaches the disk from outside the server's namespace.
	dir string
}

func serveOnSmallDisk(t *testing.T, r *rig.Rig, dir string) (*rig.Server, smallDisk) {
	flags := []string{"--size", "4194304", "--tmpfs", dir}
	for _, name := range filesIn(dir) {
		flags = append(flags, "--ro-bind", filepath.Join(dir, name), filepath.Join(dir, name))
	}
	mount(t, r, flags...)
	pidFile := filepath.Join(r.Root, "pid")
	s := r.Serve("--pid-file", pidFile)
	r.Wrapper = nil
	return s, smallDisk{t, filepath.Join("/proc", strings.TrimSpace(r.Read(pidFile)), "root", dir)}
}

func (d smallDisk) fill() {
	d.t.Helper()
	if err := os.WriteFile(filepath.Join(d.dir, "ballast"), make([]byte, 5<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		d.t.Fatalf("the disk did not fill: %v", err)
	}
}

func (d smallDisk) free() { os.Remove(filepath.Join(d.dir, "ballast")) }

// reopen gives a new server what is on the disk of a home.
func (d smallDisk) reopen(r *rig.Rig, old *rig.Server) *rig.Server {
	d.t.Helper()
	if err := os.CopyFS(filepath.Join(r.Home, "conversations"), os.DirFS(filepath.Join(d.dir, "conversations"))); err != nil {
		d.t.Fatal(err)
	}
	old.Kill()
	return r.Serve()
}

// long does not fit in what is left of a file's last block.
func long(word string) string { return strings.Repeat(word+" ", 70_000/len(word)) }

func TestAFullDiskRefusesAMessageUntilThereIsRoom(t *testing.T) {
	r := newRig(t)
	s, disk := serveOnSmallDisk(t, r, r.Home)
	c := s.Create(rig.Settings{})
	finishes(t, c, "First.")

	disk.fill()
	for _, refusal := range []rig.Response{post(s, c, long("refused")), s.Do("POST", "/api/v1/sessions", nil), s.Do("POST", c.Path+"/fork", nil)} {
		if says(t, refusal.Text, "the disk is full", "free some space"); refusal.StatusCode != 507 {
			t.Errorf("%s answered %s", refusal.Request.URL.Path, refusal.Status)
		}
	}
	says(t, s.Must("GET", "/s/"+c.ID, nil).Text, "First.")
	if folders, _ := os.ReadDir(filepath.Join(disk.dir, "conversations")); len(folders) != 1 || len(r.Model.Requests()) != 1 {
		t.Errorf("%d conversations, %d requests", len(folders), len(r.Model.Requests()))
	}

	disk.free()
	finishes(t, c, "Second.")
	if said := disk.reopen(r, s).Session(c.ID).Said(providers.RoleUser); !slices.Equal(said, []string{"First.", "Second."}) {
		t.Errorf("after a restart: %.200q", said)
	}
}

// outlastFullDisk expects the running turn to fail for want of space, and the
// conversation to go on once there is some, also after a restart.
func outlastFullDisk(t *testing.T, r *rig.Rig, s *rig.Server, disk smallDisk, c *rig.Session, live *rig.Events) {
	t.Helper()
	events := live.Through(event.TurnEnd{})
	says(t, events[len(events)-1].Payload.(event.TurnEnd).Text, "the disk is full", "free some space")
	c.Idle()
	disk.free()
	finishes(t, c, "Carry on.")
	finishes(t, disk.reopen(r, s).Session(c.ID), "And again.")
	says(t, r.Model.Last().Text(), "Go.", "Carry on.")
}

func TestAReplyThatCannotBeSavedRunsNoCommand(t *testing.T) {
	reply := bash("touch ran")
	reply.Text, reply.Piece, reply.Hold = long("words"), 10_000, scripted.HoldAfter(1)
	r := newRig(t, reply)
	s, disk := serveOnSmallDisk(t, r, r.Home)
	c := s.Create(rig.Settings{})
	live := c.Events(0)
	c.Send("Go.")
	rig.Await(t, reply.Hold.Reached(), "the reply")
	disk.fill()
	reply.Hold.Release()
	if outlastFullDisk(t, r, s, disk, c, live); r.Exists("ran") {
		t.Error("the command ran with no record of it")
	}
}

func TestAResultThatCannotBeSavedIsNotFetchedByRunningAgain(t *testing.T) {
	r := newRig(t, bash("echo once >>ran; exec 3<>gate; echo waiting; read _ <&3; seq 100000"))
	r.Sh("mkfifo gate")
	s, disk := serveOnSmallDisk(t, r, r.Home)
	c := s.Create(rig.Settings{})
	live := c.Events(0)
	c.Send("Go.")
	live.Through(event.Progress{})
	disk.fill()
	r.Write("gate", "open\n")
	outlastFullDisk(t, r, s, disk, c, live)
	if says(t, r.Model.Last().Results()[0], "check before you repeat it"); r.Read("ran") != "once\n" {
		t.Errorf("the command wrote %q", r.Read("ran"))
	}
}

func TestAFullWorkspaceKeepsTheFileAndTellsTheModel(t *testing.T) {
	grow := calls(write("notes.txt", long("new")))
	r := newRig(t, calls(write("notes.txt", "old\n")), scripted.Text("Written."), grow, scripted.Text("It is full."), grow)
	s, disk := serveOnSmallDisk(t, r, r.Workspace)
	c, notes := s.Create(rig.Settings{}), filepath.Join(disk.dir, "notes.txt")
	finishes(t, c, "Write.")

	disk.fill()
	finishes(t, c, "Write more.")
	says(t, r.Model.Last().Last().Text, "notes.txt", "full")
	if left := filesIn(disk.dir); r.Read(notes) != "old\n" || !slices.Equal(left, []string{"ballast", "notes.txt"}) {
		t.Errorf("the workspace has %q, and the file %.20q", left, r.Read(notes))
	}

	disk.free()
	if finishes(t, c, "Try again."); r.Read(notes) != long("new") {
		t.Errorf("the file has %.20q", r.Read(notes))
	}
}

func TestAReadOnlyHomeIsNamedAndCanStillBeRead(t *testing.T) {
	r := newRig(t, scripted.Text("The first answer."))
	s := r.Serve()
	c := s.Create(rig.Settings{})
	finishes(t, c, "The first question.")
	s.Stop()

	mount(t, r, "--ro-bind", r.Home, r.Home)
	fails(t, r.Run("run", "Hello."), "not writable", "REASONIX_HOME")
	fails(t, r.Run("run", "--continue", "Hello."), "not writable", "REASONIX_HOME")
	says(t, succeeds(t, r.Run("replay", c.ID)).Stdout, "The first answer.")
	s = r.Serve()
	says(t, s.Must("GET", "/api/v1/sessions", nil).Text, "The first question.")
	says(t, s.Do("POST", "/api/v1/sessions", nil).Text, "not writable", "REASONIX_HOME")
	says(t, post(s, c, "Hello.").Text, "not writable", "REASONIX_HOME")
	if len(r.Model.Requests()) != 1 {
		t.Error("a request was paid for that could not be kept")
	}
}

func TestAServerCannotMakeItsLoginInAReadOnlyHome(t *testing.T) {
	r := newRig(t)
	mount(t, r, "--ro-bind", r.Home, r.Home)
	fails(t, r.Run("serve", "--addr", "127.0.0.1:0", "--no-open"), "not writable", "REASONIX_HOME")
}

func TestOnAFullDiskADeletionIsConfirmedAndErasingMakesRoom(t *testing.T) {
	r := newRig(t)
	s, disk := serveOnSmallDisk(t, r, r.Home)
	first, second := s.Create(rig.Settings{}), s.Create(rig.Settings{})
	finishes(t, first, long("first"))
	finishes(t, second, long("second"))
	entry := s.Must("DELETE", first.Path, nil).Header.Get("X-Reasonix-Kept")

	disk.fill()
	refused := s.Do("DELETE", second.Path, nil)
	says(t, refused.Text, "cannot_keep", "does not fit on the disk", second.ID)
	says(t, s.Must("GET", second.Path+"/export", nil).Text, "second")
	var list struct{ Lose string }
	json.Unmarshal([]byte(refused.Text), &list)
	s.Must("DELETE", second.Path+"?lose="+list.Lose, nil)

	disk.fill()
	s.Must("DELETE", "/api/v1/kept/"+entry, nil)
	if left := filesIn(filepath.Join(disk.dir, "kept", "objects")); len(left) > 0 {
		t.Errorf("erasing left %q", left)
	}
}
