package console

import (
	"crypto/rand"
	"slices"
	"strings"
	"sync"

	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/tools/sandbox"
	"reasonix/tools/terminal"
)

const maxTerminals = 12

// thisRun ends the id of each terminal that this process starts.
var thisRun = sync.OnceValue(func() string { return "-" + strings.ToLower(rand.Text()[:8]) })

// BeforeRestart reports whether a terminal's id is from an earlier run of the server.
func BeforeRestart(id string) bool { return id != "" && !strings.HasSuffix(id, thisRun()) }

// Terminal is one of a conversation's shells.
type Terminal struct {
	*terminal.Terminal
	// ID is never used again, so a window from before a restart cannot type into another shell.
	ID string
	// Number tells it from the others that are open.
	Number int
}

// OpenTerminal starts a shell in the conversation's folder. A zero size is 80 by 24.
func (c *Console) OpenTerminal(size terminal.Size) (*Terminal, error) {
	if size == (terminal.Size{}) {
		size = terminal.Size{Cols: 80, Rows: 24}
	} else if err := size.Check(); err != nil {
		return nil, refusal.Invalid.Mark(err)
	}
	// Broken settings are no reason to refuse: this may be where they get repaired.
	var keys []string
	if s, err := c.Setup(); err == nil {
		keys = s.Reader().SecretEnv
	}
	t, err := c.startTerminal(c.Dir(), sandbox.Environ(keys), size)
	if err == nil {
		c.Changed()
	}
	return t, err
}

func (c *Console) startTerminal(dir string, env []string, size terminal.Size) (*Terminal, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.Admit(); err != nil {
		return nil, err
	} else if len(c.terminals) >= maxTerminals {
		return nil, refusal.Conflict.Errorf("a conversation can have %d terminals; close one first", maxTerminals)
	}
	started, err := terminal.Start(dir, env, size)
	if err != nil {
		return nil, refusal.Conflict.Mark(err)
	}
	t := &Terminal{started, event.NewID() + thisRun(), 1}
	if len(c.terminals) > 0 {
		t.Number += c.terminals[len(c.terminals)-1].Number
	}
	c.terminals = append(c.terminals, t)
	disown := c.Jobs.Network().Adopt(t.Pid())
	c.running.Go(func() {
		select {
		case <-t.Done():
		case <-c.life.Done():
			t.Close()
		}
		// One that failed stays until it is closed, since its screen says why. So does one that a shutdown ended.
		if disown(); *t.Exit() == 0 && c.life.Err() == nil {
			c.forget(t)
		}
		c.Changed()
	})
	return t, nil
}

func (c *Console) forget(t *Terminal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.terminals = slices.DeleteFunc(c.terminals, func(other *Terminal) bool { return other == t })
}

// Terminals lists them, oldest first.
func (c *Console) Terminals() []*Terminal {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.terminals)
}

// Terminal finds one.
func (c *Console) Terminal(id string) (*Terminal, error) {
	for _, t := range c.Terminals() {
		if t.ID == id {
			return t, nil
		}
	}
	return nil, refusal.NotFound.Errorf("that terminal has ended; open a new one")
}

// CloseTerminal hangs one up.
func (c *Console) CloseTerminal(id string) error {
	t, err := c.Terminal(id)
	if err == nil {
		c.forget(t)
		t.Close()
		c.Changed()
	}
	return err
}
