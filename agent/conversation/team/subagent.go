package team

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"sync"

	"reasonix/tools"
	"reasonix/tools/pathname"
)

var (
	//go:embed task.md
	taskDescription string
	//go:embed fleet.md
	fleetDescription string
)

const (
	maxFleet       = 32
	subagentPrompt = "# Your role: subagent\nAnother agent gave you one job, and sees only your final answer. Make that answer complete in itself: what you found or changed, with paths, and what you could not verify."
	taskSchema     = `{"type":"object","required":["prompt"],"properties":{"prompt":{"type":"string"},"profile":{"type":"string"},"model":{"type":"string"},
		"effort":{"type":"string"},"write_paths":{"type":"array","items":{"type":"string"}}}}`
)

// Task is one job for a subagent.
type Task struct {
	Prompt     string   `json:"prompt"`
	Profile    string   `json:"profile"`
	Model      string   `json:"model"`
	Effort     string   `json:"effort"`
	WritePaths []string `json:"write_paths"`
	// ReadOnly is for a person who tries a profile out.
	ReadOnly bool `json:"-"`
}

type fleetArguments struct {
	Tasks []Task `json:"tasks"`
}

func (t *Team) taskTool() tools.Tool {
	return tools.New(tools.Spec{Name: "task", Description: taskDescription, Schema: taskSchema}, t.Delegate)
}

func (t *Team) fleetTool() tools.Tool {
	return tools.New(tools.Spec{
		Name: "fleet", Description: fleetDescription,
		Schema: `{"type":"object","required":["tasks"],"properties":{"tasks":{"type":"array","items":` + taskSchema + `}}}`,
	}, t.fleet)
}

// Delegate runs one subagent and returns its answer. call is nil outside a tool.
func (t *Team) Delegate(ctx context.Context, call *tools.Call, task Task) (string, error) {
	role, err := t.roleFor(task)
	if err != nil {
		return "", err
	}
	return t.enlist(ctx, call, role, task.Prompt)()
}

func (t *Team) fleet(ctx context.Context, call *tools.Call, args fleetArguments) (string, error) {
	if len(args.Tasks) == 0 || len(args.Tasks) > maxFleet {
		return "", fmt.Errorf("tasks has %d items; give 1 to %d", len(args.Tasks), maxFleet)
	}
	roles := make([]Role, len(args.Tasks))
	for i, task := range args.Tasks {
		var err error
		if roles[i], err = t.roleFor(task); err != nil {
			return "", fmt.Errorf("nothing was started, because of task %d: %w", i+1, err)
		}
		roles[i].Name = fmt.Sprintf("%s %d", roles[i].Name, i+1)
	}
	answers, errs := make([]string, len(roles)), make([]error, len(roles))
	var running sync.WaitGroup
	for i, role := range roles {
		work := t.enlist(ctx, call, role, args.Tasks[i].Prompt)
		running.Go(func() { answers[i], errs[i] = work() })
	}
	running.Wait()
	failed := 0
	for i, role := range roles {
		if errs[i] != nil {
			answers[i] = "Failed: " + errs[i].Error()
			failed++
		}
		answers[i] = "## " + role.Name + "\n" + answers[i]
	}
	err := ctx.Err()
	if err == nil && failed == len(roles) {
		err = errors.New("every subagent failed")
	}
	return strings.Join(answers, "\n\n"), err
}

// enlist opens a subagent and puts it in line, so that people see it while it waits.
// The caller must call work, which returns its answer.
func (t *Team) enlist(turn context.Context, call *tools.Call, role Role, prompt string) (work func() (string, error)) {
	ctx, stop := context.WithCancelCause(turn)
	role.Stop = stop
	child, err := t.session.Spawn(ctx, call, role, prompt)
	if err != nil {
		stop(nil)
		return func() (string, error) { return "", err }
	}
	seat := t.seats.queue(role)
	return func() (string, error) {
		defer stop(nil)
		defer t.seats.leave(seat)
		defer child.Close()
		select {
		case <-seat.ready:
		case <-ctx.Done():
		}
		switch {
		case turn.Err() != nil:
			return "", errors.New("the turn was stopped before it began")
		case ctx.Err() != nil:
			return "", errors.New("the user stopped it before it began")
		}
		return child.Run(prompt, 0)
	}
}

// roleFor works out a task's role from its arguments, its profile and the settings.
func (t *Team) roleFor(task Task) (Role, error) {
	if strings.TrimSpace(task.Prompt) == "" {
		return Role{}, errors.New("prompt is empty; describe the whole job, since the subagent sees nothing else")
	}
	role := Role{Name: "subagent", System: subagentPrompt, ReadOnly: task.ReadOnly}
	if task.Profile != "" {
		profile, ok := t.profiles().Find(task.Profile)
		if !ok || !profile.Subagent {
			var names []string
			for _, known := range t.profiles().Profiles() {
				names = append(names, known.Name)
			}
			return Role{}, fmt.Errorf("there is no profile %q; use one of %s, or none", task.Profile, strings.Join(names, ", "))
		}
		role.Name, role.Model, role.Effort, role.Tools = profile.Name, profile.Model, profile.Effort, profile.Tools
		role.System += "\n\n" + profile.Prompt("")
		role.ReadOnly = role.ReadOnly || profile.ReadOnly
	}
	role.Model = cmp.Or(task.Model, t.settings.SubagentModels[role.Name], role.Model, t.settings.SubagentModel)
	role.Effort = cmp.Or(task.Effort, t.settings.SubagentEfforts[role.Name], role.Effort, t.settings.SubagentEffort)
	if role.ReadOnly {
		return role, nil
	}
	for _, name := range task.WritePaths {
		path, err := t.writePath(name)
		if err != nil {
			return Role{}, fmt.Errorf("write_paths: %w", err)
		}
		role.WritePaths = append(role.WritePaths, path)
	}
	if len(role.WritePaths) > 0 {
		role.System += "\n\nYou may change only " + strings.Join(task.WritePaths, ", ") + ". Others may be at work elsewhere in the project."
	}
	return role, nil
}

func (t *Team) writePath(name string) (string, error) {
	name = strings.TrimSuffix(strings.TrimSuffix(name, "/**"), "/*")
	if name == "" || strings.ContainsAny(name, "*?") {
		return "", fmt.Errorf("%q is not a file or folder; name those, without patterns", name)
	}
	b := t.session.Boundary()
	name, _ = pathname.Meant(b, name)
	if err := pathname.Guessed(b, name); err != nil {
		return "", err
	}
	path, err := b.Resolve(name)
	if err == nil && !path.Writable && !b.ReadOnly() {
		err = fmt.Errorf("%s is outside what you may write yourself", name)
	}
	return path.Real, err
}
