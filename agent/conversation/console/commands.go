package console

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/permission"
	"reasonix/tools/sandbox"
	"reasonix/tools/shell"
)

const (
	maxCommands = 12
	// maxCommand bounds what is typed, all of which the model reads.
	maxCommand = 16 << 10
	// shownTail is how many bytes a running command shows of its output.
	shownTail = 2 << 10
)

// Command is one that a person typed after a "!".
type Command struct {
	ID string
	// Text is masked.
	Text string

	stop context.CancelFunc
	done chan struct{}
	ran  event.Ran
	err  error

	mu   sync.Mutex
	tail string
}

// Done is closed once the command has ended and is in the log.
func (k *Command) Done() <-chan struct{} { return k.done }

// Result is valid after Done. The error says that it could not be saved.
func (k *Command) Result() (event.Ran, error) { return k.ran, k.err }

// Tail is the end of the output so far.
func (k *Command) Tail() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.tail
}

func (k *Command) print(more string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.tail += more
	k.tail = strings.ToValidUTF8(k.tail[max(0, len(k.tail)-shownTail):], "")
}

// Run starts a command as the person, outside the sandbox whatever the preset. It starts no
// turn: when the command ends, it goes to the log, where the model's next request finds it.
func (c *Console) Run(text string) (*Command, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return nil, refusal.Invalid.Errorf("the command is empty; write what to run")
	case len(text) > maxCommand:
		return nil, refusal.TooLarge.Errorf("the command is over 16 KB; save it as a script and run that")
	case strings.ContainsRune(text, 0):
		return nil, refusal.Invalid.Errorf("a command cannot hold a NUL character; remove it")
	}
	s, err := c.Setup()
	if err != nil {
		return nil, err
	}
	k := &Command{ID: event.NewID(), Text: s.Mask(text), done: make(chan struct{})}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.Admit(); err != nil {
		return nil, err
	} else if len(c.commands) >= maxCommands {
		return nil, refusal.Conflict.Errorf("%d commands are running already; stop one first", maxCommands)
	}
	var ctx context.Context
	ctx, k.stop = context.WithCancel(c.life)
	c.commands = append(c.commands, k)
	c.running.Go(func() {
		c.Changed()
		k.ran = c.run(ctx, s, k, text)
		k.err = errors.Join(c.Log.Append(k.ran), c.Log.Sync())
		c.mu.Lock()
		c.commands = slices.DeleteFunc(c.commands, func(other *Command) bool { return other == k })
		c.mu.Unlock()
		k.stop()
		close(k.done)
		c.Changed()
	})
	return k, nil
}

func (c *Console) run(ctx context.Context, s *workspace.Setup, k *Command, text string) event.Ran {
	// Masked under every preset: the person may print what they would never show the model.
	reader := s.Boundary(permission.Preset(c.Log.Settings().Preset), c.Tmp)
	reader.Secrets.Masker = s.Masker(permission.ReadOnly)
	// Unlike the model's commands, this one can read the home's logins.
	logins, _ := s.Reader().Withheld()
	for _, found := range logins {
		reader.Secrets.Masker.StudyFile(found.Real)
	}
	own := &sandbox.Boundary{Unconfined: true, Workspace: s.Work, SecretEnv: reader.SecretEnv, Net: c.Jobs.Network()}
	_ = os.MkdirAll(c.Tmp, 0o700) // Without it, a long output says that it could not be kept.
	began := time.Now()
	result, err := shell.RunForPerson(ctx, own, reader, text, k.print)
	ran := event.Ran{Command: k.Text, Text: result.Output, Millis: time.Since(began).Milliseconds()}
	if err == nil {
		ran.ExitCode = &result.ExitCode
	} else if ctx.Err() == nil {
		ran.Text += err.Error()
	}
	// Again, for a secret in a file that the command itself has made.
	ran.Text = s.Mask(ran.Text)
	return ran
}

// Commands lists those that are running.
func (c *Console) Commands() []*Command {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.commands)
}

// Stop ends a command with its children, and waits until its output so far is in the log.
func (c *Console) Stop(id string) error {
	for _, k := range c.Commands() {
		if k.ID == id {
			k.stop()
			<-k.done
			return k.err
		}
	}
	return refusal.NotFound.Errorf("that command has already ended")
}
