package child

import (
	"context"
	"io"
)

// startConfined leaves it to the sandbox to end the program with its children.
func startConfined(program Program) (*Process, error) {
	ctx, cancel := context.WithCancel(context.Background())
	p := &Process{stderr: program.Stderr, exited: make(chan struct{}), urges: []func(){cancel}}
	logged := p.stderr.Written()
	var stdin io.WriteCloser
	cmd, err := program.Confined(ctx, program.Name, program.Args)
	if err == nil {
		cmd.Dir, cmd.Stderr = program.Dir, program.Stderr
		stdin, p.stdout, err = cmd.StartPiped()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	p.Stdin = input{stdin, p}
	go func() {
		defer cancel()
		how, err := "exit status 0", cmd.Wait()
		if err != nil {
			how = err.Error()
		}
		p.end(err != nil, how, logged)
	}()
	return p, nil
}
