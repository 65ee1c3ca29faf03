package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"reasonix/agent/kept"
	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/agent/workspace/checkpoint/internal/repos"
	"reasonix/agent/workspace/checkpoint/internal/vault"
	"reasonix/tools/disk/realpath"
)

// version is one state of one file.
type version struct {
	path rawPath
	mirror.State
}

// strays returns the versions that steps overwrote and that may be a person's, but for those
// that safe has. Without safe, it leaves out each path's first.
func strays(steps []step, safe map[rawPath][]mirror.State) (versions []version) {
	seen := map[rawPath][]mirror.Sum{}
	for _, s := range steps {
		isSafe := func(state mirror.State) bool { return state.Sum == s.Before.Sum }
		_, later := seen[s.Path]
		if s.Before.HasContent() && (later || safe != nil) && !slices.Contains(seen[s.Path], s.Before.Sum) && !slices.ContainsFunc(safe[s.Path], isSafe) {
			versions = append(versions, version{s.Path, s.Before})
		}
		if seen[s.Path] = append(seen[s.Path], s.Before.Sum); s.Sure {
			seen[s.Path] = append(seen[s.Path], s.After.Sum)
		}
	}
	return versions
}

// keepVersions hands versions to the door. An entry has one version of a file, and as much
// as is fit to hold in memory.
func (t *Tracker) keepVersions(about kept.About, versions []version, content source) error {
	for len(versions) > 0 {
		var entry []kept.Version
		var rest []version
		taken, size := map[rawPath]bool{}, int64(0)
		for _, v := range versions {
			if taken[v.path] || size > 128<<20 {
				rest = append(rest, v)
			} else if data, err := content(v.State); err == nil {
				entry, taken[v.path], size = append(entry, kept.Version{Path: filepath.Join(t.path, string(v.path)), Mode: v.Mode, Content: data}), true, size+v.Size
			}
		}
		if _, err := t.store.door.Hold(context.Background(), about, entry...); err != nil {
			return err
		}
		versions = rest
	}
	return nil
}

// Release is called when some turns can no longer be undone, as after a rewind. It keeps what
// they overwrote or dropped, unless that is the agent's own or is there again.
func (t *Tracker) Release(ctx context.Context, about kept.About, turns []int) error {
	h, err := t.history(turns)
	if errors.Is(err, ErrNothing) {
		return nil
	} else if err != nil {
		return err
	}
	git, err := h.gitChanges(t.path)
	if err != nil {
		return err
	}
	return t.do(ctx, func(w *work) error {
		now, err := w.sync(lineages(h.steps), "", false)
		safe := map[rawPath][]mirror.State{}
		for file, state := range now {
			safe[rawPath(file)] = []mirror.State{state}
		}
		if err == nil && len(git) > 0 {
			err = w.look(ctx, "", false)
		}
		if err != nil {
			return err
		}
		var branches []kept.Version
		for _, plan := range w.git.Rescue(git) {
			for file, value := range plan.Files {
				mode, content := repos.Content(value)
				branches = append(branches, kept.Version{Path: filepath.Join(plan.Repo, file), Mode: mode, Content: []byte(content)})
			}
		}
		_, err = t.store.door.Hold(ctx, about, branches...)
		return errors.Join(err, t.keepVersions(about, strays(h.steps, safe), h.content))
	})
}

// Revive gives the repositories in which some real paths lie the objects that they have
// lost, so that no ref which is restored there leads nowhere.
func (t *Tracker) Revive(ctx context.Context, paths []string) (err error) {
	vaults, _ := os.ReadDir(t.store.vaults.Dir)
	for _, folder := range vaults {
		repo, _ := os.ReadFile(filepath.Join(t.store.vaults.Dir, folder.Name(), vault.Source))
		if len(repo) > 0 && slices.ContainsFunc(paths, func(path string) bool { return realpath.Within(path, string(repo)) }) {
			// Only a look sets aside what was lost since the last. Without one there is still the rest.
			t.do(ctx, func(w *work) error { return w.look(ctx, "", false) })
			err = errors.Join(err, t.repos.Revive(string(repo), 0, time.Time{}))
		}
	}
	return err
}
