// Package doctor checks that Reasonix can work on this machine, and names the fix
// for whatever keeps it from that. What it reports holds no secret.
package doctor

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/host"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/hooks"
	"reasonix/tools/sandbox"
)

// Status is how a check went.
type Status string

// The statuses. Reasonix works in spite of a Warning.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failed  Status = "failed"
)

// Check is one finding. Unless it is OK, it has a Fix.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Options narrow an examination.
type Options struct {
	// Model replaces the default one.
	Model string
	// Offline keeps the key from being tried at its provider.
	Offline bool
}

// Examine runs every check that the state of the settings allows.
func Examine(ctx context.Context, h *host.Host, o Options) []Check {
	cfg, checks := settings(h)
	if cfg != nil {
		checks = append(checks, models(ctx, cfg, o)...)
		checks = append(checks, serving(cfg.Serve)...)
	}
	checks = append(checks, outgoingProxy()...)
	checks = append(checks, home(h.Home.Dir, cfg)...)
	return append(checks, space(ctx, h.Disk), confinement(sandbox.Probe()), git(ctx))
}

// settings falls back on the user's own file when the project's cannot be used.
func settings(h *host.Host) (*config.Config, []Check) {
	cfg, err := h.Workspace("").Config()
	if err != nil {
		cfg, _ = config.Load(config.Options{Home: h.Home.Dir})
		return cfg, []Check{failedCheck("config", err.Error(), "Correct that line; docs/configuration.md lists the keys.")}
	}
	var files []string
	for _, file := range []string{filepath.Join(cfg.Home, config.UserFile), filepath.Join(cfg.Workspace, config.ProjectFile), filepath.Join(cfg.Workspace, config.MCPFile)} {
		if _, err := os.Stat(file); err == nil {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		files = []string{"no settings file; the defaults apply"}
	}
	checks := []Check{{"config", OK, strings.Join(files, ", "), ""}}
	for _, warning := range cfg.Warnings {
		checks = append(checks, Check{"config", Warning, warning.String(), "Correct or remove it; docs/configuration.md lists the keys."})
	}
	waiting, err := h.Workspace("").Untrusted(h.Catalog.Worktrees)
	if err != nil {
		checks = append(checks, failedCheck("config", err.Error(), "Correct it; see docs/configuration.md."))
	}
	for _, item := range waiting {
		detail := fmt.Sprintf("the %s %s in %s waits for acceptance, and is not used", item.Kind, item.Name, item.File)
		if item.Confined {
			detail = fmt.Sprintf("the %s %s in %s is held to the sandbox, with no secrets, until you accept it", item.Kind, item.Name, item.File)
		}
		checks = append(checks, Check{"trust", Warning, detail, "Review it with `reasonix trust`."})
	}
	if s, err := h.Workspace("").Setup(); err == nil {
		checks = append(checks, hookChecks(s)...)
	}
	return cfg, checks
}

// hookChecks fails for a guard that cannot be read, since nothing gets past it.
func hookChecks(s *workspace.Setup) (checks []Check) {
	for _, problem := range s.HookProblems {
		check := Check{"hooks", Warning, problem.String(), "Correct or remove it."}
		if slices.ContainsFunc(s.Broken(), func(hook hooks.Hook) bool { return hook.Source == problem.Path && hook.Broken.Equal(problem.Reason) }) {
			check.Status, check.Fix = Failed, "Correct or remove it. Until then, all that its hooks might have checked is refused."
		}
		checks = append(checks, check)
	}
	return checks
}

// failedCheck divides a message of the form "cause; remedy".
func failedCheck(name, message, otherwise string) Check {
	if cause, remedy, ok := strings.Cut(message, "; "); ok {
		return Check{name, Failed, cause, remedy}
	}
	return Check{name, Failed, message, otherwise}
}
