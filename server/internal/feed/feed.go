// Package feed follows a conversation for a client that may be slow. A
// subscription drops a reader that lags; a Feed subscribes again and works out
// what is missing, so that its reader sees no word lost or doubled.
package feed

import (
	"context"
	"errors"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
)

// Source is a conversation, or its log.
type Source interface {
	Subscribe(after int) *store.Subscription
}

// Feed is one reader's place in a conversation.
type Feed struct {
	source       Source
	subscription *store.Subscription
	last         int

	reasoning, text stream
	// shown has the running calls that the reader has seen output of. A call is
	// true while the output that a new subscription repeats is still to come.
	shown map[string]bool
	out   []event.Event
}

// stream is one of the two parts of the reply being written.
type stream struct {
	sent strings.Builder
	// restarted is set from a new subscription until its first event of this
	// kind, which starts at the beginning of the reply.
	restarted bool
}

// Follow starts after the stored event with that number. The caller must Close
// the Feed.
func Follow(source Source, after int) *Feed {
	return &Feed{
		source: source, subscription: source.Subscribe(after), last: after,
		shown: map[string]bool{},
	}
}

// Close ends the subscription.
func (f *Feed) Close() { f.subscription.Close() }

// Next waits for more events. It fails once ctx or the conversation has ended.
func (f *Feed) Next(ctx context.Context) ([]event.Event, error) {
	events, err := f.subscription.Next(ctx)
	if errors.Is(err, store.ErrLagged) {
		f.subscription = f.source.Subscribe(f.last)
		f.reasoning.restarted, f.text.restarted = true, true
		for call := range f.shown {
			f.shown[call] = true
		}
		// A change of state may be among what was dropped.
		return []event.Event{{Payload: event.Changed{}}}, nil
	}
	for _, e := range events {
		f.pass(e)
	}
	events, f.out = f.out, nil
	return events, err
}

func (f *Feed) pass(e event.Event) {
	f.last = max(f.last, e.Seq)
	switch p := e.Payload.(type) {
	case event.Thinking:
		f.extend(&f.reasoning, p.Text)
		return
	case event.Delta:
		f.extend(&f.text, p.Text)
		return
	case event.Progress:
		repeated := f.shown[p.Call]
		if f.shown[p.Call] = false; repeated {
			return
		}
	case event.ToolResult:
		delete(f.shown, p.Call)
	case event.Assistant:
		f.finish(p)
	case event.Discarded, event.TurnEnd:
		f.forgetReply()
	}
	f.out = append(f.out, e)
}

func (f *Feed) extend(s *stream, text string) {
	if s.restarted {
		f.catchUp(s, text)
	} else {
		f.emit(s, text)
	}
}

// finish completes a reply that ended while the reader was away.
func (f *Feed) finish(reply event.Assistant) {
	reasoning, text := f.reasoning.restarted, f.text.restarted
	f.catchUp(&f.reasoning, reply.Reasoning)
	f.catchUp(&f.text, reply.Text)
	f.forgetReply()
	// More replies may have been missed.
	f.reasoning.restarted, f.text.restarted = reasoning, text
}

// catchUp sends what the reader lacks of whole, if it has missed any.
func (f *Feed) catchUp(s *stream, whole string) {
	if !s.restarted {
		return
	}
	rest, ok := strings.CutPrefix(whole, s.sent.String())
	if !ok {
		f.discard()
	}
	f.emit(s, rest)
	s.restarted = false
}

// discard takes back the text of an attempt that failed while the reader was
// away, and sends again the part that has been brought up to date.
func (f *Feed) discard() {
	f.out = append(f.out, event.Event{Payload: event.Discarded{}})
	for _, s := range []*stream{&f.reasoning, &f.text} {
		sent := s.sent.String()
		if s.sent.Reset(); !s.restarted {
			f.emit(s, sent)
		}
	}
}

func (f *Feed) emit(s *stream, text string) {
	if text != "" {
		s.sent.WriteString(text)
		e := event.Event{Payload: event.Delta{Text: text}}
		if s == &f.reasoning {
			e.Payload = event.Thinking{Text: text}
		}
		f.out = append(f.out, e)
	}
}

func (f *Feed) forgetReply() {
	f.reasoning.sent.Reset()
	f.text.sent.Reset()
}
