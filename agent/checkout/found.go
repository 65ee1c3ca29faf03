package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/errand"
	"reasonix/agent/workspace/git/courier"
	"reasonix/agent/workspace/git/remote"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/disk/realpath"
)

// founding is the subject of the errands that make a workspace.
const founding = "a new workspace"

// Founding returns the errand of Found that runs, or has ended unseen, or else nil.
func (k Checkout) Founding() *errand.Errand { return k.shared.Errands.Open(founding) }

// Found makes a project in a new or empty folder, and has add make that a workspace. It is a clone
// of the address, or without one an empty repository. A folder given with a slash at its end is
// the one in which a clone gets a folder by its own name.
func (k Checkout) Found(dir, address string, add func(dir string) (string, error)) (*errand.Errand, error) {
	from, title := courier.Address(strings.TrimSpace(address)), phrase.New("Starting the project")
	dir = strings.TrimSpace(dir)
	if from != "" {
		if err := remote.Check(from); err != nil {
			return nil, err
		}
		if title = phrase.New("Cloning %s", from.String()); strings.HasSuffix(filepath.ToSlash(dir), "/") {
			name := strings.TrimSuffix(strings.TrimRight(strings.TrimSuffix(strings.TrimRight(from.String(), "/"), ".git"), "/"), ".git")
			dir += path.Base(strings.ReplaceAll(filepath.ToSlash(name), ":", "/"))
		}
	}
	dir, err := k.vacant(dir)
	if err != nil {
		return nil, err
	}
	s, err := k.Workspace.Setup()
	if err != nil {
		return nil, err
	}
	return k.shared.Errands.Start(k.shared.Life, founding, title, func(ctx context.Context) (outcome errand.Outcome, err error) {
		var incomplete error
		if p := errand.Attend(ctx, s.Person("")); from == "" {
			err = p.Init(ctx, dir)
		} else if err = p.Clone(ctx, from, dir); err == nil {
			incomplete = p.CloneSubmodules(ctx, dir)
		}
		if err == nil {
			outcome.Workspace, err = add(dir)
		}
		if err == nil && incomplete != nil {
			err = phrase.Errorf("%s is cloned and among the workspaces, but lacks submodules; run git submodule update --init --recursive in its terminal. %w", dir, incomplete)
		}
		return outcome, asRefusal(err)
	})
}

// Beside is the folder to offer for a new project, with a slash at its end: the workspace's
// parent, or the workspace itself if that is the user's home.
func (k Checkout) Beside() string {
	dir := filepath.Dir(k.Workspace.Dir)
	if home, err := os.UserHomeDir(); err == nil && realpath.Within(realpath.Of(home), k.Workspace.Dir) {
		dir = home
	}
	return strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
}

// vacant returns the real path of a folder that has nothing to lose.
func (k Checkout) vacant(dir string) (string, error) {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(dir, "~/") {
		dir = home + dir[1:]
	}
	if !filepath.IsAbs(dir) {
		return "", refusal.Invalid.Errorf("%q is not a full path; give one such as %s", dir, k.Workspace.Dir)
	}
	if dir = realpath.Of(filepath.Clean(dir)); realpath.Within(dir, k.Workspace.Home.Dir) {
		return "", refusal.Invalid.Errorf("%s lies in the Reasonix home, which tools may not touch; choose a project's folder", dir)
	}
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		return "", refusal.Conflict.Errorf("%s is not empty; choose a new folder, or add this one as it is", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", refusal.Invalid.Mark(disk.Explain(err))
	}
	return dir, nil
}
