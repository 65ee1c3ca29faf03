package turn

import (
	"strings"

	"reasonix/agent"
	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// The kinds of work that Run takes.

// The codes of a message that goes straight to the subagent of its Profile.
const (
	CodeDelegate = "delegate"
	// CodeTry makes the subagent read-only.
	CodeTry = "try"
)

// Answer answers the turn's message with whatever team the settings call for.
func (t *Turn) Answer() error {
	t.startSurvey()
	if err := t.pinModel(); err != nil {
		return err
	}
	if t.Log.View().Prefix == nil {
		if err := t.pin(); err != nil {
			return err
		}
	}
	if err := t.noteMemory(); err != nil {
		return err
	}
	if err := t.setUpWorktree(); err != nil {
		return err
	}
	if t.role != nil {
		return t.agent.Run(t.ctx)
	}
	if t.message.Code == CodeDelegate || t.message.Code == CodeTry {
		return t.delegate()
	}
	var first agent.Runner = t.agent
	if t.hasPlanner() {
		first = t.team.Coordinate(t.wholeRequest(), t.agent)
	} else if err := t.team.HeedPlanRequest(t.wholeRequest()); err != nil {
		return err
	}
	if err := t.team.Pursue(t.message, first, t.agent).Run(t.ctx); err != nil || !t.Settings().Harvest {
		return err
	}
	return t.Harvest()
}

// Compact summarises the history now, with attention to focus if given.
func (t *Turn) Compact(focus string) error { return t.agent.Compact(t.ctx, focus) }

// Harvest extracts the state of the plan from the latest reasoning.
func (t *Turn) Harvest() error { return t.team.Harvest(t.ctx) }

// Reload pins the current instructions, skills and tools.
func (t *Turn) Reload() error {
	if err := t.pin(); err != nil {
		return err
	}
	return t.Log.Append(event.NewNotice(event.Info, "", phrase.New("The instructions, skills and tools were reloaded.")))
}

// pinModel settles on the default model, so that a later change of default does
// not cost this conversation its cache. It also replaces a model that is gone.
func (t *Turn) pinModel() error {
	cfg, pinned := t.setup.Config, t.Settings().Model
	if _, err := cfg.ResolveModel(pinned); err == nil && pinned != "" {
		return nil
	}
	model, err := cfg.ResolveModel("")
	if err != nil || !model.HasKey() {
		return err
	}
	if pinned != "" {
		t.Log.Notice(event.Warning, "", phrase.New("%s is no longer configured, so %s takes over.", pinned, model.Ref))
	}
	return t.Log.Adjust(func(s *event.Settings) error {
		if s.Model == pinned {
			s.Model = model.Ref
		}
		return nil
	})
}

// wholeRequest adds to the turn's message the words of those that were queued before
// it, any of which may forbid carrying the work out.
func (t *Turn) wholeRequest() event.User {
	message := t.message
	if message.Prompt == "" {
		var texts []string
		for _, each := range t.fresh {
			texts = append(texts, each.Text)
		}
		message.Text = strings.Join(texts, "\n")
	}
	return message
}

// hasPlanner reports whether a planner is set that is not the executor itself. One
// that cannot be resolved counts, so that its failure is reported and fails closed.
func (t *Turn) hasPlanner() bool {
	name := t.setup.Config.Agent.PlannerModel
	planner, err := t.setup.Config.ResolveModel(name)
	// The conversation may have pinned its model under an older name.
	executor, _ := t.setup.Config.ResolveModel(t.Settings().Model)
	return name != "" && (err != nil || planner.Ref != executor.Ref)
}

func (t *Turn) delegate() error {
	answer, err := t.team.Delegate(t.ctx, nil, team.Task{
		Prompt: t.message.Prompt, Profile: t.message.Profile, Model: t.Options.Model, Effort: t.Effort, ReadOnly: t.message.Code == CodeTry,
	})
	if err != nil {
		return err
	}
	t.Log.Broadcast(event.Delta{Text: answer})
	return t.Log.Append(event.Assistant{Text: answer, Citations: t.Cite(answer)})
}
