// Package child runs the programs behind MCP servers so that they, and whatever
// they start, end when asked to and when Reasonix itself is killed.
package child

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

// grace is how long a program has to end by itself, first after its input closes
// and then after it is told to.
const grace = 300 * time.Millisecond

// Program says what to run.
type Program struct {
	Name   string
	Args   []string
	Dir    string
	Env    []string
	Stderr *Tail
	// Confined, if set, prepares it to run in a sandbox, with no regard to Env.
	Confined func(ctx context.Context, name string, args []string) (*sandbox.Cmd, error)
}

// Process is a running program.
type Process struct {
	Stdin  io.WriteCloser
	stdout io.ReadCloser
	stderr *Tail
	// urges end it, each more firmly than the last.
	urges  []func()
	exited chan struct{}
	err    error // set before exited closes
	failed bool
}

// Start starts a program. The caller must Stop it.
func Start(program Program) (*Process, error) {
	if program.Confined != nil {
		return startConfined(program)
	}
	cmd := exec.Command(program.locate(), program.Args...)
	cmd.Dir, cmd.Env, cmd.Stderr, cmd.WaitDelay = program.Dir, program.Env, program.Stderr, grace
	// Unlike StdoutPipe, this pipe can be read to its end after the program's.
	stdout, childOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childOut.Close()
	cmd.Stdout = childOut
	p := &Process{stdout: stdout, stderr: program.Stderr, exited: make(chan struct{})}
	logged := p.stderr.Written()
	var kin *family
	stdin, err := cmd.StdinPipe()
	if p.Stdin = (input{stdin, p}); err == nil {
		kin, err = startFamily(cmd)
	}
	if err != nil {
		stdout.Close()
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return nil, phrase.Errorf("the command %q was not found; install it or give its full path, with its arguments in args", program.Name)
		}
		return nil, err
	}
	p.urges = []func(){kin.terminate, kin.kill}
	go func() {
		cmd.Wait()
		kin.kill()
		p.end(!cmd.ProcessState.Success(), cmd.ProcessState.String(), logged)
	}()
	return p, nil
}

// end notes how the program ended. Logged is how much its log held before it began.
func (p *Process) end(failed bool, how string, logged int) {
	p.failed, p.err = failed, phrase.Errorf("it ended (%s)", how)
	if status, ok := strings.CutPrefix(how, "exit status "); ok {
		p.err = phrase.Errorf("it ended (exit status %s)", status)
	}
	if words := p.stderr.LastWords(logged); words != "" {
		p.err = phrase.Errorf("%w after saying: %s", p.err, words)
	}
	close(p.exited)
}

// input reports a write to a program that has ended by how it ended, which says
// more than the broken pipe.
type input struct {
	io.WriteCloser
	process *Process
}

func (in input) Write(data []byte) (int, error) {
	n, err := in.WriteCloser.Write(data)
	if err != nil {
		select {
		case <-in.process.exited:
			err = in.process.err
		case <-time.After(2 * grace):
		}
	}
	return n, err
}

// locate searches the program's own PATH, which its declaration may have set.
func (p Program) locate() string {
	for _, entry := range slices.Backward(p.Env) {
		if dirs, ok := strings.CutPrefix(entry, "PATH="); ok && filepath.Base(p.Name) == p.Name {
			for _, dir := range filepath.SplitList(dirs) {
				if path, err := exec.LookPath(filepath.Join(dir, p.Name)); err == nil && filepath.IsAbs(path) {
					return path
				}
			}
		}
	}
	return p.Name
}

// Messages returns the JSON-RPC lines of the program's output. Banners and log
// lines, which many servers print there too, join its stderr. By the time the
// messages end, Err says why.
func (p *Process) Messages() io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		lines := bufio.NewScanner(p.stdout)
		lines.Buffer(nil, tools.MaxKept)
		for lines.Scan() {
			line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
			if isMessage(line) {
				writer.Write(slices.Concat(line, []byte("\n")))
			} else if len(line) > 0 {
				fmt.Fprintf(p.stderr, "%s\n", line)
			}
		}
		if errors.Is(lines.Err(), bufio.ErrTooLong) {
			writer.CloseWithError(phrase.Errorf("it sent a message of more than %d MB", tools.MaxKept>>20))
			return
		}
		p.Stop()
		writer.Close()
	}()
	return reader
}

func isMessage(line []byte) bool {
	return (bytes.HasPrefix(line, []byte("{")) || bytes.HasPrefix(line, []byte("[{"))) && bytes.Contains(line, []byte(`"jsonrpc"`))
}

// Err says how the program ended, or is nil while it runs.
func (p *Process) Err() error {
	select {
	case <-p.exited:
		return p.err
	default:
		return nil
	}
}

// Stop ends the program and its children, gently at first, and waits for that.
func (p *Process) Stop() {
	p.Stdin.Close()
	for _, urge := range p.urges {
		select {
		case <-p.exited:
		case <-time.After(grace):
			urge()
		}
	}
	<-p.exited
	p.stdout.Close()
}

// Output runs a program to its end and returns up to 1 MB of what it printed.
func Output(ctx context.Context, program Program) ([]byte, error) {
	p, err := Start(program)
	if err != nil {
		return nil, err
	}
	defer p.Stop()
	defer context.AfterFunc(ctx, p.Stop)()
	p.Stdin.Close()
	output, err := io.ReadAll(io.LimitReader(p.stdout, 1<<20))
	<-p.exited
	if p.failed {
		err = p.err
	}
	return output, cmp.Or(context.Cause(ctx), err)
}
