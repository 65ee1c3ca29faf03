package host

import (
	"context"
	"time"

	"reasonix/agent/automation"
	"reasonix/agent/log/event"
)

// Automations manages and runs the prompts that start conversations by themselves.
// It is safe for concurrent use, also beside another process on the same home.
type Automations struct {
	host  *Host
	store automation.Store
	// wake makes the scheduler look again.
	wake chan struct{}
}

// NewAutomations returns the automations of a host's home. No schedule is kept
// before Start.
func NewAutomations(h *Host) *Automations {
	return &Automations{h, automation.Open(h.opts.Home), make(chan struct{}, 1)}
}

// List returns the automations by name.
func (s *Automations) List() ([]automation.Automation, error) {
	// Another server may have added one.
	s.nudge()
	return s.store.List()
}

// Get returns one automation.
func (s *Automations) Get(id string) (automation.Automation, error) {
	a, err := s.store.Get(id)
	return a, err
}

// Save changes an automation, or with an empty id adds one. An empty address to
// notify keeps the stored one. The secret is set if the webhook has just been
// switched on, and cannot be had again.
func (s *Automations) Save(id string, spec automation.Spec) (savedID, secret string, err error) {
	adopt := func(a *automation.Automation) error {
		if spec.Notify.Service == "" {
			spec.Notify = automation.Target{}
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
		err = s.update(id, adopt)
		return id, secret, err
	}
	var a automation.Automation
	if err = adopt(&a); err == nil {
		err = s.store.Add(&a)
	}
	s.announce()
	return a.ID, secret, err
}

// check refuses a spec whose runs could not start, and gives its names their full form.
func (s *Automations) check(spec *automation.Spec) error {
	if err := spec.Clean(); err != nil {
		return fail(ErrInvalid, err)
	}
	if _, _, isCommand := parseCommand(spec.Prompt); isCommand && spec.Webhook {
		return failf(ErrInvalid, "a webhook's prompt cannot be a slash command, whose arguments the sender would choose; ask for the skill in words")
	}
	p, err := s.host.project(spec.Workspace)
	if err != nil {
		return err
	}
	cfg, err := p.config()
	if err != nil {
		return err
	}
	change := Change{Preset: &spec.Preset}
	if spec.Model != "" {
		change.Model = &spec.Model
	}
	var settings event.Settings
	err = change.apply(&settings, cfg)
	spec.Workspace, spec.Preset, spec.Model = p.dir, settings.Preset, settings.Model
	return err
}

// Pause stops the schedule and the webhook from starting runs, or lets them again.
func (s *Automations) Pause(id string, paused bool) error {
	defer s.nudge()
	return s.update(id, func(a *automation.Automation) error {
		a.Paused = paused
		return a.Plan(time.Now())
	})
}

// NewSecret replaces the webhook's secret.
func (s *Automations) NewSecret(id string) (secret string, err error) {
	err = s.update(id, func(a *automation.Automation) error {
		if !a.Webhook {
			return failf(ErrConflict, "this automation has no webhook; switch it on first")
		}
		secret = a.NewSecret()
		return nil
	})
	return secret, err
}

// Admits reports whether a secret is that of an automation's webhook.
func (s *Automations) Admits(id, secret string) bool {
	a, _ := s.store.Get(id)
	return a.Admits(secret)
}

// TestNotify sends a sample message to the automation's outgoing webhook.
func (s *Automations) TestNotify(ctx context.Context, id string) error {
	a, err := s.Get(id)
	if err != nil {
		return err
	}
	if a.Notify.Service == "" {
		return failf(ErrConflict, "this automation notifies nobody; give it an address first")
	}
	sample := automation.Run{Time: time.Now(), Trigger: automation.ByHand, State: automation.Done, Detail: "This is a test; nothing was run."}
	return fail(ErrConflict, a.Tell(ctx, sample))
}

// Delete removes an automation. Its conversations stay, and one at work goes on.
func (s *Automations) Delete(id string) error {
	defer s.announce()
	return s.store.Delete(id)
}

func (s *Automations) update(id string, change func(*automation.Automation) error) error {
	err := s.store.Update(id, change)
	if err == nil {
		s.announce()
	}
	return err
}

// announce signals those who Watch the host.
func (s *Automations) announce() {
	s.host.list.mu.Lock()
	defer s.host.list.mu.Unlock()
	s.host.list.signal()
}
