package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"reasonix/providers/phrase"
)

// Enforcement is how much of a Boundary this machine holds tools to.
type Enforcement string

// The levels of enforcement.
const (
	Full        Enforcement = "full"        // file tools and commands
	Partial     Enforcement = "partial"     // file tools only; commands run unconfined
	Unavailable Enforcement = "unavailable" // file tools only; confined commands are refused
)

// Status is what the sandbox can do on this machine.
type Status struct {
	Enforcement Enforcement `json:"enforcement"`
	// Backend is bubblewrap, seatbelt or none.
	Backend string `json:"backend"`
	// Problem and Remedy are set unless the enforcement is Full.
	Problem string `json:"problem,omitempty"`
	Remedy  string `json:"remedy,omitempty"`
	// The phrases are the same with their keys. Another server may send none.
	ProblemPhrase phrase.Phrase `json:"problemPhrase,omitzero"`
	RemedyPhrase  phrase.Phrase `json:"remedyPhrase,omitzero"`
}

func lacking(enforcement Enforcement, problem, remedy phrase.Phrase) Status {
	return Status{enforcement, backend, problem.String(), remedy.String(), problem, remedy}
}

// startError says why a backend did not start. It wraps ErrUnavailable.
type startError struct{ problem, remedy phrase.Phrase }

func (e *startError) Error() string { return e.Phrase().String() }

func (e *startError) Phrase() phrase.Phrase {
	return phrase.New("%v: %s. %s", ErrUnavailable, e.problem, e.remedy)
}

func (e *startError) Unwrap() error { return ErrUnavailable }

var lastProbe struct {
	sync.Mutex
	status Status
	at     time.Time
}

// Probe runs a command in the sandbox and reports how that went. Success is
// remembered for good and failure for a few seconds, so that a remedy shows
// without a restart. Only on macOS do commands wait for it.
func Probe() Status {
	lastProbe.Lock()
	defer lastProbe.Unlock()
	if lastProbe.status.Enforcement != Full && time.Since(lastProbe.at) > 5*time.Second {
		lastProbe.status, lastProbe.at = probe(), time.Now()
	}
	return lastProbe.status
}

func probe() Status {
	if runtime.GOOS == "windows" {
		return lacking(Partial, phrase.New("Windows has no sandbox for commands, so only file tools are confined"), phrase.New("Run Reasonix inside WSL 2 to confine commands too."))
	}
	err := try()
	if err == nil {
		return Status{Enforcement: Full, Backend: backend}
	}
	if failure, ok := errors.AsType[*startError](err); ok {
		return lacking(Unavailable, failure.problem, failure.remedy)
	}
	return lacking(Unavailable, phrase.New("a trial command failed: %s", err), phrase.New("See docs/install.md."))
}

// trial is the key that marks the context of the probe's own command.
type trial struct{}

// escapes prints each thing that it can do and should not. It needs a hidden file and a
// port of the machine's. It also tries to make a file, which is looked for from outside.
const escapes = `exec 2>/dev/null
if read -r _ < "$1"; then echo read; fi
(: > "$2")
if [ -n "$3" ] && (: > "/dev/tcp/127.0.0.1/$3"); then echo connect; fi
echo ran`

// try runs a command as a conversation would, and checks that it is confined.
func try() error {
	ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), trial{}, true), 10*time.Second)
	defer cancel()
	// The current folder is the likeliest workspace, so no backend is taken from it.
	dir, _ := os.Getwd()
	b := &Boundary{Workspace: cmp.Or(dir, "/"), Net: NewNetwork()}
	defer b.Net.Close()
	// The baits need no file of ours, which a kill would leave behind.
	baits := [3]string{"/etc/passwd", filepath.Join(os.TempDir(), "reasonix-probe-"+rand.Text())}
	if b.Hidden = baits[:1]; runtime.GOOS == "darwin" { // elsewhere the holder is proof of a namespace
		if listener, err := net.Listen("tcp", "127.0.0.1:0"); err == nil {
			defer listener.Close()
			_, baits[2], _ = net.SplitHostPort(listener.Addr().String())
		}
	}
	cmd, err := b.Command(ctx, "/bin/sh", append([]string{"-c", escapes, "sh"}, baits[:]...)...)
	if err != nil {
		return err
	}
	var out strings.Builder
	cmd.Stdout = &out
	err = cmd.Run()
	if os.Remove(baits[1]) == nil {
		out.WriteString("write")
	}
	if err != nil || out.String() == "ran\n" {
		return err
	}
	return phrase.Errorf("the sandbox did not confine it (%s)", strings.Join(strings.Fields(strings.Replace(out.String(), "ran\n", "", 1)), ", "))
}
