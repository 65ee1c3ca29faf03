package workspace

import (
	"errors"
	"slices"

	"reasonix/agent/workspace/hooks"
	"reasonix/tools/disk/realpath"
)

// SettleHooks follows a person's edit of a file of hooks, which during a turn would be taken
// for the agent's. The hooks that could run before still can, a guard that the edit took
// out is gone, and those that are vouched for are accepted. Before is what Hooks gave.
func (s *Setup) SettleHooks(file string, before []Hook, vouched func(hooks.Hook) bool) (err error) {
	for _, hook := range s.hooks {
		review, _ := s.home.Trust.Review(s.Work, hookItem(hook)) // a record that cannot be saved fails below
		ran := slices.ContainsFunc(before, func(old Hook) bool { return old.ID() == hook.ID() && !old.Waiting })
		switch {
		case hook.Source != file || hook.Lost || !hook.Broken.IsZero():
		case vouched(hook):
			err = errors.Join(err, s.home.Trust.Accept(s.Work, hookItem(hook)))
		case ran && !review.Allowed && len(review.Changed) == 1 && realpath.Of(review.Changed[0]) == realpath.Of(file):
			err = errors.Join(err, s.home.Trust.Spare(review.Fingerprint))
		}
	}
	// A loss that waited already is not this edit's, and then all of them go on waiting.
	for _, loss := range s.lostHooks {
		if !slices.ContainsFunc(before, func(old Hook) bool { return old.Lost }) {
			err = errors.Join(err, s.home.Accept(loss.Fingerprint))
		}
	}
	return err
}
