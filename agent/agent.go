// Package agent is the loop that turns a conversation's log into requests and a
// model's replies into more of the log. It retries faults, repairs replies and
// keeps the prompt inside the window; what a call may do, and everything else
// about the outside world, is its Host's business.
package agent

import (
	"context"

	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/log/usage"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// Runner advances a conversation until the model has nothing more to do. The
// message to act on is already in the log.
type Runner interface {
	Run(ctx context.Context) error
}

// Host is what the loop needs from the world around it.
type Host interface {
	Payer
	// BeforeStep runs before each request. It may add to the log, or wait for a
	// person.
	BeforeStep(ctx context.Context) error
	// Model is the model to ask now.
	Model() (Model, error)
	// ReadOnly reports whether a call changes nothing.
	ReadOnly(call providers.ToolCall) bool
	// Execute runs one call. Read-only calls arrive side by side.
	Execute(ctx context.Context, call providers.ToolCall) Result
	// Cite checks the citations in a reply.
	Cite(text string) []event.Citation
	// Retrying announces a wait before another attempt, and with nil its end.
	Retrying(retry *Retry)
	// Silent announces a silence, and then that it lasts no longer.
	Silent(silence *Silence, lasts bool)
}

// Model is a provider with what the loop must know about it.
type Model struct {
	// Ref is "provider/model".
	Ref      string
	Provider providers.Provider
	// Window is in tokens; zero turns compaction off.
	Window      int
	Effort      string
	Temperature *float64
	// Price is nil when it is unknown.
	Price *usage.Price
	// StatesCharges is set when the provider says what each request cost.
	StatesCharges bool
}

// Options are the loop's limits.
type Options struct {
	// MaxSteps bounds the steps of one turn; zero sets no bound.
	MaxSteps int
	// The shares of the window at which the history is snipped, then pruned or
	// summarised, then forced to fit.
	SnipRatio, CompactRatio, ForceRatio float64
	// Sample, if set, produces each step's reply in place of Agent.Ask.
	Sample func(ctx context.Context, model Model, req providers.Request) (*Reply, error)
}

// Agent runs the loop over one log. Apart from Ask, its methods are for one
// goroutine at a time.
type Agent struct {
	Options
	log     *store.Log
	host    Host
	history *History
	// truncated is set once people have been told that the server cuts the prompt.
	truncated bool
}

// New returns an agent that carries a history on.
func New(history *History, host Host, options Options) *Agent {
	return &Agent{Options: options, log: history.log, host: host, history: history}
}

// Halt is the error of a turn that the loop ended because it was going nowhere.
type Halt struct {
	// Code is one of the constants below.
	Code string
	Says phrase.Phrase
}

func (h *Halt) Error() string { return h.Says.String() }

// Phrase makes the error a phrase.Speaker.
func (h *Halt) Phrase() phrase.Phrase { return h.Says }

// The reasons for a Halt.
const (
	HaltSteps = "max_steps"
	HaltStorm = "storm"
	HaltReply = "bad_reply"
)

// Run asks the model and runs its calls until it answers without any.
func (a *Agent) Run(ctx context.Context) error {
	repeats, heard, stalled := newStorm(), 0, slump{}
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		if a.history.catchUp(); a.MaxSteps > 0 && a.history.steps >= a.MaxSteps {
			return &Halt{HaltSteps, phrase.New("stopped at the limit of %d steps; send a message to carry on, or raise --max-steps or agent.max_steps", a.MaxSteps)}
		}
		if err := a.host.BeforeStep(ctx); err != nil {
			return err
		}
		reply, err := a.step(ctx)
		if err != nil {
			return err
		}
		if len(reply.Calls) == 0 {
			if reply.whole() {
				return nil
			}
			if err := a.nudge(&stalled, reply); err != nil {
				return err
			}
			continue
		}
		stalled = slump{}
		results, err := a.execute(ctx, reply)
		if err != nil || endsTurn(results) {
			return err
		}
		if heard != a.history.heard {
			// A person who joins the turn may well ask for the same again.
			repeats, heard = newStorm(), a.history.heard
		}
		if err := a.checkRepeats(repeats, reply.Calls, results); err != nil {
			return err
		}
	}
}
