// Package errand runs what a person has git do. Such work may take minutes and stop for a
// password, and it outlasts the tab that began it, so its progress and its question are kept
// here for any client to read and answer. Nothing of it is stored.
package errand

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/git/courier"
	"reasonix/providers/phrase"
)

// Outcome is what came of an errand that succeeded.
type Outcome struct {
	Says phrase.Phrase
	// Workspace is set for a folder that it has added.
	Workspace string
}

// Question is one that waits.
type Question struct {
	ID string
	courier.Question
}

// State is an errand at one moment.
type State struct {
	ID       string
	Title    phrase.Phrase
	Progress string
	// Question has no ID unless one waits.
	Question Question
	Done     bool
	Outcome  Outcome
	Err      error
}

// Errand is safe for concurrent use.
type Errand struct {
	subject  string
	progress courier.Tail
	cancel   context.CancelCauseFunc
	// asking lets one question wait at a time, and answers carries the reply to it.
	asking  chan struct{}
	answers chan reply
	// asked is closed at the first question, and done at the end.
	asked, done chan struct{}
	firstAsked  func()

	mu    sync.Mutex
	state State
	// seen is set once somebody has been told how it ended.
	seen bool
}

type reply struct {
	text string
	yes  bool
}

// Lifetime is the server's, which waits for the work begun in it.
type Lifetime interface {
	context.Context
	Go(work func()) bool
}

// Board has the errands that run, and the latest that ended. Its zero value is ready.
type Board struct {
	mu      sync.Mutex
	errands []*Errand
}

const remembered = 50

// ErrStopped is how an errand ends that the person has stopped.
var ErrStopped = refusal.Conflict.Errorf("it was stopped")

type key struct{}

// Start begins work on a subject, such as a folder, unless other work on that is under way.
func (b *Board) Start(life Lifetime, subject string, title phrase.Phrase, work func(context.Context) (Outcome, error)) (*Errand, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, other := range b.errands {
		if state := other.State(); other.subject == subject && !state.Done {
			return nil, refusal.Conflict.Errorf("git is still at work here (%s); wait for it, or stop it", state.Title)
		}
	}
	e := &Errand{subject: subject, asking: make(chan struct{}, 1), answers: make(chan reply, 1), asked: make(chan struct{}), done: make(chan struct{})}
	e.state, e.firstAsked = State{ID: newID(), Title: title}, sync.OnceFunc(func() { close(e.asked) })
	var ctx context.Context
	ctx, e.cancel = context.WithCancelCause(context.WithValue(life, key{}, e))
	if !life.Go(func() {
		outcome, err := work(ctx)
		if err != nil {
			err = cmp.Or(context.Cause(ctx), err)
		}
		e.cancel(nil)
		e.mu.Lock()
		defer e.mu.Unlock()
		e.state.Done, e.state.Outcome, e.state.Err = true, outcome, err
		close(e.done)
	}) {
		return nil, context.Cause(life)
	}
	if i := slices.IndexFunc(b.errands, func(old *Errand) bool { return old.State().Done }); i >= 0 && len(b.errands) >= remembered {
		b.errands = slices.Delete(b.errands, i, i+1)
	}
	b.errands = append(b.errands, e)
	return e, nil
}

func newID() string { return strings.ToLower(rand.Text()[:12]) }

func (b *Board) all() []*Errand {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.errands)
}

// Running lists the errands that have not ended.
func (b *Board) Running() (states []State) {
	for _, e := range b.all() {
		if state := e.State(); !state.Done {
			states = append(states, state)
		}
	}
	return states
}

// Get finds an errand by its id.
func (b *Board) Get(id string) (*Errand, error) {
	for _, e := range b.all() {
		if e.State().ID == id {
			return e, nil
		}
	}
	return nil, refusal.NotFound.Errorf("the server no longer knows of this work; it may have been restarted")
}

// Open returns the latest errand on a subject if nobody has yet been told of its end, or else nil.
func (b *Board) Open(subject string) *Errand {
	for _, e := range slices.Backward(b.all()) {
		if e.subject == subject {
			e.mu.Lock()
			defer e.mu.Unlock()
			if e.seen {
				return nil
			}
			return e
		}
	}
	return nil
}

// State is the errand as it is now.
func (e *Errand) State() State {
	e.mu.Lock()
	defer e.mu.Unlock()
	state := e.state
	state.Progress = e.progress.String()
	return state
}

// Report is State for one who will tell the person.
func (e *Errand) Report() State {
	state := e.State()
	e.mu.Lock()
	defer e.mu.Unlock()
	e.seen = e.seen || state.Done
	return state
}

// Done is closed when the errand has ended, and Asked once it has had a question.
func (e *Errand) Done() <-chan struct{}  { return e.done }
func (e *Errand) Asked() <-chan struct{} { return e.asked }

// Stop ends the errand, and does not wait.
func (e *Errand) Stop() { e.cancel(ErrStopped) }

// Answer replies to the question that waits.
func (e *Errand) Answer(question, text string, yes bool) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if question == "" || e.state.Question.ID != question {
		return refusal.Conflict.Errorf("this question is no longer waiting")
	} else if strings.ContainsAny(text, "\r\n\x00") {
		return refusal.Invalid.Errorf("the answer must be one line")
	}
	e.state.Question = Question{}
	e.answers <- reply{text, yes}
	return nil
}

func (e *Errand) ask(ctx context.Context, q courier.Question) (string, error) {
	select {
	case e.asking <- struct{}{}:
		defer func() { <-e.asking }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	e.show(Question{newID(), q})
	defer e.show(Question{})
	e.firstAsked()
	select {
	case answer := <-e.answers:
		if !answer.yes {
			return "", courier.ErrDeclined
		}
		return answer.text, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// show also drops an answer that came too late for the question before.
func (e *Errand) show(q Question) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.state.Question = q
	select {
	case <-e.answers:
	default:
	}
}

// Attend gives a person the questions and the progress of the errand that a context belongs
// to, if it belongs to one.
func Attend(ctx context.Context, p courier.Person) courier.Person {
	if e, ok := ctx.Value(key{}).(*Errand); ok {
		p.Ask, p.Progress = e.ask, &e.progress
	}
	return p
}

// Steady returns a context that a client's hanging up does not end. An errand's is one already.
func Steady(ctx context.Context) context.Context {
	if ctx.Value(key{}) != nil {
		return ctx
	}
	return context.WithoutCancel(ctx)
}
