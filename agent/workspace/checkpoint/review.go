package checkpoint

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
)

// The limits of a Review.
const (
	maxListed = 500
	// MaxShown is the size of the largest file whose content a Review holds.
	MaxShown    = 2 << 20
	maxReviewed = 16 << 20
)

// Review is a set of changed files with their content. The git package gives the
// working tree's changes in this form too.
type Review struct {
	Files []Diff
	// More counts the changed files that a long list leaves out.
	More int
	// Git names what else changed in git, as event.Changes does.
	Git []string
	// Uncovered says what is missing, and why.
	Uncovered []phrase.Phrase

	size int64
}

// Diff is one changed file. An empty folder is listed with a slash at its end, and
// a link's content is its target.
type Diff struct {
	event.FileChange
	// From is the earlier path of a file that git knows to be renamed.
	From          string
	Before, After []byte
	// BeforeMode and AfterMode are zero where there is no file.
	BeforeMode, AfterMode fs.FileMode
	// Omitted says that the content is left out: the file is over MaxShown, or the
	// review is full, in which case asking for this file alone gives it.
	Omitted bool
}

// Add lists a file whose larger side has size bytes. It calls load for the content
// only if that is to be shown, and fills in the counts of lines.
func (r *Review) Add(diff Diff, size int64, load func() (before, after []byte, err error)) (err error) {
	if len(r.Files) == maxListed {
		r.More++
		return nil
	}
	if diff.Omitted = size > MaxShown || r.size+size > maxReviewed; !diff.Omitted {
		if diff.Before, diff.After, err = load(); err != nil {
			return fmt.Errorf("%s: %w", diff.Path, err)
		}
		r.size += size
		diff.count()
	}
	r.Files = append(r.Files, diff)
	return nil
}

func (d *Diff) count() {
	if d.Binary = bytes.IndexByte(d.Before, 0) >= 0 || bytes.IndexByte(d.After, 0) >= 0; d.Binary {
		return
	}
	before := string(d.Before)
	for _, edit := range udiff.Lines(before, string(d.After)) {
		d.Removed += countLines(before[edit.Start:edit.End])
		d.Added += countLines(edit.New)
	}
}

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

// Changes returns the list without the content.
func (r *Review) Changes() *event.Changes {
	changes := &event.Changes{Files: []event.FileChange{}, More: r.More, Git: r.Git}
	changes.Uncover(r.Uncovered...)
	for _, diff := range r.Files {
		changes.Files = append(changes.Files, diff.FileChange)
	}
	return changes
}

// Review returns what some ended turns changed, taken together. With paths, it
// holds only those.
func (t *Tracker) Review(turns []int, paths ...string) (*Review, error) {
	h, err := t.history(turns)
	if err != nil {
		return nil, err
	}
	if h.evicted != nil {
		h.notes = append(h.notes, phrase.New("The copies of older turns were removed to stay within the disk cap."))
	}
	steps := net(h.steps)
	if len(paths) > 0 {
		steps = slices.DeleteFunc(steps, func(s step) bool { return !slices.Contains(paths, labelOf(s)) })
	}
	return review(steps, h.gitNames, h.notes, h.content)
}

// net makes one step of all that a path has, and drops those that end as they began.
func net(steps []step) []step {
	joined := map[rawPath]step{}
	for _, s := range steps {
		if earlier, ok := joined[s.Path]; ok {
			s.Before = earlier.Before
		}
		joined[s.Path] = s
	}
	maps.DeleteFunc(joined, func(_ rawPath, s step) bool { return s.Before.Same(s.After) })
	return slices.SortedFunc(maps.Values(joined), func(a, b step) int { return byLineage(a.Path, b.Path) })
}

// review lists sorted steps. A folder shows only if nothing in it does.
func review(steps []step, git []string, notes []phrase.Phrase, content source) (*Review, error) {
	git = slices.Compact(slices.Sorted(slices.Values(git)))
	r := &Review{Git: git[:min(len(git), maxNotes)], Uncovered: distinct(notes)}
	for i, s := range steps {
		label := labelOf(s)
		if strings.HasSuffix(label, "/") && i+1 < len(steps) && strings.HasPrefix(string(steps[i+1].Path), label) {
			continue
		}
		diff := Diff{FileChange: event.FileChange{Path: label, Status: statusOf(s)}, BeforeMode: s.Before.Mode, AfterMode: s.After.Mode}
		err := r.Add(diff, max(s.Before.Size, s.After.Size), func() (before, after []byte, err error) {
			if before, err = content(s.Before); err == nil {
				after, err = content(s.After)
			}
			return before, after, err
		})
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

func labelOf(s step) string {
	if s.Before.HasContent() || s.After.HasContent() {
		return string(s.Path)
	}
	return string(s.Path) + "/"
}

func statusOf(s step) string {
	switch {
	case !s.Before.Exists, s.Before.Mode.IsDir() && s.After.HasContent():
		return "added"
	case !s.After.Exists, s.After.Mode.IsDir() && s.Before.HasContent():
		return "deleted"
	}
	return "modified"
}
