package auth

import (
	"net/http"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"reasonix/providers/phrase"
)

const (
	// A client gets freeGuesses wrong answers, and earns one back each guessEvery.
	freeGuesses = 8
	guessEvery  = 10 * time.Second
	// maxClients bounds each of the two generations of clients remembered.
	maxClients = 5000
)

// SlowDown refuses a client that has guessed wrong too often. Its guess was not
// looked at.
type SlowDown struct {
	// Wait is the time until its next try, in whole seconds.
	Wait time.Duration
}

func (e *SlowDown) Error() string { return e.Phrase().String() }

// Phrase makes the error a phrase.Speaker.
func (e *SlowDown) Phrase() phrase.Phrase {
	return phrase.New("too many wrong tries from this address; try again in %s", e.Wait)
}

// Throttle counts wrong guesses by client. Each kind of secret has its own, so that a
// sender with an old webhook secret locks nobody out of the page.
type Throttle struct {
	// turn is held while a guess is judged. Taking turns keeps bcrypt to one
	// core, and stops parallel guesses from all passing the limit at once.
	turn chan struct{}
	// When recent is full it becomes older, and what was older is forgotten.
	recent, older map[netip.Prefix]*rate.Limiter
}

// NewThrottle returns a Throttle that has seen no guess.
func NewThrottle() *Throttle {
	return &Throttle{turn: make(chan struct{}, 1), recent: map[netip.Prefix]*rate.Limiter{}}
}

// Try asks right about a guess and returns ErrWrong, or *SlowDown if the client has none left.
func (g *Throttle) Try(r *http.Request, right func() bool) error {
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
	case <-r.Context().Done():
		return r.Context().Err()
	}
	client := clientOf(r)
	left := g.recent[client]
	if left == nil {
		left = g.older[client]
	}
	if left == nil {
		left = rate.NewLimiter(rate.Every(guessEvery), freeGuesses)
	}
	if short := 1 - left.Tokens(); short > 0 {
		wait := time.Duration(short * float64(guessEvery))
		return &SlowDown{Wait: (wait + time.Second - 1).Truncate(time.Second)}
	}
	if right() {
		return nil
	}
	left.Allow()
	if len(g.recent) >= maxClients {
		g.older, g.recent = g.recent, map[netip.Prefix]*rate.Limiter{}
	}
	g.recent[client] = left
	return ErrWrong
}

// clientOf is an IPv4 address or an IPv6 /64, which one machine can fill.
func clientOf(r *http.Request) netip.Prefix {
	from, _ := netip.ParseAddrPort(r.RemoteAddr)
	addr := from.Addr().Unmap()
	client, _ := addr.Prefix(min(addr.BitLen(), 64))
	return client
}
