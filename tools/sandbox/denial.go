package sandbox

import (
	"errors"
	"slices"
	"sync"

	"reasonix/providers/phrase"
	"reasonix/tools/egress"
)

// Denial is something that the boundary kept a command from doing, and that the user could
// have done. It comes from the system's or the proxy's own account, never from output.
type Denial struct {
	// What is worded to follow a mention of the command.
	What phrase.Phrase
	// Refusal is set for a connection to a host.
	Refusal *egress.Refusal
}

// Final reports whether the denial is one that no approval is meant to lift.
func (d Denial) Final() bool { return d.Refusal != nil && errors.Is(d.Refusal, egress.ErrBarred) }

// maxDenials is how many of each sort are kept: the latest, as the likeliest cause of a failure.
const maxDenials = 5

// denials is the record of one command.
type denials struct {
	mu           sync.Mutex
	files, hosts []Denial
	// unanswered counts the connections that wait, or that waited when the command ended.
	unanswered map[egress.Endpoint]int
	ended      bool
}

// Denials lists what the command has been refused so far. It may be called at any time.
func (c *Cmd) Denials() []Denial {
	d := &c.denials
	d.mu.Lock()
	defer d.mu.Unlock()
	list := slices.Concat(d.files, d.hosts)
	for to := range d.unanswered {
		if d.ended && len(list) < 2*maxDenials {
			list = append(list, connectionDenial(&egress.Refusal{To: to, Cause: errors.New("the command ended before anybody had answered")}))
		}
	}
	return list
}

func connectionDenial(r *egress.Refusal) Denial {
	return Denial{phrase.New("it connects to %s, which was refused", r.To), r}
}

func (d *denials) add(list *[]Denial, denial Denial) {
	d.mu.Lock()
	defer d.mu.Unlock()
	*list = slices.DeleteFunc(*list, func(old Denial) bool { return old.What.Equal(denial.What) })
	*list = append((*list)[max(0, len(*list)+1-maxDenials):], denial)
}

func (d *denials) end() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.ended = true
}
