// Package console owns what a person runs in a conversation's folder as themselves: their
// terminals, and the commands typed after a "!". Only a surface that has checked the login
// calls it. No tool, message or slash command leads here, so neither can the model.
package console

import (
	"context"
	"slices"
	"sync"

	"reasonix/agent/conversation/jobs"
	"reasonix/agent/conversation/journal"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
)

// Options are the parts of the conversation that a Console works with.
type Options struct {
	// Allowed is false where people are to have no shell.
	Allowed bool
	Log     *journal.Journal
	Jobs    *jobs.Set
	Dir     func() string
	Setup   func() (*workspace.Setup, error)
	// Tmp is the conversation's own temporary folder.
	Tmp string
	// Changed is called when a terminal or a command starts or ends, under no lock.
	Changed func()
}

// Console is safe for concurrent use.
type Console struct {
	Options
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu        sync.Mutex
	terminals []*Terminal
	commands  []*Command
}

// New returns a console, which the caller must Close.
func New(o Options) *Console {
	c := &Console{Options: o}
	c.life, c.end = context.WithCancel(context.Background())
	return c
}

// Offered reports whether a person can have a shell here.
func (c *Console) Offered() bool { return c.Admit() == nil }

// Admit says why nothing can be started, if that is so.
func (c *Console) Admit() error {
	switch {
	case !c.Allowed:
		return refusal.Conflict.Errorf("terminals and !commands are turned off by [serve] terminal = false; to send a message that starts with !, put a space before it")
	case c.Log.Header.Parent != "":
		return refusal.Conflict.Errorf("this is a subagent's transcript; write in the conversation that started it")
	case c.life.Err() != nil:
		return refusal.Conflict.Errorf("the conversation is closed")
	}
	return nil
}

// Busy reports whether a shell or a command runs.
func (c *Console) Busy() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.commands) > 0 || slices.ContainsFunc(c.terminals, func(t *Terminal) bool { return t.Exit() == nil })
}

// Close ends the terminals and the commands, whose output so far goes to the log.
func (c *Console) Close() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.running.Wait()
}
