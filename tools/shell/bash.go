package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

type bashArgs struct {
	Command       string  `json:"command"`
	Workdir       string  `json:"workdir"`
	Timeout       float64 `json:"timeout"`
	Background    bool    `json:"background"`
	Permissions   string  `json:"sandbox_permissions"`
	Justification string  `json:"justification"`
	DenialID      string  `json:"denial_id"`
}

func (s *Session) bash(ctx context.Context, call *tools.Call, args bashArgs) (string, error) {
	switch {
	case strings.TrimSpace(args.Command) == "":
		return "", errors.New(`the argument "command" is required`)
	case strings.ContainsRune(args.Command, 0):
		return "", errors.New(`a command cannot hold a NUL character; write it as \0 in printf`)
	}
	c, err := s.plan(call, args)
	if err != nil {
		return "", err
	}
	args.Command = c.String()
	b, err := s.authorize(ctx, call, args)
	if err != nil {
		return "", err
	}
	if args.Background {
		return s.startInBackground(call, b, c)
	}
	out := newOutput(b, call.Progress)
	code, denials, err := s.run(ctx, call, b, c, out)
	if errors.Is(err, sandbox.ErrUnavailable) {
		return "", err
	}
	text := out.all(&call.Detail)
	switch {
	case errors.Is(err, errTimedOut):
		call.Detail.TimedOut = true
		return lines(text, s.noteDenials(call, b, denials, true)), phrase.Errorf("timed out after %g s and was ended with its children; for a longer command, such as a first build, raise timeout or set background", c.timeout.Seconds())
	case err != nil:
		return text, err
	}
	call.Detail.ExitCode = &code
	note := lines(s.noteDenials(call, b, denials, code != 0), s.noteWithheld(call, b, args.Command, text, code != 0))
	if code != 0 {
		text = lines(text, fmt.Sprintf("[exit code %d]", code))
	}
	return cmp.Or(lines(text, note), "[no output]"), nil
}

// authorize returns the boundary in which the call may run.
func (s *Session) authorize(ctx context.Context, call *tools.Call, args bashArgs) (*sandbox.Boundary, error) {
	if args.Permissions == "" || call.Boundary.Unconfined {
		err := s.admitCommand(ctx, call, args.Command)
		return call.Boundary, err
	}
	b, action := call.Boundary, tools.Action{Tool: "bash", Effect: tools.EffectCommand, Target: args.Command}
	wider, why, err := s.redeem(b, args)
	if err != nil {
		return nil, err
	}
	action.Cross(why)
	action.Escalation, action.Justification = args.Permissions, args.Justification
	if err = call.Authorize(ctx, action); errors.Is(err, tools.ErrStale) {
		// Nothing has run, so the denial is good for the next attempt.
		s.remember(denial{args.DenialID, why})
	}
	return wider, err
}

// admitCommand authorizes a command that stays in the call's boundary.
func (s *Session) admitCommand(ctx context.Context, call *tools.Call, command string) error {
	spend := s.extend(call, command)
	err := call.Authorize(ctx, commandAction(command, call.Boundary.Unconfined, call.Boundary.ConfinesCommands()))
	if err == nil {
		spend()
	}
	return err
}

// commandAction has every command cross a boundary that nothing would hold it to.
func commandAction(command string, fullAccess, confined bool) tools.Action {
	action := tools.Action{Tool: "bash", Effect: tools.EffectCommand, Target: command}
	if !fullAccess && !confined {
		action.Cross(phrase.New("this system has no sandbox, so the command can do whatever you can"))
	}
	return action
}

// lines puts b under a; either may be empty.
func lines(a, b string) string {
	if a == "" || b == "" || strings.HasSuffix(a, "\n") {
		return a + b
	}
	return a + "\n" + b
}
