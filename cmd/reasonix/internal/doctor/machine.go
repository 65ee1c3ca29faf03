package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"reasonix/agent/workspace/config"
	"reasonix/tools/sandbox"
)

func confinement(box sandbox.Status) Check {
	switch box.Enforcement {
	case sandbox.Full:
		return Check{"sandbox", OK, "full: " + box.Backend + " confines commands", ""}
	case sandbox.Partial:
		return Check{"sandbox", Warning, "partial: " + box.Problem, box.Remedy}
	}
	return Check{"sandbox", Failed, "unavailable, so commands are refused: " + box.Problem, box.Remedy}
}

func git(ctx context.Context) Check {
	version, err := exec.CommandContext(ctx, "git", "--version").Output()
	if err != nil {
		return Check{"git", Warning, fmt.Sprintf("git does not run (%v), so there are no commits or worktrees", err), "Install git and put it on the PATH."}
	}
	return Check{"git", OK, strings.TrimSpace(string(version)), ""}
}

// home checks that the folder takes a write, and that its secrets are private.
func home(dir string, cfg *config.Config) []Check {
	if err := tryWriting(dir); err != nil {
		return []Check{{"home", Failed, fmt.Sprintf("%s cannot be written: %v", dir, err), "Make it yours and writable, free some space, or name another folder in REASONIX_HOME."}}
	}
	checks := []Check{{"home", OK, dir, ""}}
	info, err := os.Stat(dir)
	if err != nil || runtime.GOOS == "windows" {
		return checks
	}
	if info.Mode()&0o002 != 0 {
		checks[0] = Check{"home", Failed, "any user can write to " + dir + ", and so run hooks as you", "chmod 700 " + dir}
	}
	private := []string{config.EnvFile, "conversations", "serve", "mcp"}
	if cfg != nil && cfg.Serve.Token+cfg.Serve.PasswordHash != "" {
		private = append(private, config.UserFile)
	}
	for _, name := range private {
		path := filepath.Join(dir, name)
		// Nobody else gets past a home that is itself private.
		if inner, err := os.Stat(path); err == nil && inner.Mode()&0o044 != 0 && info.Mode()&0o011 != 0 {
			checks = append(checks, Check{"home", Warning, "other users can read " + path, "chmod go-rwx " + path})
		}
	}
	return checks
}

// tryWriting tries the folder, or the one that it would be made in.
func tryWriting(dir string) error {
	f, err := os.CreateTemp(dir, ".doctor-*")
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return tryWriting(filepath.Dir(dir))
	}
	if err != nil {
		return errors.Unwrap(err)
	}
	_, err = f.WriteString("\n")
	return errors.Join(err, f.Close(), os.Remove(f.Name()))
}
