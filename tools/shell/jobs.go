package shell

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

const (
	maxRunningJobs = 16
	// maxJobs is how many are remembered, the ended ones included.
	maxJobs = 48
)

// ErrNoJob is wrapped by the error for an id that names no job of the session.
var ErrNoJob = phrase.Errorf("no such job")

// Job is the state of a background command.
type Job struct {
	ID      string    `json:"id"`
	Command string    `json:"command"`
	Started time.Time `json:"started"`
	Running bool      `json:"running"`
	// Stopped is set if the job was ended by Stop, Close or its timeout.
	Stopped  bool `json:"stopped,omitempty"`
	timedOut bool
	// ExitCode is set when the job has run to its end.
	ExitCode *int `json:"exitCode,omitempty"`
}

type job struct {
	id, command string
	started     time.Time
	boundary    *sandbox.Boundary
	out         *output
	stop        context.CancelFunc
	timedOut    atomic.Bool
	// told is set once the model has heard of the job's end.
	told atomic.Bool
	// cmd is set once the command has started.
	cmd atomic.Pointer[sandbox.Cmd]
	// code and err may be read once done is closed.
	done chan struct{}
	code int
	err  error
}

func (j *job) running() bool {
	select {
	case <-j.done:
		return false
	default:
		return true
	}
}

func (j *job) state() Job {
	state := Job{ID: j.id, Command: j.command, Started: j.started, Running: j.running()}
	if !state.Running {
		state.Stopped = errors.Is(j.err, context.Canceled)
		state.timedOut = state.Stopped && j.timedOut.Load()
		if j.err == nil {
			state.ExitCode = new(j.code)
		}
	}
	return state
}

// status is the state in a few words, for the model.
func (j Job) status() phrase.Phrase {
	switch {
	case j.Running:
		return phrase.New("%s is running", j.ID)
	case j.timedOut:
		return phrase.New("%s was ended at its timeout", j.ID)
	case j.Stopped:
		return phrase.New("%s was stopped", j.ID)
	case j.ExitCode == nil:
		return phrase.New("%s could not run", j.ID)
	}
	return phrase.New("%s ended with exit code %d", j.ID, *j.ExitCode)
}

// Jobs lists the background jobs, oldest first.
func (s *Session) Jobs() []Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	jobs := make([]Job, len(s.jobs))
	for i, j := range s.jobs {
		jobs[i] = j.state()
	}
	return jobs
}

// Output returns what a job has printed so far, cut to its head and tail. It does
// not change what the model has yet to read.
func (s *Session) Output(id string) (string, error) {
	j, err := s.job(id)
	if err != nil {
		return "", err
	}
	return j.out.all(new(tools.Detail)), nil
}

// Stop ends a job with its children and waits for that.
func (s *Session) Stop(id string) error {
	j, err := s.job(id)
	if err != nil {
		return err
	}
	j.stop()
	<-j.done
	return nil
}

func (s *Session) job(id string) (*job, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var ids []string
	for _, j := range s.jobs {
		if j.id == id || j.id == "job"+id {
			return j, nil
		}
		ids = append(ids, j.id)
	}
	return nil, phrase.Errorf("%w: %q is not among %v; jobs do not outlive a restart", ErrNoJob, id, ids)
}

func (s *Session) startJob(call *tools.Call, b *sandbox.Boundary, c command) (*job, error) {
	ctx, stop := context.WithCancel(s.life)
	j := &job{command: c.String(), started: time.Now(), boundary: b, out: newOutput(b, nil), stop: stop, done: make(chan struct{})}
	j.out.job = true
	if err := s.admit(j); err != nil {
		stop()
		return nil, err
	}
	s.options.OnChange()
	go func() {
		defer s.running.Done()
		defer stop()
		clock := startClock(c.timeout, func() { j.timedOut.Store(true); stop() })
		defer clock.stop()
		var cmd *sandbox.Cmd
		if cmd, j.err = start(ctx, b, c.script(), exitsOf(call, b, c, clock, true), j.out); j.err == nil {
			j.cmd.Store(cmd)
			j.code, j.err = wait(cmd, j.out)
		}
		close(j.done)
		s.options.OnChange()
	}()
	return j, nil
}

// admit gives a job its id and its place in the list.
func (s *Session) admit(j *job) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		return errClosed
	}
	ended := func(j *job) bool { return !j.running() }
	if len(slices.DeleteFunc(slices.Clone(s.jobs), ended)) >= maxRunningJobs {
		return phrase.Errorf("%d jobs are running already; stop one first", maxRunningJobs)
	}
	if len(s.jobs) == maxJobs {
		oldest := slices.IndexFunc(s.jobs, ended)
		s.jobs = slices.Delete(s.jobs, oldest, oldest+1)
	}
	s.lastJob++
	j.id = "job" + strconv.Itoa(s.lastJob)
	s.jobs = append(s.jobs, j)
	s.running.Add(1)
	return nil
}
