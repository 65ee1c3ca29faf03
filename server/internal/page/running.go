package page

import (
	"slices"
	"time"

	"reasonix/agent/conversation"
	"reasonix/web"
)

// portsEvery is the least time between two looks at the ports, which may go through all the
// machine's processes.
const portsEvery = 1400 * time.Millisecond

// runningWatch looks for what no event tells of: a port that opens, and a command's output.
type runningWatch struct {
	web.Running
	looked time.Time
}

// mayChange reports whether it is worth looking again.
func (w *runningWatch) mayChange(c *conversation.Conversation) bool {
	return len(w.Ports)+len(w.Commands) > 0 || c.Jobs.Running() || c.Console.Busy()
}

func (w *runningWatch) look(c *conversation.Conversation) (portsChanged, commandsChanged bool) {
	was := w.Running
	if !w.mayChange(c) {
		return false, false
	}
	if time.Since(w.looked) >= portsEvery {
		w.Ports, w.looked = c.Jobs.Network().Served(), time.Now()
	}
	w.Commands = nil
	for _, k := range c.Console.Commands() {
		w.Commands = append(w.Commands, web.RunningCommand{ID: k.ID, Text: k.Text, Output: k.Tail()})
	}
	return !slices.Equal(was.Ports, w.Ports), !slices.Equal(was.Commands, w.Commands)
}
