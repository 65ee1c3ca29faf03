package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"reasonix/agent/workspace/config"
	"reasonix/providers"
)

const setupFix = "Run `reasonix setup`."

// models checks the main model in depth, and that the others in use have a key.
func models(ctx context.Context, cfg *config.Config, o Options) []Check {
	m, check := keyed(cfg, o.Model)
	checks := []Check{check}
	if check.Status == OK && !o.Offline {
		checks = append(checks, reach(ctx, m))
	}
	others := append(slices.Collect(maps.Values(cfg.Agent.SubagentModels)), cfg.Agent.PlannerModel, cfg.Agent.SubagentModel)
	slices.Sort(others)
	for _, ref := range slices.Compact(others) {
		if ref == "" {
			continue
		}
		if _, other := keyed(cfg, ref); !slices.Contains(checks, other) {
			checks = append(checks, other)
		}
	}
	return checks
}

func keyed(cfg *config.Config, ref string) (config.Model, Check) {
	m, err := cfg.ResolveModel(ref)
	if err != nil {
		return m, failedCheck("model", err.Error(), setupFix)
	}
	switch err := cfg.CheckKey(m); {
	case err != nil:
		return m, failedCheck("key", err.Error(), setupFix)
	case m.KeyEnv == "":
		return m, Check{"key", OK, m.Ref + " needs none", ""}
	case os.Getenv(m.KeyEnv) != "":
		return m, Check{"key", OK, fmt.Sprintf("%s has %s from the environment", m.Ref, m.KeyEnv), ""}
	}
	return m, Check{"key", OK, fmt.Sprintf("%s has %s from the home's %s", m.Ref, m.KeyEnv, config.EnvFile), ""}
}

// reach asks for the list of models, which spends no tokens.
func reach(ctx context.Context, m config.Model) Check {
	client, err := providers.New(m.Kind, m.Config)
	if err != nil {
		return failedCheck("provider", err.Error(), setupFix)
	}
	lister, ok := client.(providers.Lister)
	if !ok {
		return Check{"provider", Warning, "a provider of the kind " + m.Kind + " cannot be tried", "Try it with `reasonix run hello`."}
	}
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	listed, err := lister.Models(ctx)
	failure, isFailure := errors.AsType[*providers.Error](err)
	switch {
	case isFailure && failure.Fault == providers.FaultRequest:
		return Check{"provider", Warning, failure.Error(), "A server without a list of models may still work: try `reasonix run hello`."}
	case isFailure:
		// A provider's message ends with a sentence of remedy, if it has one.
		said := failure.Error()
		if end := strings.LastIndex(said, ". "); end >= 0 {
			return Check{"provider", Failed, said[:end], said[end+2:]}
		}
		return Check{"provider", Failed, said, "Try again later."}
	case err != nil:
		return Check{"provider", Failed, fmt.Sprintf("%s does not answer: %v", m.Name, err), "Check base_url, the network and HTTPS_PROXY."}
	case len(listed) > 0 && !slices.ContainsFunc(listed, func(other providers.Model) bool { return other.ID == m.Model }):
		return Check{"provider", Warning, fmt.Sprintf("%s answers, but does not list %s", m.Name, m.Model), "If requests fail, choose another model with `reasonix setup`."}
	}
	return Check{"provider", OK, m.Name + " answers", ""}
}
