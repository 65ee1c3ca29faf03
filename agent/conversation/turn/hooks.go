package turn

import (
	"context"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/hooks"
)

// RunHooks runs the hooks that apply, and tells people of any that failed or waited.
func (p Parts) RunHooks(ctx context.Context, s *workspace.Setup, payload hooks.Payload) hooks.Outcome {
	outcome, held := s.RunHooks(ctx, payload, workspace.Bounds{Preset: p.Gate.Preset(), Tmp: string(p.Scratch), Network: p.Jobs.Network})
	for _, hook := range held {
		p.Log.Notice(event.Warning, "trust", hook.Notice())
	}
	for _, warning := range outcome.Warnings {
		// Should this fail, so will the turn's next event.
		_ = p.Log.Append(event.NewNotice(event.Warning, "hook", warning))
	}
	return outcome
}
