package git

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"reasonix/tools/disk"
	"reasonix/tools/disk/document"
	"reasonix/tools/disk/realpath"
)

// A commit is made from a draft index, and the real one catches up afterwards. The draft has a
// mark beside it, locked by its maker, so that one which a kill left behind can be told and finished.
const (
	draftPrefix = "index-"
	markSuffix  = ".reasonix"
	// markFormat has a version, the commit that the draft builds on, and whether git dies with its maker.
	markFormat = "1 %q %t\n"
	// orphanLife is how long a git that outlived its maker may still be in its hooks.
	orphanLife = 24 * time.Hour
)

// draft returns the repository with an index of its own, for a commit on top of parent.
func (r *Repo) draft(parent string) (apart *Repo, discard func(), err error) {
	apart = new(*r)
	apart.index = filepath.Join(realpath.Of(r.admin()), draftPrefix+rand.Text())
	mark, err := os.OpenFile(apart.index+markSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, nil, err
	}
	defer mark.Close()
	_, err = fmt.Fprintf(mark, markFormat, parent, runtime.GOOS == "linux" && r.boundary.ConfinesCommands())
	if err != nil {
		os.Remove(mark.Name())
		return nil, nil, err
	}
	lock := flock.New(mark.Name())
	lock.Lock() // Where nothing can be locked, nobody can take the draft for abandoned either.
	return apart, func() { discardDraft(apart.index, lock) }, nil
}

func discardDraft(index string, lock *flock.Flock) {
	os.Remove(index)
	os.Remove(index + ".lock")
	lock.Unlock()
	os.Remove(index + markSuffix)
}

// finishDrafts deals with the drafts whose makers were killed. What fails is tried again next time.
func (r *Repo) finishDrafts(ctx context.Context) {
	admin := realpath.Of(r.admin())
	entries, _ := os.ReadDir(admin)
	for _, entry := range entries {
		name, marked := strings.CutSuffix(entry.Name(), markSuffix)
		if marked && strings.HasPrefix(name, draftPrefix) && entry.Type().IsRegular() {
			r.finishDraft(ctx, filepath.Join(admin, name))
		}
	}
}

func (r *Repo) finishDraft(ctx context.Context, index string) {
	var parent string
	var diesAlong bool
	text, _ := document.Opener(nil).Read(index + markSuffix)
	info, err := os.Lstat(index + markSuffix)
	if _, unknown := fmt.Sscanf(text, markFormat, &parent, &diesAlong); err != nil || unknown != nil {
		return
	}
	// A mark without a draft may be one that its maker is about to lock.
	old := time.Since(info.ModTime()) > orphanLife
	if !old && !disk.Exists(index) {
		return
	}
	lock := flock.New(index+markSuffix, flock.SetFlag(os.O_RDONLY))
	if free, _ := lock.TryLock(); !free {
		return
	}
	defer lock.Unlock()
	made, err := r.madeFrom(ctx, index, parent)
	if made {
		err = r.catchUp(ctx, parent)
	}
	// A git that is still at work would take a missing index for an empty one, and commit that.
	if err == nil && (made || diesAlong) || old {
		discardDraft(index, lock)
	}
}

// madeFrom reports whether HEAD is the commit of a draft.
func (r *Repo) madeFrom(ctx context.Context, index, parent string) (bool, error) {
	out, err := r.line(ctx, "rev-list", "--ignore-missing", "--parents", "--max-count=1", "HEAD", "--")
	if head, parents, _ := strings.Cut(out, " "); err != nil || head == "" || parents != parent {
		return false, err
	}
	apart := *r
	apart.index = index
	differing, err := apart.run(ctx, "", "diff-index", "--cached", "--name-only", "HEAD", "--", ":/")
	return err == nil && differing == "", err
}

// catchUp gives the index what HEAD changed. A person may have staged things since, so it only
// replaces entries that are still the parent's, and that the file on the disk does not bear out.
func (r *Repo) catchUp(ctx context.Context, parent string) (err error) {
	if parent == "" {
		if parent, err = r.emptyTree(ctx); err != nil {
			return err
		}
	}
	var lists [3][]string
	for i, args := range [][]string{
		{"diff-tree", "-r", "-z", "--no-renames", parent, "HEAD"},
		{"diff-index", "--cached", "--ita-invisible-in-index", "--name-only", "-z", parent},
		{"diff", "--no-relative", "--no-renames", "--name-only", "-z"},
	} {
		out, err := r.run(ctx, "", append(args, "--", ":/")...)
		if err != nil {
			return err
		}
		lists[i] = splitNul(out)
	}
	committed, staged, unstaged := lists[0], setOf(lists[1]), setOf(lists[2])
	var entries strings.Builder
	for record := range slices.Chunk(committed, 2) {
		// The fields are the old and new mode, the old and new object, and a letter.
		fields, name := strings.Fields(record[0]), record[len(record)-1]
		if len(fields) == 5 && !staged[name] && (unstaged[name] || fields[4] == "A" && disk.Exists(filepath.Join(r.top, name))) {
			fmt.Fprintf(&entries, "%s %s\t%s\x00", fields[1], fields[3], name)
		}
	}
	_, err = r.writing(r.workspace).run(ctx, entries.String(), "-c", "core.hooksPath="+os.DevNull, "update-index", "-z", "--index-info")
	return err
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
