package preview

import (
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"time"

	"reasonix/server/auth"
)

const ticketLifetime = time.Minute

// grant is what a pass allows: one login's browser, one app, at one origin.
type grant struct {
	app    app
	login  auth.Login
	origin string
	// page is the origin that may frame the app, and that hears of its errors.
	page string
	// lent is the preview port that the app has for the time being, or 0.
	lent int
}

type pass struct {
	grant
	secret string
	// valid ends when the origin goes to another app.
	valid context.Context
	void  context.CancelFunc
}

// ticket is traded for a pass, once.
type ticket struct {
	pass    *pass
	path    string
	expires time.Time
	// handedOver says that the browser has been rid of the origin's last app.
	handedOver bool
}

// passes are kept in memory only, as the apps end with the process too.
type passes struct {
	mu      sync.Mutex
	tickets map[string]ticket
	issued  map[string]*pass
	// loans has last the one that was opened last.
	loans []loan
}

type loan struct {
	port int
	app  app
}

// invite returns the address of a ticket that leads to a path of an app.
func (all *passes) invite(p place, a app, login auth.Login, path string) string {
	all.mu.Lock()
	defer all.mu.Unlock()
	g := grant{app: a, login: login, origin: p.subdomain(a.label()), page: p.page.String()}
	if p.domain == "" {
		g.lent = all.lend(p.ports, a)
		g.origin = p.onPort(g.lent)
	}
	t := ticket{path: path}
	for _, issued := range all.issued {
		if issued.grant == g {
			t.pass = issued
		}
	}
	if t.pass == nil {
		t.pass = &pass{grant: g, secret: rand.Text()}
		t.pass.valid, t.pass.void = context.WithCancel(context.Background())
		all.issued[t.pass.secret] = t.pass
	}
	return all.print(t)
}

// renew returns a new address for a ticket that has been redeemed.
func (all *passes) renew(t ticket) string {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.print(t)
}

// print needs mu.
func (all *passes) print(t ticket) (address string) {
	maps.DeleteFunc(all.tickets, func(_ string, old ticket) bool { return time.Now().After(old.expires) })
	code := rand.Text()
	t.expires = time.Now().Add(ticketLifetime)
	all.tickets[code] = t
	return t.pass.origin + enterPath + "?ticket=" + code
}

// lend returns an app's port. If none is free, it takes that of the app opened longest ago.
func (all *passes) lend(ports []int, a app) (port int) {
	i := slices.IndexFunc(all.loans, func(l loan) bool { return l.app == a })
	if i < 0 && len(all.loans) < len(ports) {
		port = ports[len(all.loans)]
	} else {
		port = all.loans[max(i, 0)].port
		all.loans = slices.Delete(all.loans, max(i, 0), max(i, 0)+1)
	}
	all.loans = append(all.loans, loan{port, a})
	for secret, p := range all.issued {
		if p.lent == port && p.app != a {
			p.void()
			delete(all.issued, secret)
		}
	}
	return port
}

func (all *passes) redeem(code, origin string) (ticket, bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	t, ok := all.tickets[code]
	delete(all.tickets, code)
	return t, ok && t.pass.origin == origin && t.pass.valid.Err() == nil && time.Now().Before(t.expires)
}

// find returns nil unless the secret is that of a pass for the origin.
func (all *passes) find(secret, origin string) *pass {
	all.mu.Lock()
	defer all.mu.Unlock()
	if p := all.issued[secret]; p != nil && p.origin == origin {
		return p
	}
	return nil
}
