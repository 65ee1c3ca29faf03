package store

import (
	"context"
	"slices"

	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// ErrClosed ends a subscription.
var ErrClosed = phrase.Errorf("the conversation was closed")

// A subscriber has lagged once this many events, or this much live text, wait for
// it. Adjacent deltas count as one event.
const (
	maxWaiting     = 4096
	maxWaitingText = 8 << 20
)

// Broadcast hands a live event to the subscribers without storing it.
func (l *Log) Broadcast(payload event.Payload) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.publish(event.Event{Payload: payload})
}

func (l *Log) publish(e event.Event) {
	l.live.apply(e)
	for s := range l.subscribers {
		s.add(e)
	}
}

// Subscription is one reader's place in a conversation. However slow the reader,
// it holds nothing up, misses no stored event and sees no word of a reply lost or
// doubled: nothing is kept for one that lags, and Take works out what it lacks.
type Subscription struct {
	log   *Log
	ready chan struct{}

	// The fields below are guarded by the log's mutex.

	// seq and heard are what the reader has taken of the log and of the work under way.
	seq   int
	heard unfinished
	// backlog is the stored events from before it subscribed.
	backlog []event.Event
	queue
	lagged, closed bool
}

// queue is the events that wait for a reader.
type queue struct {
	waiting []event.Event
	// more is text that continues the last waiting event, which is of this stream.
	stream    event.Payload
	more      []byte
	textBytes int
}

// Subscribe returns the stored events after the given number, then the reply and
// the output so far as live events, then everything that follows.
func (l *Log) Subscribe(after int) *Subscription {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := &Subscription{log: l, ready: make(chan struct{}, 1), seq: len(l.events), backlog: l.since(after)}
	s.waiting = s.heard.lacks(l.live)
	l.subscribers[s] = struct{}{}
	if l.closed {
		s.end()
	}
	s.wake()
	return s
}

func (s *Subscription) add(e event.Event) {
	if !s.lagged {
		s.push(e)
	}
	if len(s.waiting) > maxWaiting || s.textBytes > maxWaitingText {
		s.queue, s.lagged = queue{}, true
	}
	s.wake()
}

func (q *queue) push(e event.Event) {
	stream, text := piece(e)
	if q.textBytes += len(text); stream != nil && stream == q.stream {
		q.more = append(q.more, text...)
		return
	}
	q.settle()
	q.waiting, q.stream = append(q.waiting, e), stream
}

// piece parts a live event into its text and the rest, which is the same for all
// that may be joined. The rest is nil for any other event.
func piece(e event.Event) (stream event.Payload, text string) {
	switch p := e.Payload.(type) {
	case event.Delta:
		return event.Delta{}, p.Text
	case event.Thinking:
		return event.Thinking{}, p.Text
	case event.Progress:
		return event.Progress{Call: p.Call}, p.Text
	case event.Discarded, event.Changed:
		return p, ""
	}
	return nil, ""
}

func (q *queue) settle() {
	if len(q.more) == 0 {
		return
	}
	last := &q.waiting[len(q.waiting)-1].Payload
	switch p := (*last).(type) {
	case event.Delta:
		*last = event.Delta{Text: p.Text + string(q.more)}
	case event.Thinking:
		*last = event.Thinking{Text: p.Text + string(q.more)}
	case event.Progress:
		*last = event.Progress{Call: p.Call, Text: p.Text + string(q.more)}
	}
	q.more = q.more[:0]
}

func (s *Subscription) end() {
	delete(s.log.subscribers, s)
	s.closed = true
	s.wake()
}

func (s *Subscription) wake() {
	select {
	case s.ready <- struct{}{}:
	default:
	}
}

// Ready signals that Take may have something.
func (s *Subscription) Ready() <-chan struct{} { return s.ready }

// Take returns the events that wait, perhaps none, with adjacent deltas joined.
// Once the subscription has ended and nothing waits, it returns ErrClosed.
func (s *Subscription) Take() ([]event.Event, error) {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	events := slices.Clone(s.backlog)
	give := func(more ...event.Event) {
		for _, e := range more {
			s.heard.apply(e)
			s.seq, events = max(s.seq, e.Seq), append(events, e)
		}
	}
	s.settle()
	give(s.waiting...)
	if s.lagged {
		for _, e := range s.log.since(s.seq) {
			if reply, ok := e.Payload.(event.Assistant); ok {
				give(s.heard.restOf(reply.Reasoning, reply.Text)...)
			}
			give(e)
		}
		// A change of state may be among what was dropped.
		give(append(s.heard.lacks(s.log.live), event.Event{Payload: event.Changed{}})...)
	}
	s.backlog, s.queue, s.lagged = nil, queue{}, false
	if s.closed {
		if s.wake(); len(events) == 0 {
			return nil, ErrClosed
		}
	}
	return events, nil
}

// Next waits until Take has something.
func (s *Subscription) Next(ctx context.Context) ([]event.Event, error) {
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-s.ready:
		}
		if events, err := s.Take(); len(events) > 0 || err != nil {
			return events, err
		}
	}
}

// Close ends the subscription.
func (s *Subscription) Close() {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	s.end()
}
