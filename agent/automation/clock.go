package automation

import (
	"context"
	"errors"
	"os"
	"time"
)

// lookAgain is the longest that the scheduler sleeps while there are automations.
// Timers stand still while a machine is suspended, and other servers change files.
const lookAgain = time.Minute

// errUnchanged ends an update that has nothing to save.
var errUnchanged = errors.New("unchanged")

// Start keeps the schedules until ctx ends or the host closes. Until there has been an
// automation it sets no timer; after that, one may be restored at any time.
func (s *Runner) Start(ctx context.Context) {
	s.shared.Life.Go(func() {
		for {
			var alarm <-chan time.Time
			if next := s.pass(time.Now()); !next.IsZero() {
				alarm = time.After(time.Until(next))
			}
			select {
			case <-alarm:
			case <-s.wake:
			case <-ctx.Done():
				return
			case <-s.shared.Life.Done():
				return
			}
		}
	})
}

func (s *Runner) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// pass does what is due, and returns when to look again.
func (s *Runner) pass(now time.Time) (next time.Time) {
	list, err := s.store.List()
	if err != nil {
		s.shared.Logger.Error("automations cannot be read", "error", err)
	} else if _, err := os.Stat(s.store.dir); err != nil {
		return time.Time{}
	}
	next = now.Add(lookAgain)
	for _, a := range list {
		if run := a.Latest(); run != nil && run.State.Live() {
			s.adopt(a.ID, run.Conversation)
		}
		if a.Due(now) {
			a.Next = s.tick(a.ID, now)
		}
		if a.Next.After(now) && a.Next.Before(next) {
			next = a.Next
		}
	}
	return next
}

// tick deals with a scheduled time, unless another server has, and returns the next.
func (s *Runner) tick(id string, now time.Time) (next time.Time) {
	err := s.update(id, func(a *Automation) error {
		if next = a.Next; !a.Due(now) {
			return errUnchanged
		}
		start, err := a.Advance(now)
		if next = a.Next; start && err == nil {
			// The history has the reason if the run does not start.
			_, _ = s.launch(a, BySchedule, nil)
		}
		return err
	})
	if err != nil && !errors.Is(err, errUnchanged) {
		s.shared.Logger.Error("a schedule cannot be kept", "automation", id, "error", err)
	}
	return next
}
