package sandbox

import (
	"cmp"
	"context"
	"errors"
	"os"
	"runtime"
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
// without a restart. Commands never wait for it.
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
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	// The current folder is the likeliest workspace, so no backend is taken from it.
	dir, _ := os.Getwd()
	cmd, err := (&Boundary{Workspace: cmp.Or(dir, "/")}).Command(ctx, "/bin/sh", "-c", ":")
	if err == nil {
		err = cmd.Run()
	}
	if err == nil {
		return Status{Enforcement: Full, Backend: backend}
	}
	if failure, ok := errors.AsType[*startError](err); ok {
		return lacking(Unavailable, failure.problem, failure.remedy)
	}
	return lacking(Unavailable, phrase.New("a trial command failed: %s", err), phrase.New("See docs/sandbox.md."))
}
