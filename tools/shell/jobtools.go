package shell

import (
	"context"
	"time"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

const (
	// startGrace is long enough to see a sandbox that cannot start.
	startGrace     = 100 * time.Millisecond
	maxWaitSeconds = 600
)

type jobArgs struct {
	ID   string  `json:"id"`
	Wait float64 `json:"wait"`
}

func (s *Session) startInBackground(call *tools.Call, b *sandbox.Boundary, c command) (string, error) {
	j, err := s.startJob(call, b, c)
	if err != nil {
		return "", err
	}
	call.Detail.Job = j.id
	select {
	case <-j.done:
		if j.err != nil || j.code != 0 {
			return s.report(call, j)
		}
	case <-time.After(startGrace):
	}
	return call.Detail.Note(phrase.New("Started %s; read it with job_output. You will be told when it ends.", j.id)), nil
}

func (s *Session) jobOutput(ctx context.Context, call *tools.Call, args jobArgs) (string, error) {
	j, err := s.job(args.ID)
	if err != nil {
		return "", err
	}
	select {
	case <-j.done:
	case <-time.After(time.Duration(min(max(args.Wait, 0), maxWaitSeconds) * float64(time.Second))):
	case <-ctx.Done():
		return "", ctx.Err()
	}
	return s.report(call, j)
}

func (s *Session) jobStop(ctx context.Context, call *tools.Call, args jobArgs) (string, error) {
	j, err := s.job(args.ID)
	if err != nil {
		return "", err
	}
	if err := call.Authorize(ctx, tools.Action{Tool: "job_stop", Effect: tools.EffectOther}); err != nil {
		return "", err
	}
	j.stop()
	<-j.done
	return s.report(call, j)
}

// report tells the model a job's state and what it printed since the last report.
func (s *Session) report(call *tools.Call, j *job) (string, error) {
	state := j.state() // first, so that a job reported as ended has no more to print
	if !state.Running {
		j.told.Store(true)
	}
	text := j.out.news(&call.Detail)
	call.Detail.Job, call.Detail.ExitCode = j.id, state.ExitCode
	if !state.Running && !state.Stopped && j.err != nil {
		return "", j.err
	}
	var note string
	if cmd := j.cmd.Load(); cmd != nil {
		note = s.noteDenials(call, j.boundary, cmd.Denials(), state.ExitCode != nil && j.code != 0)
	}
	note = lines(note, s.noteWithheld(call, j.boundary, j.command, text, state.ExitCode != nil && j.code != 0))
	return lines(lines(text, "["+call.Detail.Note(state.status())+"]"), note), nil
}
