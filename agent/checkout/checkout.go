// Package checkout is what a person does with a folder's branches and remotes: clones, switches,
// pulls, pushes, merges, and opens pull requests. Transport and signing are theirs, and hooks run
// inside the boundary. It keeps no state; git has all of it.
package checkout

import (
	"cmp"
	"context"
	"os"
	"sync"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/errand"
	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/git/courier"
	"reasonix/agent/workspace/git/remote"
	"reasonix/agent/workspace/permission"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

// Checkout is the working tree of a conversation, or of a workspace in which none has begun.
type Checkout struct {
	shared    *conversation.Shared
	Workspace *workspace.Workspace
	// Conversation may be nil.
	Conversation *conversation.Conversation
}

// Of is the checkout that a conversation works in.
func Of(c *conversation.Conversation) Checkout { return Checkout{c.Shared, c.Workspace, c} }

// In is a workspace's own checkout.
func In(shared *conversation.Shared, w *workspace.Workspace) Checkout {
	return Checkout{shared, w, nil}
}

// Dir is the folder that tools work in.
func (k Checkout) Dir() string {
	if k.Conversation != nil {
		return k.Conversation.Dir()
	}
	return k.Workspace.Dir
}

// Top is that of the working tree.
func (k Checkout) Top() string {
	top, _ := git.Roots(k.Dir())
	return top
}

// Act is something that a person asks for.
type Act struct {
	// Title says what is going on meanwhile.
	Title phrase.Phrase
	Do    func(context.Context) (errand.Outcome, error)
}

// Start makes an errand of an act. A working tree has one at a time.
func (k Checkout) Start(act Act) (*errand.Errand, error) {
	release := func() {}
	if k.Conversation != nil {
		held, err := k.shared.Host.Get(k.Conversation.ID())
		if err != nil {
			return nil, err
		}
		release = held.Release
	}
	e, err := k.shared.Errands.Start(k.shared.Life, k.Top(), act.Title, func(ctx context.Context) (errand.Outcome, error) {
		defer release()
		return act.Do(ctx)
	})
	if err != nil {
		release()
	}
	return e, err
}

// Errand returns the one that runs, or that has ended unseen, or else nil.
func (k Checkout) Errand() *errand.Errand { return k.shared.Errands.Open(k.Top()) }

// look is a checkout as it is read.
type look struct {
	Checkout
	setup *workspace.Setup
	repo  *git.Repo
}

func (k Checkout) look() (l look, err error) {
	l.Checkout = k
	if l.setup, err = k.Workspace.SetupIn(k.Dir()); err == nil {
		l.repo, err = l.setup.Repo()
	}
	return l, err
}

func (l look) person(ctx context.Context) courier.Person {
	return errand.Attend(ctx, l.setup.Person(""))
}

// remote can write to the working tree and wherever commands can, since a remote may lie there.
func (l look) remote() remote.Repo {
	return remote.Repo{Runner: l.repo.Runner().Writing(append(l.setup.Person("").Boundary.Writable, l.Top())...)}
}

// Hands readies what a person's act gives git. The caller must put it away.
func (k Checkout) Hands(ctx context.Context) (_ git.Hands, putAway func(), err error) {
	l, err := k.look()
	if err != nil {
		return git.Hands{}, nil, err
	}
	return l.hands(ctx)
}

func (l look) hands(ctx context.Context) (_ git.Hands, putAway func(), err error) {
	settings, err := remote.Repo{Runner: l.repo.Runner()}.Settings(ctx)
	if err != nil {
		return git.Hands{}, nil, err
	}
	p := l.person(ctx)
	tmp, err := p.Scratch()
	if err != nil {
		return git.Hands{}, nil, err
	}
	like := l.setup.Boundary(permission.WorkspaceWrite, tmp)
	h := git.Hands{Tmp: tmp, Net: sandbox.NewNetwork(), Online: like.Online, Hosts: like.Hosts, Permit: l.permit(p), Progress: p.Progress}
	if settings.On("commit.gpgsign") {
		h.Sign = remote.Signer(p)
	}
	return h, func() { h.Net.Close(); os.RemoveAll(tmp) }, nil
}

// permit asks about the hosts that hooks want, where the person is looking: once for each, in
// the errand, and without one on the conversation's cards.
func (l look) permit(p courier.Person) egress.Permit {
	c := l.Conversation
	if p.Ask == nil && c != nil {
		return c.Gate.Passage(l.setup.Policy, event.Card{}, "git")
	}
	var mu sync.Mutex
	answers := map[egress.Endpoint]func() error{}
	return func(ctx context.Context, to egress.Endpoint, listed bool) error {
		action := tools.Connection(to, listed)
		verdict := l.setup.Policy.Decide(action, permission.WorkspaceWrite, nil)
		if verdict.Decision == permission.Allow || c != nil && c.Gate.Allows(l.setup.Policy, action) {
			return nil
		} else if verdict.Decision == permission.Deny || p.Ask == nil {
			return phrase.Errorf("denied: %s", verdict.Reason)
		}
		mu.Lock()
		if answers[to] == nil {
			answers[to] = sync.OnceValue(func() error {
				_, err := p.Ask(ctx, courier.Question{Kind: courier.Confirm, Text: phrase.New("A git hook wants to connect to %s. Let it?", to)})
				return err
			})
		}
		answer := answers[to]
		mu.Unlock()
		return answer()
	}
}

// act makes an Act of work that may run hooks.
func (k Checkout) act(title phrase.Phrase, work func(context.Context, look) (phrase.Phrase, error)) Act {
	return Act{title, func(ctx context.Context) (outcome errand.Outcome, err error) {
		if c := k.Conversation; c != nil && c.Log.Header.Parent != "" {
			return outcome, refusal.Conflict.Errorf("this is a subagent's transcript; do that in the conversation that started it")
		}
		l, err := k.look()
		if err != nil {
			return outcome, err
		}
		hands, putAway, err := l.hands(ctx)
		if err != nil {
			return outcome, refusal.Conflict.Mark(err)
		}
		defer putAway()
		l.repo = l.repo.With(hands)
		err = k.Workspace.AsAgent(k.Top(), func() (err error) {
			outcome.Says, err = work(ctx, l)
			return err
		})
		return outcome, asRefusal(err)
	}}
}

// tell notes for the model what the person did to its files.
func (l look) tell(says phrase.Phrase) error {
	if l.Conversation == nil {
		return nil
	}
	return l.Conversation.Log.Tell("git", "The user did this with git: "+l.setup.Mask(says.String()))
}

// move changes the working tree, while no agent is at work in it. The model is told
// what then returns.
func (l look) move(ctx context.Context, prepare func() (git.Move, error), then func() (phrase.Phrase, error)) (says phrase.Phrase, err error) {
	change := func() error {
		for _, s := range l.shared.Catalog.List() {
			if s.Status == catalog.Idle {
				continue
			}
			if top, _ := git.Roots(cmp.Or(s.Work, s.Workspace)); top == l.Top() {
				return refusal.Conflict.Errorf("“%s” is at work in this folder; wait for it, or stop it first", s.Title)
			}
		}
		m, err := prepare()
		if err != nil {
			return err
		}
		stale, err := l.shift(ctx, "", m)
		if err == nil {
			says, err = then()
		}
		if err != nil {
			return err
		}
		says = phrase.Join(" ", says, withRemedy(stale))
		return l.tell(says)
	}
	if l.Conversation == nil {
		err = change()
	} else {
		err = l.Conversation.WhileGitWorks(change)
	}
	return says, err
}
