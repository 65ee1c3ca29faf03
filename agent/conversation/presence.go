package conversation

import (
	"sync"

	"reasonix/agent/conversation/journal"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// presence is a conversation as its watchers and the catalog see it. The turn, the gate
// and the jobs each report to it under their own locks, so it calls none of them.
type presence struct {
	log     *journal.Journal
	catalog *catalog.Catalog
	// asks hears of the first card that waits.
	asks func()

	mu                     sync.Mutex
	running, waiting, gone bool
	shells                 bool
	// problem is why the last turn's end could not be saved.
	problem error
	// copying says what a wait for the checkpoints is about.
	copying phrase.Phrase
}

// announce tells watchers that something outside the log has changed.
func (p *presence) announce() { p.set(func() {}) }

func (p *presence) setWaiting(waiting bool) {
	p.set(func() {
		if waiting && !p.waiting {
			p.asks()
		}
		p.waiting = waiting
	})
}

// setShells asks under the lock, so that of two changes the later one stays.
func (p *presence) setShells(busy func() bool) { p.set(func() { p.shells = busy() }) }

func (p *presence) setCopying(says phrase.Phrase) { p.set(func() { p.copying = says }) }

func (p *presence) progress() phrase.Phrase {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.copying
}

func (p *presence) setRunning(running bool, problem error) {
	p.set(func() { p.running, p.problem = running, problem })
}

// leave ends the reports to the catalog, from which a deleted conversation must stay out.
func (p *presence) leave() { p.set(func() { p.gone = true }) }

func (p *presence) set(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.log.Broadcast(event.Changed{})
	if !p.gone {
		p.catalog.Put(p.describe(p.waiting))
	}
}

func (p *presence) summary(waiting bool) catalog.Summary {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.describe(waiting)
}

func (p *presence) describe(waiting bool) catalog.Summary {
	status := catalog.Idle
	if waiting {
		status = catalog.Waiting
	} else if p.running {
		status = catalog.Running
	}
	meta := p.log.Meta()
	meta.Problem = phrase.Of(p.problem)
	summary := catalog.SummaryOf(meta, status)
	summary.Shells = p.shells
	return summary
}
