package host

import (
	"cmp"
	"errors"
	"sync"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/turn"
)

// idleLife is how long a conversation that nothing uses stays in memory, and so
// out of other processes' reach.
const idleLife = 30 * time.Second

// resident holds each conversation in memory while anything refers to it. A
// conversation takes its mutex while holding its own, so none is called under it.
type resident struct {
	mu    sync.Mutex
	slots map[string]*slot
}

type slot struct {
	id           string
	load         sync.Once
	conversation *conversation.Conversation
	err          error
	// closing makes a second caller of close wait for the first.
	closing sync.Mutex
	// The rest is guarded by the mutex of resident.
	refs    int
	idle    *time.Timer
	evicted bool
}

// acquire returns a conversation with one more reference, and opens it if need be.
func (r *resident) acquire(id string, open func(conversation.Lease) (*conversation.Conversation, error)) (*conversation.Conversation, error) {
	r.mu.Lock()
	if r.slots == nil {
		r.mu.Unlock()
		return nil, turn.ErrShutdown
	}
	s := cmp.Or(r.slots[id], &slot{id: id})
	if s.evicted {
		r.mu.Unlock()
		r.retire(s)
		return r.acquire(id, open)
	}
	r.slots[id] = s
	s.refs++
	r.mu.Unlock()
	s.load.Do(func() {
		s.conversation, s.err = open(conversation.Lease{Retain: func() { r.refer(s, 1) }, Release: func() { r.refer(s, -1) }})
	})
	if s.err != nil {
		r.drop(s)
	}
	return s.conversation, s.err
}

func (r *resident) refer(s *slot, by int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s.refs += by; s.refs > 0 || r.slots[s.id] != s {
		return
	}
	if s.idle == nil {
		s.idle = time.AfterFunc(idleLife, func() { r.evict(s) })
	}
	s.idle.Reset(idleLife)
}

// evict closes an unused conversation, unless it has what the log cannot keep.
func (r *resident) evict(s *slot) {
	keep := s.conversation.HoldsUnsavedState()
	r.mu.Lock()
	unused := s.refs == 0 && r.slots[s.id] == s
	if unused && keep {
		s.idle.Reset(idleLife)
	}
	s.evicted = s.evicted || unused && !keep
	r.mu.Unlock()
	if unused && !keep {
		r.retire(s)
	}
}

// retire forgets an evicted slot, once its log's file lock is free to be taken again.
func (r *resident) retire(s *slot) {
	_ = s.close()
	r.drop(s)
}

// drop forgets a slot, unless another has taken its place.
func (r *resident) drop(s *slot) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.slots[s.id] == s {
		delete(r.slots, s.id)
	}
}

func (r *resident) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.slots)
}

// close ends a conversation if it is open, whoever refers to it, and then calls remove.
// Its slot stays until that is done, or a page that still looks at it would open it again.
func (r *resident) close(id string, remove func() error) error {
	r.mu.Lock()
	s := r.slots[id]
	r.mu.Unlock()
	if s != nil {
		defer r.drop(s)
		if err := s.close(); err != nil {
			return err
		}
	}
	return remove()
}

// closeAll also forbids any later opening.
func (r *resident) closeAll() (err error) {
	r.mu.Lock()
	slots := r.slots
	r.slots = nil
	r.mu.Unlock()
	for _, s := range slots {
		err = errors.Join(err, s.close())
	}
	return err
}

func (s *slot) close() error {
	s.closing.Lock()
	defer s.closing.Unlock()
	// This waits for an opening that is under way, and forbids a later one.
	s.load.Do(func() { s.err = turn.ErrShutdown })
	if s.conversation == nil {
		return nil
	}
	return s.conversation.Close()
}
