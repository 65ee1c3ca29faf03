// Package attach is a client of other Reasonix servers. It lists their
// conversations, mirrors one as the events and state that a local one would have,
// and drives it if the server enforces permission presets.
//
// It speaks /api/v1 to a server like this one, and the older routes to the npm
// package's. Whatever a server says is untrusted: it is bounded in size, and its
// ids are made harmless before they can become part of an address.
package attach

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"reasonix/agent/log/catalog"
	"reasonix/providers/phrase"
)

// Beside these, an error may wrap a refusal.Kind.
var (
	// ErrHistoryOnly refuses to drive a server without permission-presets-v1.
	ErrHistoryOnly = phrase.Errorf("this server does not advertise permission-presets-v1, so only its history can be read; upgrade it to send, approve or change permissions")
	// ErrUnavailable marks a server that cannot be reached, let in to or understood.
	ErrUnavailable = errors.New("unavailable")
)

// Entry says where a server is.
type Entry struct{ Name, URL, Token string }

// Pool keeps what is known of the attached servers. The zero Pool is ready.
type Pool struct {
	mu      sync.Mutex
	servers []*Server
}

// Use makes entries the attached servers, and returns them. It contacts none.
func (p *Pool) Use(entries []Entry) []*Server {
	p.mu.Lock()
	defer p.mu.Unlock()
	var servers []*Server
	for _, entry := range entries {
		if i := slices.IndexFunc(p.servers, func(s *Server) bool { return s.entry == entry }); i >= 0 {
			servers = append(servers, p.servers[i])
		} else {
			servers = append(servers, newServer(entry))
		}
	}
	for _, s := range p.servers {
		if !slices.Contains(servers, s) {
			s.detach()
		}
	}
	p.servers = servers
	return servers
}

// Server is one attached server.
type Server struct {
	entry Entry
	// attached ends when the server leaves the pool.
	attached context.Context
	detach   context.CancelFunc

	mu       sync.Mutex
	greeting *greeting
	listing  Listing
	// refreshed is closed when the latest refresh ends, and due is when to do another.
	refreshed chan struct{}
	due       time.Time
	mirrors   map[string]*Mirror
}

func newServer(entry Entry) *Server {
	s := &Server{entry: entry, mirrors: map[string]*Mirror{}}
	s.attached, s.detach = context.WithCancel(context.Background())
	return s
}

// Name is what the user calls the server.
func (s *Server) Name() string { return s.entry.Name }

// URL is the server's address, without any secret that was written into it.
func (s *Server) URL() string { return s.address("").String() }

// Path is "at/NAME", in a form that is safe in an address. The id of each of the
// server's conversations is Path, a slash and one more segment.
func (s *Server) Path() string { return "at/" + alias(s.entry.Name) }

func (s *Server) ref(id string) string { return s.Path() + "/" + alias(id) }

// Listing is a server as last seen.
type Listing struct {
	// Known is false until the server has answered or failed to.
	Known bool
	// Problem is why the last look failed; Conversations are then the earlier ones.
	Problem       error
	HistoryOnly   bool
	Conversations []catalog.Summary
}

// Listing never waits.
func (s *Server) Listing() Listing {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listing
}

// Refresh renews the listing in the background, unless that is under way or was
// just done. The channel is closed once the listing is as fresh as it will get.
func (s *Server) Refresh() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().After(s.due) {
		s.refreshed, s.due = make(chan struct{}), time.Now().Add(time.Hour)
		go s.refresh(s.refreshed)
	}
	return s.refreshed
}

const maxListed = 1000

func (s *Server) refresh(done chan struct{}) {
	defer close(done)
	g, err := s.greet(s.attached, time.Minute)
	var conversations []catalog.Summary
	if err == nil {
		conversations, err = g.dialect().list(s.attached)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listing.Known, s.listing.Problem, s.due = true, err, time.Now().Add(restAfter(err))
	if err != nil {
		s.greeting = nil
		return
	}
	conversations = conversations[:min(len(conversations), maxListed)]
	for i := range conversations {
		conversations[i] = s.sanitiseSummary(conversations[i])
	}
	s.listing.HistoryOnly, s.listing.Conversations = !g.drivable(), conversations
}

// restAfter is how long a server is left alone. Repeating a wrong token would get
// this machine locked out.
func restAfter(err error) time.Duration {
	switch {
	case errors.Is(err, errToken):
		return time.Minute
	case err != nil:
		return 2 * time.Second
	}
	return 0
}
