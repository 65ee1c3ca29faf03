package auth

import (
	"time"
)

const ticketLifetime = 2 * time.Minute

// ticket stands in for the secret, once.
type ticket struct {
	text    string
	expires time.Time
}

// Ticket returns a value that LogIn takes once, within two minutes, in place of
// the secret. It is for a link on a browser's command line, which every user of
// the machine can read. A new ticket voids the last.
func (g *Gate) Ticket() string {
	t := &ticket{randomText(), time.Now().Add(ticketLifetime)}
	g.ticket.Store(t)
	return t.text
}

func (g *Gate) redeem(guess string) bool {
	t := g.ticket.Load()
	return t != nil && time.Now().Before(t.expires) && same(t.text, guess) && g.ticket.CompareAndSwap(t, nil)
}
