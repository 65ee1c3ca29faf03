package courier

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Clone makes a repository in a folder that is empty or missing. Nothing of the agent's is
// there yet, so this alone is done in the place itself, though without hooks.
func (p Person) Clone(ctx context.Context, from Address, dir string) error {
	// A password in the address would stay in the config, which commands can read.
	var settings Settings
	if from.String() != string(from) {
		settings = Settings{{Key: "url." + string(from) + ".insteadOf", Value: from.String()}}
	}
	// Hard links would let a command change the source's objects.
	_, err := p.git(ctx, Run{Asks: true, Loud: true, Env: settings.environ()}, "clone", "--no-local", "--progress", "--", from.String(), dir)
	if _, absent := os.Lstat(filepath.Join(dir, ".git", "lfs")); err == nil && absent == nil {
		// Without Git LFS's own hooks, a push from a terminal leaves the content behind. Like
		// Git LFS in any clone, this yields to hooks that the user has there.
		p.Output(ctx, Run{Dir: dir}, "git", "lfs", "update")
	}
	return err
}

// CloneSubmodules fills in those of a repository that Clone has just made, before any agent is there.
func (p Person) CloneSubmodules(ctx context.Context, dir string) error {
	if _, err := os.Lstat(filepath.Join(dir, ".gitmodules")); err != nil {
		return nil
	}
	_, err := p.git(ctx, Run{Dir: dir, Asks: true, Loud: true}, "submodule", "update", "--init", "--recursive", "--checkout", "--progress")
	return err
}

// Init makes an empty repository, whose branch is main unless the user has chosen a name.
func (p Person) Init(ctx context.Context, dir string) error {
	branch, _ := p.git(ctx, Run{}, "config", "--default=main", "init.defaultBranch")
	_, err := p.git(ctx, Run{}, "init", "--quiet", "--initial-branch="+strings.TrimSpace(branch), "--", dir)
	return err
}
