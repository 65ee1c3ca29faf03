package git

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// Revert makes one file of a Review as it is in HEAD, which deletes a new file. The door
// keeps the file, and any other version of it that was staged.
func (r *Repo) Revert(ctx context.Context, door *kept.Store, about kept.About, path string) error {
	changes, err := r.changesTo(ctx, path)
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		return phrase.Errorf("%w to %s", errNothing, path)
	}
	c, args := changes[0], append([]string{"restore", "--source=HEAD", "--staged", "--worktree"}, fromStdin...)
	switch {
	case c.before.IsDir() || c.after.IsDir():
		return refusal.Conflict.Errorf("%s is a repository of its own; revert it there", path)
	case c.before == 0 && c.untracked:
		args = []string{"clean", "--force", "--quiet", "--", literal(path)}
	case c.before == 0:
		args = []string{"rm", "--force", "--quiet", "--", literal(path)}
	default:
		if err := r.checkUnobstructed(c); err != nil {
			return err
		}
	}
	if err := r.keepStaged(ctx, door, about, c); err != nil {
		return err
	}
	action := kept.Action{About: about, Paths: []string{filepath.Join(r.workspace, path)}}
	if c.from != "" {
		action.Paths = append(action.Paths, filepath.Join(r.workspace, c.from))
	}
	_, err = door.Do(ctx, action, func() error {
		_, err := r.writing(r.workspace).run(context.WithoutCancel(ctx), pathspecs(changes), args...)
		return err
	})
	return err
}

// keepStaged keeps one version and not the index, whose return would unstage all later work.
func (r *Repo) keepStaged(ctx context.Context, door *kept.Store, about kept.About, c change) error {
	if c.staged == "" {
		return nil
	}
	content, err := r.run(ctx, "", "cat-file", "blob", c.staged)
	if err == nil {
		about.Why = phrase.New("Dropped the staged version of %s", c.path)
		_, err = door.Hold(ctx, about, kept.Version{Path: filepath.Join(r.workspace, c.path), Mode: c.stagedMode, Content: []byte(content)})
	}
	return err
}

// checkUnobstructed refuses to bring back a file where something else now stands,
// which git would remove without a word.
func (r *Repo) checkUnobstructed(c change) error {
	if c.after != 0 && c.from == "" {
		return nil
	}
	returning := cmp.Or(c.from, c.path)
	for name := returning; name != "."; name = path.Dir(name) {
		if info, err := os.Lstat(filepath.Join(r.workspace, name)); err == nil && (name == returning || !info.IsDir()) {
			return refusal.Conflict.Errorf("%s stands in the way of %s; move it first", name, returning)
		}
	}
	return nil
}
