package automation

import (
	"cmp"
	"context"
	"os"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/kept"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/slash"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/realpath"
)

// Runner manages and runs the automations of a home. It is safe for concurrent use,
// also beside another process on the same home.
type Runner struct {
	shared *conversation.Shared
	store  Store
	// wake makes the scheduler look again.
	wake chan struct{}
}

// NewRunner keeps no schedule before Start.
func NewRunner(home string, shared *conversation.Shared) *Runner {
	return &Runner{shared, Open(home), make(chan struct{}, 1)}
}

// List returns the automations by name.
func (s *Runner) List() ([]Automation, error) {
	// Another server may have added one.
	s.nudge()
	list, err := s.store.List()
	s.bringUpToDate(list)
	return list, err
}

// Get returns one automation.
func (s *Runner) Get(id string) (Automation, error) {
	a, err := s.store.Get(id)
	one := []Automation{a}
	s.bringUpToDate(one)
	return one[0], err
}

// Save changes an automation, or with an empty id adds one. An empty address to
// notify keeps the stored one. The secret is set if the webhook has just been
// switched on, and cannot be had again.
func (s *Runner) Save(ctx context.Context, id string, spec Spec) (savedID, secret string, err error) {
	adopt := func(a *Automation) error {
		if spec.Notify.Service == "" {
			spec.Notify = Target{}
		} else if spec.Notify.URL == "" {
			spec.Notify.URL = a.Notify.URL
		}
		if err := s.check(&spec); err != nil {
			return err
		}
		if !spec.Webhook {
			a.SecretHash = ""
		} else if a.SecretHash == "" {
			secret = a.NewSecret()
		}
		rescheduled := a.Schedule != spec.Schedule
		if a.Spec = spec; rescheduled {
			return a.Plan(time.Now())
		}
		return nil
	}
	defer s.nudge()
	if id != "" {
		err = s.edit(ctx, id, func(name string) phrase.Phrase { return phrase.New("Changed the automation %s", name) }, adopt)
		return id, secret, err
	}
	var a Automation
	if err = adopt(&a); err == nil {
		err = s.store.Add(&a)
	}
	s.shared.Catalog.Announce()
	return a.ID, secret, err
}

// check refuses a spec whose runs could not start, and gives its names their full form.
func (s *Runner) check(spec *Spec) error {
	if err := spec.Clean(); err != nil {
		return refusal.Invalid.Mark(err)
	}
	if _, _, isCommand := slash.Parse(spec.Prompt); isCommand && spec.Webhook {
		return refusal.Invalid.Errorf("a webhook's prompt cannot be a slash command, whose arguments the sender would choose; ask for the skill in words")
	}
	w := s.shared.Host.Workspace(spec.Workspace)
	cfg, err := w.Config()
	if err != nil {
		return err
	}
	change := conversation.Change{Preset: &spec.Preset}
	if spec.Model != "" {
		change.Model = &spec.Model
	}
	var settings event.Settings
	err = change.Apply(&settings, cfg)
	spec.Workspace, spec.Preset, spec.Model = w.Dir, settings.Preset, settings.Model
	return err
}

// Pause stops the schedule and the webhook from starting runs, or lets them again.
func (s *Runner) Pause(id string, paused bool) error {
	defer s.nudge()
	return s.update(id, func(a *Automation) error {
		a.Paused = paused
		return a.Plan(time.Now())
	})
}

// NewSecret replaces the webhook's secret.
func (s *Runner) NewSecret(ctx context.Context, id string) (secret string, err error) {
	why := func(name string) phrase.Phrase { return phrase.New("Replaced the secret of the automation %s", name) }
	err = s.edit(ctx, id, why, func(a *Automation) error {
		if !a.Webhook {
			return refusal.Conflict.Errorf("this automation has no webhook; switch it on first")
		}
		secret = a.NewSecret()
		return nil
	})
	return secret, err
}

// Admits reports whether a secret is that of an automation's webhook.
func (s *Runner) Admits(id, secret string) bool {
	a, _ := s.store.Get(id)
	return a.Admits(secret)
}

// TestNotify sends a sample message to the automation's outgoing webhook.
func (s *Runner) TestNotify(ctx context.Context, id string) error {
	a, err := s.Get(id)
	if err != nil {
		return err
	}
	if a.Notify.Service == "" {
		return refusal.Conflict.Errorf("this automation notifies nobody; give it an address first")
	}
	sample := Run{Time: time.Now(), Trigger: ByHand, State: Done, Detail: "This is a test; nothing was run."}
	return refusal.Conflict.Mark(a.Tell(ctx, sample))
}

// Delete removes an automation. Its conversations stay, and one at work goes on.
func (s *Runner) Delete(ctx context.Context, id string) error {
	why := func(name string) phrase.Phrase { return phrase.New("Deleted the automation %s", name) }
	err := s.keeping(ctx, id, why, func() error { return kept.RemoveAll(realpath.Own(s.store.path(id))) })
	if err == nil {
		// Whoever waits for the lock now finds no file, so the lock may go.
		os.Remove(s.store.lockPath(id))
	}
	return err
}

// edit is update for a person's change, which is kept.
func (s *Runner) edit(ctx context.Context, id string, why func(name string) phrase.Phrase, change func(*Automation) error) error {
	return s.keeping(ctx, id, why, func() error { return s.store.rewrite(id, change) })
}

// keeping puts a change of an automation's file through the door, also if it cannot be read.
func (s *Runner) keeping(ctx context.Context, id string, why func(name string) phrase.Phrase, change func() error) error {
	lock, err := s.store.lock(id)
	if err != nil {
		return err
	}
	defer s.shared.Catalog.Announce()
	defer lock.Close()
	old, _ := s.store.Get(id)
	_, err = s.shared.Host.Workspace("").Home.Kept.Do(ctx, kept.Action{
		About: kept.About{Kind: kept.Automation, Why: why(cmp.Or(old.Name, id))}, ByLine: true,
		Paths: []string{realpath.Own(s.store.path(id)), realpath.Of(s.store.path(id))},
	}, change)
	return err
}

func (s *Runner) update(id string, change func(*Automation) error) error {
	err := s.store.Update(id, change)
	if err == nil {
		s.shared.Catalog.Announce()
	}
	return err
}
