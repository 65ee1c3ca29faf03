package trust

import (
	"os"
	"path/filepath"

	"reasonix/tools/disk/realpath"
)

// maxLinks bounds a chain of links, as the kernel does.
const maxLinks = 40

// stamps are a file's times in Unix nanoseconds, or zero where unknown. Only
// modified can be set by a program.
type stamps struct{ born, changed, modified int64 }

// placedInWindow reports whether a file was made, changed or moved to its path
// during a window.
func (st *state) placedInWindow(path string) bool {
	real := realpath.Of(path)
	file := stampsOf(real)
	if st.linkedInWindow(path) || during(st.spans(over(real)), file.born) {
		return true
	}
	// A folder's change time also moves with each entry added, but then together
	// with its modification time. A folder that is younger than the file in it has
	// had that file, or a folder around it, moved in.
	for dir := filepath.Dir(real); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		spans, folder := st.spans(over(filepath.Dir(dir))), stampsOf(dir)
		moved := folder.changed != folder.modified && folder.changed >= file.changed && during(spans, folder.changed)
		if moved || folder.born > file.changed && during(spans, folder.born) {
			return true
		}
	}
	return false
}

// linkedInWindow reports whether a file, or any link on the way to it, changed
// during a window.
func (st *state) linkedInWindow(path string) bool {
	return len(st.windowLinks(path)) > 0 || st.changedInWindow(realpath.Of(path))
}

func (st *state) changedInWindow(path string) bool {
	return during(st.spans(over(path)), stampsOf(path).changed)
}

// windowLinks returns the targets of the links on the way to a file that were
// made during a window. A ring of links counts as such.
func (st *state) windowLinks(path string) (targets []string) {
	for pending, hops := []string{path}, 0; len(pending) > 0; pending = pending[1:] {
		for at := pending[0]; at != filepath.Dir(at); at = filepath.Dir(at) {
			target, err := os.Readlink(at)
			if err != nil {
				continue
			}
			dir := realpath.Of(filepath.Dir(at))
			if hops++; hops > maxLinks {
				return append(targets, target)
			}
			if st.changedInWindow(filepath.Join(dir, filepath.Base(at))) {
				targets = append(targets, target)
			}
			if !filepath.IsAbs(target) {
				target = filepath.Join(dir, target)
			}
			rest, _ := filepath.Rel(at, pending[0])
			pending = append(pending, filepath.Join(target, rest))
		}
	}
	return targets
}
