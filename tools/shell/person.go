package shell

import (
	"context"

	"reasonix/tools"
	"reasonix/tools/sandbox"
)

// RunForPerson runs a command that a person typed, inside b and for as long as ctx lasts. Its
// output is masked and kept as for a command inside reader, which is the model's boundary.
// Progress gets the output as it comes.
func RunForPerson(ctx context.Context, b, reader *sandbox.Boundary, command string, progress func(string)) (Result, error) {
	out, code := newOutput(reader, progress), -1
	cmd, err := start(ctx, b, command, exits{}, out)
	if err == nil {
		code, err = wait(cmd, out)
	}
	return Result{Output: out.all(new(tools.Detail)), ExitCode: code}, err
}
