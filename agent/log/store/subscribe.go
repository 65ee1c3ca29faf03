package store

import (
	"context"
	"errors"
	"slices"
	"unicode/utf8"

	"reasonix/agent/log/event"
)

// Why a subscription ends.
var (
	ErrLagged = errors.New("the reader fell too far behind; subscribe again from the last number")
	ErrClosed = errors.New("the conversation was closed")
)

const (
	// A subscriber is dropped once this many events, or this much live text, wait
	// for it. Adjacent deltas count as one event.
	maxWaiting     = 4096
	maxWaitingText = 8 << 20
	// maxOutput is how much of a running call's output a late joiner gets.
	maxOutput = 16 << 10
)

// unfinished is what has been broadcast and is not in the log yet.
type unfinished struct {
	text, reasoning []byte
	outputs         []output
}

type output struct {
	call string
	text []byte
}

func (u *unfinished) apply(e event.Event) {
	switch p := e.Payload.(type) {
	case event.Delta:
		u.text = append(u.text, p.Text...)
	case event.Thinking:
		u.reasoning = append(u.reasoning, p.Text...)
	case event.Progress:
		u.progress(p.Call, p.Text)
	case event.ToolResult:
		u.outputs = slices.DeleteFunc(u.outputs, func(o output) bool { return o.call == p.Call })
	case event.Assistant, event.Discarded, event.TurnEnd:
		*u = unfinished{}
	}
}

func (u *unfinished) progress(call, text string) {
	i := slices.IndexFunc(u.outputs, func(o output) bool { return o.call == call })
	if i < 0 {
		i, u.outputs = len(u.outputs), append(u.outputs, output{call: call})
	}
	kept := append(u.outputs[i].text, text...)
	for len(kept) > maxOutput || len(kept) > 0 && !utf8.RuneStart(kept[0]) {
		kept = kept[max(1, len(kept)-maxOutput):]
	}
	u.outputs[i].text = kept
}

func (u *unfinished) events() []event.Event {
	var events []event.Event
	if len(u.reasoning) > 0 {
		events = append(events, event.Event{Payload: event.Thinking{Text: string(u.reasoning)}})
	}
	if len(u.text) > 0 {
		events = append(events, event.Event{Payload: event.Delta{Text: string(u.text)}})
	}
	for _, o := range u.outputs {
		events = append(events, event.Event{Payload: event.Progress{Call: o.call, Text: string(o.text)}})
	}
	return events
}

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

// Subscription is one reader's place in a conversation.
type Subscription struct {
	log   *Log
	ready chan struct{}

	// The fields below are guarded by the log's mutex.
	backlog []event.Event
	waiting []event.Event
	// more is text that continues the last waiting event, which is of this stream.
	stream    event.Payload
	more      []byte
	textBytes int
	err       error
}

// Subscribe returns the stored events after the given number, then the reply and
// the output so far as live events, then everything that follows.
func (l *Log) Subscribe(after int) *Subscription {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := &Subscription{log: l, ready: make(chan struct{}, 1), backlog: l.since(after), waiting: l.live.events()}
	l.subscribers[s] = struct{}{}
	if l.closed {
		s.end(ErrClosed)
	}
	s.wake()
	return s
}

func (s *Subscription) add(e event.Event) {
	stream, text := piece(e)
	s.textBytes += len(text)
	if stream != nil && len(s.waiting) > 0 && stream == s.stream {
		s.more = append(s.more, text...)
	} else {
		s.settle()
		s.waiting, s.stream = append(s.waiting, e), stream
	}
	if len(s.waiting) > maxWaiting || s.textBytes > maxWaitingText {
		s.backlog, s.waiting, s.more = nil, nil, nil
		s.end(ErrLagged)
	}
	s.wake()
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

func (s *Subscription) settle() {
	if len(s.more) == 0 {
		return
	}
	last := &s.waiting[len(s.waiting)-1].Payload
	switch p := (*last).(type) {
	case event.Delta:
		*last = event.Delta{Text: p.Text + string(s.more)}
	case event.Thinking:
		*last = event.Thinking{Text: p.Text + string(s.more)}
	case event.Progress:
		*last = event.Progress{Call: p.Call, Text: p.Text + string(s.more)}
	}
	s.more = s.more[:0]
}

func (s *Subscription) end(err error) {
	delete(s.log.subscribers, s)
	s.err = err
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
// Callers must not change them. Once the subscription has ended and nothing
// waits, it returns ErrLagged or ErrClosed.
func (s *Subscription) Take() ([]event.Event, error) {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	events := s.backlog
	s.backlog = nil
	if len(events) == 0 {
		s.settle()
		events, s.waiting, s.textBytes = s.waiting, nil, 0
	}
	if len(s.waiting) > 0 || s.err != nil {
		s.wake()
	}
	if len(events) == 0 {
		return nil, s.err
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
	s.end(ErrClosed)
}
