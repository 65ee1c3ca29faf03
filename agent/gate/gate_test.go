package gate

import (
	"context"
	"errors"
	"strings"
	"testing"

	"reasonix/agent/conversation/journal"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/permission"
	"reasonix/tools"
	"reasonix/tools/egress"
)

// fixture is a gate on a real log.
type fixture struct {
	*testing.T
	*Gate
	log   *journal.Journal
	shown chan struct{}
}

func newFixture(t *testing.T, attended bool) fixture {
	t.Parallel()
	first := event.Configured{Settings: event.Settings{Preset: string(permission.WorkspaceWrite), Revision: 1}}
	log, err := (&store.Store{Dir: t.TempDir()}).Create(store.Header{ID: "a"}, nil, first)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { log.Close() })
	f := fixture{T: t, log: journal.New(log), shown: make(chan struct{}, 100)}
	f.Gate = New(f.log, attended, func(bool) { f.shown <- struct{}{} })
	return f
}

// cross asks to write outside the workspace, and gives the outcome once there is one.
func (f fixture) cross(ctx context.Context) <-chan error {
	policy, _ := permission.NewPolicy("", nil, nil, nil, "/work")
	action := tools.Action{Tool: "write_file", Effect: tools.EffectWrite, Target: "/elsewhere/notes/a", Crosses: true}
	outcome, request := make(chan error, 1), Request{Action: action, Policy: policy, Preset: f.Preset()}
	go func() { outcome <- f.Authorize(ctx, request) }()
	return outcome
}

// cards waits until so many are shown.
func (f fixture) cards(n int) []event.Card {
	for {
		if cards, _ := f.Open(); len(cards) == n {
			return cards
		}
		<-f.shown
	}
}

func (f fixture) want(got, want error) {
	f.Helper()
	if !errors.Is(got, want) {
		f.Fatalf("got %v, want %v", got, want)
	}
}

func TestAGrantCoversTheWaitingAndTheLaterUntilItIsRevoked(t *testing.T) {
	f := newFixture(t, true)
	first := f.cross(t.Context())
	card := f.cards(1)[0]
	second := f.cross(t.Context())
	f.cards(2)
	f.want(f.Answer(card.ID, event.Answer{Decision: event.Session, Revision: 1}), nil)
	f.want(<-first, nil)
	f.want(<-second, tools.ErrStale)
	f.want(<-f.cross(t.Context()), nil)

	_, grants := f.Open()
	f.want(f.Revoke(grants[0].ID), nil)
	f.want(f.Revoke(grants[0].ID), refusal.NotFound)
	f.cross(t.Context())
	if card := f.cards(1)[0]; card.Revision != 2 || f.log.Settings().Revision != 2 {
		t.Errorf("the card has revision %d, and the log %d", card.Revision, f.log.Settings().Revision)
	}
}

func TestOfAnAnswerAndAChangeOfPresetOnlyTheFirstCounts(t *testing.T) {
	f := newFixture(t, true)
	for i := range 20 {
		outcome, answered := f.cross(t.Context()), make(chan error)
		card := f.cards(1)[0]
		go func() { answered <- f.Answer(card.ID, event.Answer{Decision: event.Once, Revision: card.Revision}) }()
		next := []permission.Preset{permission.ReadOnly, permission.WorkspaceWrite}[i%2]
		narrowed, err := f.Change(&card.Revision, func(s *event.Settings) error { s.Preset = string(next); return nil })
		if err != nil || narrowed != (next == permission.ReadOnly) {
			t.Fatalf("to %s: narrowed %v, %v", next, narrowed, err)
		}
		if err := <-answered; err == nil {
			f.want(<-outcome, nil)
		} else {
			f.want(err, refusal.Conflict)
			f.want(f.Answer(card.ID, event.Answer{Decision: event.Once, Revision: card.Revision + 1}), nil)
			f.want(<-outcome, ErrApprovedMeanwhile)
		}
	}
	_, err := f.Change(new(1), func(*event.Settings) error { return nil })
	f.want(err, refusal.Conflict)
}

func TestAWiderPresetAnswersNoCardNotEvenWithAGrantForAnother(t *testing.T) {
	f := newFixture(t, true)
	policy, _ := permission.NewPolicy("", nil, nil, nil, "/work")
	permit, connected := f.Passage(policy, event.Card{}, "curl"), make(chan error)
	connect := func() { connected <- permit(t.Context(), egress.Endpoint{Host: "a.test", Port: 443}, false) }
	go connect()
	f.cards(1)
	written := f.cross(t.Context())
	f.cards(2)
	_, err := f.Change(nil, func(s *event.Settings) error { s.Preset = string(permission.FullAccess); return nil })
	f.want(err, nil)

	cards, _ := f.Open()
	f.want(f.Answer(cards[1].ID, event.Answer{Decision: event.Session, Revision: 2}), nil)
	f.want(<-written, ErrApprovedMeanwhile)
	f.want(f.Answer(cards[0].ID, event.Answer{Decision: event.Deny, Revision: 2}), nil)
	if <-connected == nil {
		t.Error("the connection was made")
	}
}

func TestABadAnswerLeavesTheCardAndAStopTakesItAway(t *testing.T) {
	f := newFixture(t, true)
	ctx, stop := context.WithCancel(t.Context())
	outcome := f.cross(ctx)
	card := f.cards(1)[0]
	f.want(f.Answer(card.ID, event.Answer{Decision: "always", Revision: 1}), refusal.Invalid)
	f.want(f.Answer(card.ID, event.Answer{Decision: event.Once, Revision: 0}), refusal.Conflict)
	stop()
	f.want(<-outcome, context.Canceled)
	f.want(f.Answer(card.ID, event.Answer{Decision: event.Once, Revision: 1}), ErrGone)
}

func TestWhatIsTypedIntoAFormStaysOutOfTheLog(t *testing.T) {
	f := newFixture(t, true)
	go func() {
		f.Answer(f.cards(1)[0].ID, event.Answer{Decision: event.Once, Revision: 1, Values: []byte(`{"pin":"hush"}`)})
	}()
	answer, err := f.Ask(t.Context(), event.Card{Kind: event.CardForm})
	decided, seq := event.Last[event.Decided](f.log.Events())
	if err != nil || !strings.Contains(string(answer.Values), "hush") || seq == 0 || decided.Answer.Values != nil {
		t.Errorf("answered %+v, %v; stored %+v", answer, err, decided)
	}
}

func TestWithNobodyThereNoCardWaits(t *testing.T) {
	f := newFixture(t, false)
	f.want(<-f.cross(t.Context()), ErrUnattended)
}
