package observe

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// change is what a call does to a path. A call that would fail for the path's being
// there or not is none of the sandbox's doing.
type change struct {
	ifPresent, ifMissing bool
	// entry is set when the name is what changes, and so a link is not followed.
	entry bool
	// folders is set when only a folder counts.
	folders bool
}

var (
	alters = change{ifPresent: true}
	// Installers ask whether they may write to a folder, and give up without trying.
	// Of files many programs ask idly, as Java does of each jar.
	probes   = change{ifPresent: true, folders: true}
	writes   = change{ifPresent: true, ifMissing: true}
	adds     = change{ifMissing: true, entry: true}
	removes  = change{ifPresent: true, entry: true}
	replaces = change{ifPresent: true, ifMissing: true, entry: true}
)

// operand has the indexes of the arguments that name a folder and a path in it.
type operand struct {
	dir, path int
	change    change
}

// cwd is the index of the folder in a call that takes none.
const cwd = -1

func changes(operands ...operand) func(*request) {
	return func(r *request) { r.change(operands...) }
}

func (r *request) change(operands ...operand) {
	if !r.building() {
		if slices.ContainsFunc(operands, r.note) {
			r.answer(unix.EROFS)
			return
		}
		r.judge.Changing()
	}
	r.proceed()
}

func renames(from, to operand) func(*request) {
	plain := changes(from, to)
	return func(r *request) {
		if filepath.Base(r.text(r.args[from.path])) != "config.lock" {
			plain(r)
		} else if old, name := r.path(from), r.path(to); r.waits() && r.judge.Amend(old, name) {
			r.answer(0)
		} else {
			plain(r)
		}
	}
}

// path is the absolute name of an operand, or "".
func (r *request) path(o operand) string {
	dir := int32(unix.AT_FDCWD)
	if o.dir != cwd {
		dir = int32(r.args[o.dir])
	}
	return strings.TrimRight(r.absolute(dir, r.text(r.args[o.path])), "/")
}

func opens(dir, path, flags int) func(*request) {
	return func(r *request) {
		o := operand{dir, path, alters}
		switch r.args[flags] & (unix.O_CREAT | unix.O_EXCL) {
		case unix.O_CREAT | unix.O_EXCL:
			o.change = adds
		case unix.O_CREAT:
			o.change = writes
		}
		r.change(o)
	}
}

// building reports whether the call is part of setting the sandbox up.
func (r *request) building() bool {
	if r.root >= 0 || slices.Contains(r.builders, r.pid) {
		return r.root < 0
	}
	if exe, _ := os.Readlink(r.proc("exe")); exe == r.builder {
		r.builders = append(r.builders, r.pid)
		return true
	}
	r.root, _ = r.openRoot()
	return r.root < 0
}

// note tells the judge of an operand that lies on a read-only mount, and reports whether
// the judge refuses it.
func (r *request) note(o operand) bool {
	flags := uint64(0)
	if o.change.entry {
		flags = unix.O_NOFOLLOW
	} else if o.change.folders {
		flags = unix.O_DIRECTORY
	}
	path := r.path(o)
	if path == "" || strings.HasPrefix(path, "/dev/") {
		return false
	}
	name, matters := "", o.change.ifPresent
	fd, err := find(r.root, path, flags)
	if err == unix.ENOENT && o.change.ifMissing {
		path, name = filepath.Split(path)
		fd, err = find(r.root, path, 0)
		matters = true
	}
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	real, err := os.Readlink(ownName(fd))
	if !matters || err != nil {
		return false
	}
	if real = strings.TrimSuffix(real, " (deleted)"); real == "/" && name == "" {
		real = path // A mount that has just been lifted has no place.
	}
	real = filepath.Join(real, name)
	refused := r.judge.Protects(real)
	if refused || onReadOnlyMount(fd) {
		exe, _ := os.Readlink(r.proc("exe"))
		r.judge.ReadOnly(exe, real, o.change.entry || name != "")
	}
	return refused
}
