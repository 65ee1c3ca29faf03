package settings

import (
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/permission"
	"reasonix/tools"
)

// TryCommand judges a command by the rules in effect, or by one deny rule alone. It runs and saves nothing.
func TryCommand(w *workspace.Workspace, command, rule string) (permission.Verdict, error) {
	if strings.TrimSpace(command) == "" {
		return permission.Verdict{}, refusal.Invalid.Errorf("there is no command to try; type one")
	}
	policy, err := trialPolicy(w, strings.TrimSpace(rule))
	if err != nil {
		return permission.Verdict{}, err
	}
	return policy.Decide(tools.Action{Tool: "bash", Effect: tools.EffectCommand, Target: command}, permission.WorkspaceWrite, nil), nil
}

func trialPolicy(w *workspace.Workspace, rule string) (*permission.Policy, error) {
	if rule == "" {
		s, err := w.Setup()
		if err != nil {
			return nil, err
		}
		return s.Policy, nil
	}
	if err := permission.CheckRule(rule); err != nil {
		return nil, err
	}
	return permission.NewPolicy("", nil, nil, []string{rule}, w.Dir)
}
