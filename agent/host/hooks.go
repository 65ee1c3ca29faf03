package host

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/hooks"
	"reasonix/agent/workspace/trust"
	"reasonix/providers/phrase"
)

// hookLine is a hook's command with its folder, from which the files that it names are found.
func hookLine(hook hooks.Hook) string {
	if hook.Dir == "" {
		return hook.Command
	}
	return "cd '" + strings.ReplaceAll(hook.Dir, "'", `'\''`) + "'; " + hook.Command
}

func hookItem(hook hooks.Hook) trust.Item {
	name := string(hook.Event) + " " + hook.Match + " " + hook.Command
	return trust.Item{Kind: "hook", Name: name, Source: hook.Source, Command: hookLine(hook), Env: hook.Env, Guard: hook.Declaration()}
}

func waitingHook(hook hooks.Hook, review trust.Review) Untrusted {
	return Untrusted{"hook", string(hook.Event), hook.Source, "it runs " + hookLine(hook) + settingOf(hook.Env), review.Changed, review.Fingerprint}
}

// waitingHooks lists the hooks that may not run in the folder work.
func (s *setup) waitingHooks(work string) (list []Untrusted) {
	for _, hook := range s.hooks {
		if review, err := s.host.trust.Review(work, hookItem(hook)); err == nil && !review.Allowed {
			list = append(list, waitingHook(hook, review))
		}
	}
	return list
}

// keepLostHooks puts back the blocking hooks that an agent took out of the
// project's file, until a person accepts the loss.
func (s *setup) keepLostHooks() {
	if s.cfg.ProjectHeld {
		return
	}
	file := filepath.Join(s.dir, ".reasonix", "settings.json")
	var declared []trust.Item
	for _, hook := range s.hooks {
		if item := hookItem(hook); item.Source == file && item.Guard != "" {
			declared = append(declared, item)
		}
	}
	var kept []hooks.Hook
	for _, lost := range s.host.trust.LostHooks(s.dir, file, declared) {
		for _, hook := range hooks.Declared(file, lost.Guard) {
			description := fmt.Sprintf("Drop the %s hook %s, which went while the agent could write there", hook.Event, hook.Command)
			s.lostHooks = append(s.lostHooks, Untrusted{Kind: "setting", Name: "hooks", File: file, Description: description, Fingerprint: lost.Fingerprint})
			kept = append(kept, hook)
		}
	}
	s.hooks = append(kept, s.hooks...)
}

// runHooks runs the hooks that apply, judging each one's trust at that moment,
// since the agent can rewrite a script between two calls.
func (c *Conversation) runHooks(ctx context.Context, s *setup, payload hooks.Payload) hooks.Outcome {
	payload.Cwd = s.work
	for _, hook := range s.hooks {
		if !hook.Applies(payload) {
			continue
		}
		// A record that cannot be saved still gives a judgement.
		if review, _ := c.host.trust.Review(s.work, hookItem(hook)); !review.Allowed {
			c.notice(event.Warning, "trust", waitingHook(hook, review).notice())
			// A message is the person's own, but a call would get past the guard.
			if review.Guards && hook.Event == hooks.PreToolUse {
				return hooks.Outcome{Blocked: true, Reason: phrase.Verbatim("the hook that checks such calls cannot run, because " + strings.Join(review.Changed, " and ") +
					" changed; ask the user to accept that on the page or with `reasonix trust`")}
			}
			continue
		}
		outcome := hooks.Run(ctx, []hooks.Hook{hook}, payload, c.host.secretEnv(s.cfg))
		for _, warning := range outcome.Warnings {
			// Should this fail, so will the turn's next event.
			_ = c.log.Append(event.Notice{Level: event.Warning, Code: "hook", Text: warning.String()})
		}
		if outcome.Blocked {
			return outcome
		}
	}
	return hooks.Outcome{}
}
