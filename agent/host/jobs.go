package host

import (
	"slices"
	"time"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/config"
	"reasonix/tools/shell"
)

// jobs returns the conversation's shell, which lasts from its first call until it closes.
func (c *Conversation) jobs(cfg *config.Config) *shell.Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.shell == nil {
		c.shell = shell.NewSession(shell.Options{
			Timeout:  time.Duration(cfg.Tools.BashTimeoutSeconds) * time.Second,
			OnChange: func() { go c.update(c.settleWindow) },
		})
	}
	return c.shell
}

func (c *Conversation) session() *shell.Session {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shell
}

// hasJobs needs mu.
func (c *Conversation) hasJobs() bool {
	return c.shell != nil && slices.ContainsFunc(c.shell.Jobs(), func(job shell.Job) bool { return job.Running })
}

// JobOutput returns what a background job has printed so far.
func (c *Conversation) JobOutput(id string) (string, error) {
	s := c.session()
	if s == nil {
		return "", fail(ErrNotFound, shell.ErrNoJob)
	}
	output, err := s.Output(id)
	return output, fail(ErrNotFound, err)
}

// StopJob ends a background job with its children.
func (c *Conversation) StopJob(id string) error {
	s := c.session()
	if s == nil {
		return fail(ErrNotFound, shell.ErrNoJob)
	}
	return fail(ErrNotFound, s.Stop(id))
}

// stopJobs ends the running jobs, which would otherwise keep a boundary or a
// folder that the conversation no longer has.
func (c *Conversation) stopJobs() {
	s := c.session()
	if s == nil {
		return
	}
	for _, job := range s.Jobs() {
		if job.Running && s.Stop(job.ID) == nil {
			c.notice(event.Info, "job", "The background job "+job.ID+" was stopped, because it had more reach than the conversation now has.")
		}
	}
}

// endJobs closes the shell.
func (c *Conversation) endJobs() {
	if s := c.session(); s != nil {
		s.Close()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shell = nil
	c.settleWindow()
}

// openWindow records that the agent can now write to the workspace, so that a hook
// or server that changes from here on waits for a person.
func (c *Conversation) openWindow(s *setup) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closeWindow == nil {
		c.closeWindow, err = c.host.trust.Writable(append(s.writable(), s.work))
	}
	return err
}

// settleWindow closes the window once neither a turn nor a job can write. It needs mu.
func (c *Conversation) settleWindow() {
	if c.closeWindow != nil && c.turn == nil && !c.hasJobs() {
		c.closeWindow()
		c.closeWindow = nil
	}
}
