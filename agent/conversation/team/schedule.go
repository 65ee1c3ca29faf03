package team

import (
	"slices"
	"sync"
)

// scheduler lets subagents start in order, up to a limit, and keeps apart those
// that may write to the same files.
type scheduler struct {
	limit int

	mu    sync.Mutex
	seats []*seat
}

type seat struct {
	role Role
	// ready is closed when the subagent may start.
	ready   chan struct{}
	started bool
}

// queue takes a place in line. The caller must leave it.
func (s *scheduler) queue(role Role) *seat {
	s.mu.Lock()
	defer s.mu.Unlock()
	taken := &seat{role: role, ready: make(chan struct{})}
	s.seats = append(s.seats, taken)
	s.admit()
	return taken
}

func (s *scheduler) leave(taken *seat) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seats = slices.DeleteFunc(s.seats, func(other *seat) bool { return other == taken })
	s.admit()
}

// admit starts each seat that clashes with none ahead of it, so that overlapping
// writers run in the order given.
func (s *scheduler) admit() {
	running := 0
	for _, next := range s.seats {
		if next.started {
			running++
		}
	}
	for i, next := range s.seats {
		if !next.started && running < s.limit && !slices.ContainsFunc(s.seats[:i], func(ahead *seat) bool { return overlap(ahead.role, next.role) }) {
			next.started = true
			running++
			close(next.ready)
		}
	}
}

// overlap takes a writer without write paths to claim the whole workspace.
func overlap(a, b Role) bool {
	if a.ReadOnly || b.ReadOnly {
		return false
	}
	return len(a.WritePaths) == 0 || len(b.WritePaths) == 0 ||
		slices.ContainsFunc(a.WritePaths, func(path string) bool { return Covers(b.WritePaths, path) }) ||
		slices.ContainsFunc(b.WritePaths, func(path string) bool { return Covers(a.WritePaths, path) })
}
