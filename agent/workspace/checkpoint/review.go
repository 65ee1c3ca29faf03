package checkpoint

import (
	"bytes"
	"fmt"
	"io/fs"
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
	changes := &event.Changes{Files: []event.FileChange{}, More: r.More}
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
	steps := chain(h.steps)
	if len(paths) > 0 {
		steps = slices.DeleteFunc(steps, func(s step) bool { return !slices.Contains(paths, s.label()) })
	}
	return h.review(steps)
}

// review lists sorted steps. A folder shows only if nothing in it does.
func (h *history) review(steps []step) (*Review, error) {
	r := &Review{Uncovered: distinct(h.notes)}
	for i, s := range steps {
		label := s.label()
		if strings.HasSuffix(label, "/") && i+1 < len(steps) && strings.HasPrefix(string(steps[i+1].Path), label) {
			continue
		}
		diff := Diff{FileChange: event.FileChange{Path: label, Status: s.status()}, BeforeMode: s.Before.Mode, AfterMode: s.After.Mode}
		err := r.Add(diff, max(s.Before.Size, s.After.Size), func() (before, after []byte, err error) {
			if before, err = h.content(s.Before); err == nil {
				after, err = h.content(s.After)
			}
			return before, after, err
		})
		if err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (s step) label() string {
	if s.Before.HasContent() || s.After.HasContent() {
		return string(s.Path)
	}
	return string(s.Path) + "/"
}

func (s step) status() string {
	switch {
	case !s.Before.Exists, s.Before.Mode.IsDir() && s.After.HasContent():
		return "added"
	case !s.After.Exists, s.After.Mode.IsDir() && s.Before.HasContent():
		return "deleted"
	}
	return "modified"
}
