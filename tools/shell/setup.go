package shell

import (
	"context"
	"fmt"

	"reasonix/tools"
)

// SetUp is Check for a command that installs a project's dependencies: it has all the time that
// a call may ask for, and its failure is an error.
func (s *Session) SetUp(ctx context.Context, call *tools.Call, text string) (output string, err error) {
	if err := s.admitCommand(ctx, call, text); err != nil {
		return "", err
	}
	out := newOutput(call.Boundary, nil)
	code, _, err := s.run(ctx, call, call.Boundary, command{text: text, timeout: max(s.options.Timeout, maxTimeout)}, out)
	if output = out.all(new(tools.Detail)); err == nil && code != 0 {
		err = fmt.Errorf("exit code %d", code)
	}
	return output, err
}
