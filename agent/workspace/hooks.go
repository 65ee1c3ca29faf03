package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/workspace/hooks"
	"reasonix/agent/workspace/permission"
	"reasonix/agent/workspace/trust"
	"reasonix/providers/phrase"
	"reasonix/tools/sandbox"
)

// Hook is a hook with its standing.
type Hook struct {
	hooks.Hook
	// Waiting says that it does not run until a person accepts it.
	Waiting bool
	// Confined says that it is held to the sandbox until a person accepts it.
	Confined bool
}

// Hooks lists the hooks in the order in which they run.
func (s *Setup) Hooks() []Hook {
	var list []Hook
	for _, hook := range s.hooks {
		if hook.Broken.IsZero() {
			review, _ := s.home.Trust.Review(s.Work, hookItem(hook)) // a record that cannot be saved still gives a judgement
			list = append(list, Hook{hook, !review.Allowed, review.Confined})
		}
	}
	return list
}

// Broken lists the stand-ins for blocking hooks that could not be read.
func (s *Setup) Broken() []hooks.Hook {
	return slices.DeleteFunc(slices.Clone(s.hooks), func(hook hooks.Hook) bool { return hook.Broken.IsZero() })
}

// HasHooks reports whether there is any hook, without judging them.
func (s *Setup) HasHooks() bool { return len(s.hooks) > 0 }

// HookLine is a hook's command with its folder, from which the files that it names are found.
func HookLine(hook hooks.Hook) string {
	if hook.Dir == "" {
		return hook.Command
	}
	return "cd '" + strings.ReplaceAll(hook.Dir, "'", `'\''`) + "'; " + hook.Command
}

func hookItem(hook hooks.Hook) trust.Item {
	name := string(hook.Event) + " " + hook.Match + " " + hook.Command
	return trust.Item{Kind: "hook", Name: name, Source: hook.Source, Command: HookLine(hook), Env: hook.Env, Guard: hook.Declaration()}
}

func waitingHook(hook hooks.Hook, review trust.Review) Untrusted {
	return untrusted(kindHook, string(hook.Event), hook.Source, withEnv(phrase.New("it runs %s", HookLine(hook)), hook.Env), review)
}

// waitingHooks lists the hooks that may not run as the user in the folder work.
func (s *Setup) waitingHooks(work string) (list []Untrusted) {
	for _, hook := range s.hooks {
		if !hook.Broken.IsZero() {
			continue
		}
		if review, err := s.home.Trust.Review(work, hookItem(hook)); err == nil && (!review.Allowed || review.Confined && !hook.Lost) {
			list = append(list, waitingHook(hook, review))
		}
	}
	return list
}

// keepLostHooks puts back the blocking hooks that an agent took out of the
// project's file, until a person accepts the loss.
func (s *Setup) keepLostHooks() {
	if s.Config.ProjectHeld {
		return
	}
	file := filepath.Join(s.Workspace.Dir, ".reasonix", "settings.json")
	// What an agent has garbled was nobody's guard, or is among the lost ones.
	s.hooks = slices.DeleteFunc(s.hooks, func(hook hooks.Hook) bool { return hook.Project && !hook.Broken.IsZero() && s.home.Trust.Touched(file) })
	var declared []trust.Item
	for _, hook := range s.hooks {
		if item := hookItem(hook); item.Source == file && item.Guard != "" {
			declared = append(declared, item)
		}
	}
	var kept []hooks.Hook
	for _, lost := range s.home.Trust.LostHooks(s.Workspace.Dir, file, declared) {
		for _, hook := range hooks.Declared(file, lost.Guard) {
			drop := phrase.New("Drop the %s hook %s, which went while the agent could write there", hook.Event, hook.Command)
			s.lostHooks = append(s.lostHooks, untrusted(kindSetting, "hooks", file, drop, trust.Review{Fingerprint: lost.Fingerprint}))
			kept = append(kept, hook)
		}
	}
	s.hooks = append(kept, s.hooks...)
}

// Bounds are what a conversation lends to the hooks that run inside its boundary.
type Bounds struct {
	Preset  permission.Preset
	Tmp     string
	Network func() *sandbox.Network
}

// RunHooks runs the hooks that apply, and lists those that were held back. It judges
// each one's trust at that moment, since the agent can rewrite a script between two calls.
func (s *Setup) RunHooks(ctx context.Context, payload hooks.Payload, bounds Bounds) (all hooks.Outcome, held []Untrusted) {
	payload.Cwd = s.Work
	for _, hook := range s.hooks {
		if all.Blocked || !hook.Applies(payload) {
			continue
		}
		review := trust.Review{Allowed: true}
		if hook.Broken.IsZero() {
			review, _ = s.home.Trust.Review(s.Work, hookItem(hook)) // a record that cannot be saved still gives a judgement
		}
		if !review.Allowed {
			held = append(held, waitingHook(hook, review))
			// A message is the person's own, but a call would get past the guard.
			if review.Guards && hook.Event == hooks.PreToolUse {
				all.Blocked, all.Reason = true, phrase.New(
					"the hook that checks such calls cannot run, because %s changed; ask the user to accept that on the page or with `reasonix trust`", strings.Join(review.Changed, " and "))
			}
			continue
		}
		var outcome hooks.Outcome
		if review.Confined {
			outcome = s.runConfined(ctx, hook, payload, bounds)
		} else {
			asUser := &sandbox.Boundary{Unconfined: true, Workspace: s.Work, SecretEnv: s.home.secretEnv(s.Config)}
			outcome = hooks.Run(ctx, []hooks.Hook{hook}, payload, hooks.Place{Boundary: asUser, Masker: s.Masker(bounds.Preset)})
		}
		outcome.Warnings = append(all.Warnings, outcome.Warnings...)
		all = outcome
	}
	return all, held
}

// runConfined counts what the hook writes as the agent's, so that it cannot change the
// script of one that runs as the user.
func (s *Setup) runConfined(ctx context.Context, hook hooks.Hook, payload hooks.Payload, bounds Bounds) hooks.Outcome {
	b, permit := s.confine(bounds.Preset, bounds.Tmp, bounds.Network())
	if !b.ConfinesCommands() {
		return hook.Unable(errNoSandbox)
	}
	if !b.ReadOnly() {
		closeWindow, err := s.OpenWindow(bounds.Tmp)
		if err != nil {
			return hook.Unable(err)
		}
		defer closeWindow()
	}
	for _, text := range []**string{&payload.Prompt, &payload.ToolResult, &payload.LastAssistantText} {
		if *text != nil {
			*text = new(s.Mask(**text))
		}
	}
	return hooks.Run(ctx, []hooks.Hook{hook}, payload, hooks.Place{Boundary: b, Permit: permit, Masker: s.Masker(bounds.Preset)})
}
