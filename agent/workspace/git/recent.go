package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"reasonix/agent/workspace/internal/confined"
	"reasonix/agent/workspace/internal/gitfile"
)

const (
	recentCommits = 5
	maxPackedRefs = 4 << 20
)

// Recent returns the latest commits, each as its short hash and subject. A conversation's
// first request waits for it, so git is started only for what the plain files do not
// show: a reftable, borrowed objects, or a branch with no commit.
func (r *Repo) Recent(ctx context.Context) ([]string, error) {
	if commits := r.readRecent(); len(commits) > 0 {
		return commits, nil
	}
	out, err := r.line(ctx, "log", "--ignore-missing", "--first-parent", "--max-count="+strconv.Itoa(recentCommits), "--no-mailmap", "--no-notes", "--format=%h %s", "HEAD", "--")
	return strings.FieldsFunc(out, func(c rune) bool { return c == '\n' }), err
}

// readRecent runs outside the sandbox, so it follows no link, and no .git file that
// its main checkout does not vouch for.
func (r *Repo) readRecent() []string {
	top, main := Roots(r.top)
	if r.boundary.Hides(filepath.Join(main, ".git", "objects")) {
		return nil
	}
	checkout, err := os.OpenRoot(main)
	if err != nil {
		return nil
	}
	defer checkout.Close()
	common, err := confined.Enter(checkout, ".git")
	if err != nil {
		return nil
	}
	defer common.Close()
	read := func(name string) string {
		text, _ := confined.Read(common, name, maxPackedRefs)
		return strings.TrimSpace(text)
	}
	tip := read("HEAD")
	if top != main {
		tip = read("worktrees/" + filepath.Base(r.admin()) + "/HEAD")
	}
	if ref, ok := strings.CutPrefix(tip, "ref: "); ok {
		tip = cmp.Or(read(ref), gitfile.PackedRefs(read("packed-refs") + "\n")[ref])
	}
	folder, err := confined.Enter(common, "objects")
	if err != nil {
		return nil
	}
	var objects gitfile.Objects
	objects.Add(folder, gitfile.HashOf(read("config")))
	defer objects.Close()
	return objects.Subjects(tip, recentCommits)
}
