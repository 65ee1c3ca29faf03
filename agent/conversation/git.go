package conversation

import (
	"errors"

	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
)

var errGitting = refusal.Conflict.Errorf("git is at work in this folder; open the branch to answer its question or to stop it")

// WhileGitWorks is WhileIdle for a change that may spend minutes on a hook or a passphrase.
// Nothing hangs on it: messages are queued until it ends, and other changes are refused.
func (c *Conversation) WhileGitWorks(change func() error) error {
	return c.WhileIdle(func() (_ []event.User, err error) {
		c.mu.Lock()
		c.gitting = true
		c.mu.Unlock()
		defer func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.heldBack {
				err = errors.Join(err, c.startAnswering(nil, false))
			}
			c.gitting, c.heldBack = false, false
		}()
		return nil, change()
	})
}

func (c *Conversation) behindGit() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.gitting
}

// holdBack queues a message if git is at work.
func (c *Conversation) holdBack(message event.User) (bool, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.gitting {
		return false, nil
	}
	message.ID, c.heldBack = event.NewID(), true
	return true, c.Log.Append(event.Queued(message))
}
