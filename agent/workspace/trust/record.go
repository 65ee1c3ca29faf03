package trust

import (
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"reasonix/tools/disk/realpath"
)

// maxHashed is the size above which a file is known by its times alone.
const maxHashed = 1 << 20

// unknownHash is the clean content of a file that was an agent's when first met.
const unknownHash = "?"

// record is what is known of one file.
type record struct {
	// Hash is its content when last seen, or empty if there was no file.
	Hash string `json:"hash,omitempty"`
	// Real is where it leads, if it is or lies behind a link.
	Real string `json:"real,omitempty"`
	// Taint is new with each change that an agent could have made, and empty while
	// there is none. Clean is then the content from before those changes.
	Taint string `json:"taint,omitempty"`
	Clean string `json:"clean,omitempty"`
	// Reviews holds the latest fingerprint of each item that the taint held up.
	Reviews map[string]string `json:"reviews,omitempty"`
}

// content is a file as it is now.
type content struct {
	hash string
	// data is nil for a file that is absent or too large.
	data []byte
}

func readContent(path string) content {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return content{}
	} else if info.Mode().IsRegular() && info.Size() <= maxHashed {
		// Without blocking, in case the file has just been swapped for a pipe.
		if f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			defer f.Close()
			if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
				data, _ := io.ReadAll(io.LimitReader(f, 2*maxHashed))
				return content{digest(string(data)), data}
			}
		}
	}
	return content{hash: digest(path, fmt.Sprint(stampsOf(realpath.Of(path))))}
}

func (st *state) observeUnder(roots []string) {
	for path, r := range st.Files {
		if slices.ContainsFunc(roots, over(path)) || r.Real != "" && slices.ContainsFunc(roots, over(r.Real)) {
			st.observe(path)
		}
	}
}

// observe brings the record of a file up to date.
func (st *state) observe(path string) *record {
	now, r := readContent(path), st.Files[path]
	real := realpath.Of(path)
	switch {
	case r == nil:
		r = st.meet(path, now)
	case now.hash == r.Hash:
	case r.Taint != "" && now.hash == r.Clean:
		*r = record{} // the change was taken back
	case st.isWritable(path), st.isWritable(real), real != path && st.linkedInWindow(path):
		st.taint(r, now, rand.Text())
	case st.authored(path, now):
		st.taint(r, now, now.hash) // so that switching branches does not ask each time
	case now.hash == "" || st.settled(r):
		*r = record{}
	}
	if r.Hash, r.Real = now.hash, ""; real != path {
		r.Real = real
	}
	st.Files[path] = r
	return r
}

// meet judges a file that has no record.
func (st *state) meet(path string, now content) *record {
	r := &record{Hash: unknownHash}
	if now.hash == "" {
		return r
	}
	if twin := findRepository(filepath.Dir(path)).inMainCheckout(path); twin != path && readContent(twin).hash == now.hash {
		st.Files[path] = &record{Hash: now.hash, Taint: rand.Text()} // ends a ring of made-up worktrees
		original := st.observe(twin)
		return &record{Taint: original.Taint, Clean: original.Clean, Reviews: maps.Clone(original.Reviews)}
	}
	if st.placedInWindow(path) || st.authored(path, now) {
		st.taint(r, now, now.hash)
	}
	return r
}

func (st *state) taint(r *record, now content, taint string) {
	if r.Taint == "" {
		r.Clean = r.Hash
	}
	r.Taint, r.Reviews = taint, nil
	if len(now.data) > 0 && !slices.Contains(st.Authored, now.hash) {
		st.Authored = keepLast(append(st.Authored, now.hash), maxAuthored)
	}
}

// settled reports whether a person has accepted all that a file's taint held up.
// Until then, the person's own edits do not make the rest of the file theirs.
func (st *state) settled(r *record) bool {
	for _, fingerprint := range r.Reviews {
		if !slices.Contains(st.Accepted, fingerprint) {
			return false
		}
	}
	return len(r.Reviews) > 0
}

// authored reports whether content that came outside any window is an agent's
// all the same: a copy of what it wrote, or a checkout of what it committed.
func (st *state) authored(path string, now content) bool {
	if len(now.data) == 0 {
		return false
	}
	if slices.Contains(st.Authored, now.hash) {
		return true
	}
	// An agent in one worktree writes objects for all, so any root counts.
	stored, ok := findRepository(filepath.Dir(path)).storedAt(now.data)
	return ok && stored <= stampsOf(path).changed && during(st.spans(func(string) bool { return true }), stored)
}
