package git

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

// A review's first blobs are fetched with one command, and any others one by one.
const (
	prefetchFiles = 1000
	prefetchBytes = 16 << 20
)

// Review returns how the workspace differs from HEAD, staged or not, with the
// files that git does not know yet. With paths, it holds only those.
func (r *Repo) Review(ctx context.Context, paths ...string) (*checkpoint.Review, error) {
	changes, err := r.changesTo(ctx, paths...)
	if err != nil {
		return nil, err
	}
	blobs, err := r.prefetch(ctx, changes[:min(len(changes), prefetchFiles)])
	if err != nil {
		return nil, err
	}
	review := &checkpoint.Review{}
	for _, c := range changes {
		if err := r.addTo(ctx, review, c, blobs[c.blob]); err != nil {
			review.Uncovered = append(review.Uncovered, phrase.New("Not shown: %v", err))
		}
	}
	return review, ctx.Err()
}

// Inspect visits each file that a Review with no end to its list would hold. One that cannot
// be read comes without its content.
func (r *Repo) Inspect(ctx context.Context, visit func(checkpoint.Diff), paths ...string) error {
	changes, err := r.changesTo(ctx, paths...)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(changes, prefetchFiles) {
		blobs, err := r.prefetch(ctx, some)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		for _, c := range some {
			var alone checkpoint.Review
			if unread := c.diff(); r.addTo(ctx, &alone, c, blobs[c.blob]) != nil {
				unread.Omitted = true
				visit(unread)
			} else if len(alone.Files) > 0 {
				visit(alone.Files[0])
			}
		}
	}
	return ctx.Err()
}

func (r *Repo) addTo(ctx context.Context, review *checkpoint.Review, c change, old blob) error {
	if c.before == 0 && c.after == 0 {
		return nil // It was staged, then deleted.
	}
	size, path := old.size, filepath.Join(r.workspace, c.path)
	if info, err := os.Lstat(path); err == nil && hasContent(c.after) {
		size = max(size, info.Size())
	}
	return review.Add(c.diff(), size, func() (before, after []byte, err error) {
		if old.content == nil && hasContent(c.before) {
			text, err := r.run(ctx, "", "cat-file", "blob", c.blob)
			if old.content = []byte(text); err != nil {
				return nil, nil, err
			}
		}
		after, err = r.read(path, c.after)
		return old.content, after, err
	})
}

func hasContent(mode fs.FileMode) bool { return mode != 0 && !mode.IsDir() }

func (c change) diff() checkpoint.Diff {
	diff := checkpoint.Diff{FileChange: event.FileChange{Path: c.path, Status: "modified"}, From: c.from, BeforeMode: c.before, AfterMode: c.after}
	if c.before == 0 {
		diff.Status = "added"
	} else if c.after == 0 {
		diff.Status = "deleted"
	}
	return diff
}

// read follows no link: it could lead to a hidden file.
func (r *Repo) read(path string, mode fs.FileMode) ([]byte, error) {
	if !hasContent(mode) {
		return nil, nil
	}
	if target, err := os.Readlink(path); err == nil {
		return []byte(target), nil
	}
	file, err := r.boundary.OpenReal(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, checkpoint.MaxShown))
}

type blob struct {
	size    int64
	content []byte
}

// prefetch returns the sizes of the changes' blobs, and the content of small ones.
func (r *Repo) prefetch(ctx context.Context, changes []change) (map[string]blob, error) {
	blobs := map[string]blob{}
	var all, small string
	for _, c := range changes {
		if hasContent(c.before) {
			all += c.blob + "\n"
		}
	}
	if all == "" {
		return blobs, nil
	}
	out, err := r.run(ctx, all, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	if err != nil {
		return nil, err
	}
	room := int64(prefetchBytes)
	for line := range strings.Lines(out) {
		name, digits, _ := strings.Cut(strings.TrimSpace(line), " ")
		size, err := strconv.ParseInt(digits, 10, 64)
		if blobs[name] = (blob{size: size}); err == nil && size <= min(room, checkpoint.MaxShown) {
			small, room = small+name+"\n", room-size
		}
	}
	out, err = r.run(ctx, small, "cat-file", "--batch=%(objectname)")
	for err == nil && out != "" {
		name, rest, _ := strings.Cut(out, "\n")
		size := blobs[name].size
		if size >= int64(len(rest)) {
			return nil, phrase.Errorf("git cat-file: its output is cut short")
		}
		blobs[name], out = blob{size, []byte(rest[:size])}, rest[size+1:]
	}
	return blobs, err
}

// Describe returns about limit characters from which a model can write a commit
// message: recent subjects for their style, the changed files, and their diffs.
// Shown gives the two sides of each diff. With paths, it describes only those.
func (r *Repo) Describe(ctx context.Context, limit int, shown func(checkpoint.Diff) (before, after string), paths ...string) (string, error) {
	review, err := r.Review(ctx, paths...)
	if err != nil {
		return "", err
	}
	if len(review.Files) == 0 {
		return "", errNothing
	}
	subjects, err := r.line(ctx, "log", "--ignore-missing", "--max-count=8", "--format=%s", "HEAD", "--")
	if err != nil {
		return "", err
	}
	var list, diffs strings.Builder
	// Each file gets a share, so that one lock file cannot crowd out the rest.
	share := max(limit/2/len(review.Files), 400)
	for _, file := range review.Files {
		fmt.Fprintf(&list, "%s %s +%d -%d", file.Status, file.Path, file.Added, file.Removed)
		if file.From != "" {
			list.WriteString(", renamed from " + file.From)
		}
		if list.WriteString("\n"); !file.Binary && diffs.Len() < limit {
			before, after := shown(file)
			diffs.WriteString(document.Clip(udiff.Unified(file.Path, file.Path, before, after), share) + "\n")
		}
	}
	text := fmt.Sprintf("Recent subjects:\n%s\n\n%d changed files:\n%s\n%s",
		document.Clip(subjects, 800), len(review.Files)+review.More, document.Clip(list.String(), limit/3+1), diffs.String())
	return document.Clip(text, max(limit, 1)), nil
}
