package git

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// position is where a checkout stands.
type position struct {
	// dir is git's folder for the checkout, and common that of the whole repository.
	dir, common string
	// ref is "HEAD" if it is on no branch.
	ref, commit string
}

func (r *Repo) position(ctx context.Context) (p position, err error) {
	out, err := r.line(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	if p.commit, p.ref, _ = strings.Cut(out, "\n"); err == nil {
		p.dir, err = r.gitPath(ctx, "--git-dir")
	}
	if err == nil {
		p.common, err = r.gitPath(ctx, "--git-common-dir")
	}
	return p, err
}

// files are those of git's own that moving the checkout on may change, or leave if it is killed.
func (p position) files() []string {
	files := []string{filepath.Join(p.common, p.ref+".lock")}
	for _, name := range []string{"HEAD", "ORIG_HEAD", "index"} {
		files = append(files, filepath.Join(p.dir, name), filepath.Join(p.dir, name+".lock"))
	}
	return files
}

// checkStill refuses a checkout in which a person has been at work since it stood somewhere.
func (r *Repo) checkStill(ctx context.Context, then position) error {
	now, err := r.position(ctx)
	if err == nil && (now != then || disk.Exists(filepath.Join(now.dir, "index.lock"))) {
		return &MergeError{Reason: phrase.New("git is at work in the main checkout; try again once it is done")}
	}
	return cmp.Or(err, r.checkSettled(ctx))
}
