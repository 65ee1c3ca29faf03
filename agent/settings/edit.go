// Package settings makes a person's edits to the settings files, for the page and the
// command line alike. An edit keeps all else in its file, and what it asks for counts as
// accepted, since a person asked; whatever waited for acceptance before goes on waiting.
package settings

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/config"
	"reasonix/agent/workspace/trust"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/disk/realpath"
)

var errProjectHeld = refusal.Conflict.Errorf("this project's files are not in use yet; accept the project first, on the page or with `reasonix trust`")

// File names the project's TOML file, or the user's.
func File(w *workspace.Workspace, inProject bool) string {
	if inProject {
		return filepath.Join(w.Dir, config.ProjectFile)
	}
	return w.Home.Path(config.UserFile)
}

// checkInUse refuses a form's edit to a project whose files it could not show.
func checkInUse(w *workspace.Workspace, inProject bool) error {
	if cfg, err := w.Config(); err == nil && inProject && cfg.ProjectHeld {
		return errProjectHeld
	}
	return nil
}

// checkLink refuses a project's file that leads out of the project. The agent can
// make such a link, and would so choose what a person's edit overwrites.
func checkLink(w *workspace.Workspace, file string) error {
	real := realpath.Of(file)
	if target, err := os.Readlink(real); err == nil && file != File(w, false) {
		return refusal.Conflict.Errorf("%s is a link to %s, which does not exist; remove the link", file, target)
	}
	if file != File(w, false) && (!realpath.Within(real, w.Dir) || realpath.Within(real, w.Home.Dir)) {
		return refusal.Conflict.Errorf("%s is a link to a file outside the project; edit it by hand", file)
	}
	return nil
}

// CheckProjectFiles refuses a project in which any file that may declare servers leads out of it.
func CheckProjectFiles(w *workspace.Workspace) error {
	return cmp.Or(checkLink(w, filepath.Join(w.Dir, config.MCPFile)), checkLink(w, File(w, true)))
}

// keep puts a change of the home's settings and keys, and of any other files, through the
// door. Changes take turns, also with other processes, since one that fails is taken back.
func keep(ctx context.Context, home *workspace.Home, about kept.About, change func() error, others ...string) error {
	lock, err := disk.Lock(home.Path("settings.lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	about.Kind = kept.Setting
	action := kept.Action{About: about, ByLine: true}
	for _, file := range append(others, home.Path(config.UserFile), home.Path(config.EnvFile)) {
		action.Paths = append(action.Paths, realpath.Of(file))
	}
	_, err = home.Kept.Do(ctx, action, change)
	return err
}

// edit makes a change to one key of a file.
func edit(ctx context.Context, w *workspace.Workspace, why phrase.Phrase, file, key string, change func() error) error {
	if err := checkLink(w, file); err != nil {
		return err
	}
	before, err := w.Config()
	if err != nil {
		// The edit may be the repair.
		before = &config.Config{}
	}
	trusted := slices.DeleteFunc(slices.Clone(before.Plugins), func(server config.Plugin) bool {
		return server.Source != file || w.AdmitServer(server) != nil
	})
	about := kept.About{Why: why}
	if file != File(w, false) {
		about.Workspace = w.Dir
	}
	if err := keep(ctx, w.Home, about, change, file); err != nil {
		return err
	}
	after, err := w.Config()
	if err != nil {
		// The edit is saved, and a mistake elsewhere shows when the settings are read.
		return nil
	}
	for _, held := range after.Held {
		if held.File == file && held.Key == key && !slices.ContainsFunc(before.Held, held.Is) {
			err = errors.Join(err, w.Home.Accept(held.Fingerprint))
		}
	}
	return errors.Join(err, keepTrust(w, file, trusted))
}

// keepTrust spares the servers that a file already declared. During a turn, a
// person's edit to it would otherwise be taken for the agent's.
func keepTrust(w *workspace.Workspace, file string, servers []config.Plugin) error {
	for _, server := range servers {
		review, err := w.Home.Trust.Review(w.Dir, trust.PluginItem(server))
		if err == nil && !review.Allowed && len(review.Changed) == 1 && realpath.Of(review.Changed[0]) == realpath.Of(file) {
			err = w.Home.Trust.Spare(review.Fingerprint)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
