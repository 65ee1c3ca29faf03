package repos

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"reasonix/agent/workspace/internal/confined"
	"reasonix/agent/workspace/internal/gitfile"
)

// state is the files of a repository's own folder, less its objects and our indexes.
type state map[string]file

type file struct {
	Stamp confined.Stamp
	Racy  bool
	// Value is a letter for the kind of file, then its content.
	Value string
}

// The kinds of file.
const (
	plain   = "f"
	program = "x"
	link    = "l"
)

const (
	stashRef = "refs/stash"
	stashLog = "logs/refs/stash"
	// maxFile leaves out what other tools put here. Only the list of refs may be larger.
	maxFile   = 8 << 20
	maxPacked = 256 << 20
)

var followed = []string{"refs", "logs", "hooks", "info", "worktrees", "reftable", "rebase-merge", "rebase-apply", "sequencer"}

// passing are files that say nothing of the state.
var passing = []string{"FETCH_HEAD", "COMMIT_EDITMSG", "TAG_EDITMSG", "gc.log", "gc.pid", "info/refs", "refs/prefetch", "refs/worktree/reasonix-hidden"}

// split divides a file's name into the folder of its checkout and the rest.
func split(name string) (admin, rest string) {
	if parts := strings.SplitN(name, "/", 3); parts[0] == "worktrees" && len(parts) == 3 {
		return "worktrees/" + parts[1] + "/", parts[2]
	}
	return "", name
}

// readState reads the files that do not look as in old, and reports whether any did not.
func readState(root *os.Root, old state, own map[string]string) (now state, changed bool) {
	now = state{}
	began := time.Now()
	take := func(dir *os.Root, name string, stat fs.FileInfo) {
		info := confined.Describe(stat)
		if was, ok := old[name]; ok && was.Stamp == info.Stamp && !was.Racy {
			now[name] = was
			return
		}
		kind, limit := plain, int64(maxFile)
		if name == "packed-refs" {
			limit = maxPacked
		}
		text, err := dir.Readlink(stat.Name())
		if info.Mode&fs.ModeSymlink != 0 {
			kind = link
		} else if text, err = confined.Read(dir, stat.Name(), limit); info.Mode&0o100 != 0 {
			kind = program
		}
		// The sandbox stands empty files, dated 1970, where it protects one that is missing.
		if err == nil && (text != "" || stat.ModTime().Unix() != 1) {
			now[name] = file{info.Stamp, info.Stamp.Racy(began), kind + text}
			changed = changed || now[name] != old[name]
		}
	}
	var visit func(dir *os.Root, prefix string)
	visit = func(dir *os.Root, prefix string) {
		for _, info := range confined.List(dir) {
			name := prefix + info.Name()
			admin, rest := split(name)
			_, isOwn := own[admin]
			switch {
			case slices.Contains(passing, rest), strings.HasSuffix(rest, ".lock"), info.Name() == confined.Draft:
			case name == "commondir": // The sandbox takes this away from a command, and undo must not bring it back.
			case isOwn && (rest == "index" || strings.HasPrefix(rest, "sharedindex.")):
			case !info.IsDir():
				take(dir, name, info)
			case strings.Contains(rest, "/") || slices.Contains(followed, rest):
				if inner, err := confined.Enter(dir, info.Name()); err == nil {
					visit(inner, name+"/")
					inner.Close()
				}
			}
		}
	}
	if root != nil {
		visit(root, "")
		if dir, err := confined.Folder(root, path.Dir(alternates), false); err == nil {
			if info, err := dir.Lstat(path.Base(alternates)); err == nil {
				take(dir, alternates, info)
			}
			dir.Close()
		}
	}
	return now, changed || len(now) != len(old)
}

const alternates = "objects/info/alternates"

func (s state) text(name string) string { return s[name].Value[min(1, len(s[name].Value)):] }

func (s state) hash() gitfile.Hash { return gitfile.HashOf(s.text("config")) }

// Key names one thing in a repository: a file, a ref, or a path that an index has as
// an item. These are the same whether or not git has packed or refreshed the files.
type Key struct{ File, Item string }

const (
	// tip is the item of a HEAD that says which commit it leads to.
	tip = "/"
	// objectsFile has an item for each loss of objects.
	objectsFile = "objects"
)

func isRef(name string) bool { return strings.HasPrefix(name, "refs/") }

// facts returns all that a state says. What is absent is "".
func (s state) facts() map[Key]string {
	facts := map[Key]string{}
	for name, id := range gitfile.PackedRefs(s.text("packed-refs")) {
		if isRef(name) && fs.ValidPath(name) {
			facts[Key{File: name}] = id
		}
	}
	for name, f := range s {
		if facts[Key{File: name}] = f.Value; isRef(name) {
			facts[Key{File: name}] = strings.TrimSpace(s.text(name))
		}
	}
	// The ref says no more than the log, unless that has been expired.
	if facts[Key{File: stashLog}] = spellStashes(gitfile.ParseLog(s.text(stashLog))); facts[Key{File: stashLog}] != "" {
		delete(facts, Key{File: stashRef})
	}
	delete(facts, Key{File: "packed-refs"})
	for name := range s {
		if _, rest := split(name); rest == "HEAD" {
			facts[Key{name, tip}] = tipOf(facts, name)
		}
	}
	return facts
}

// branchOf returns the ref that the value of a HEAD names, if it does.
func branchOf(head string) string {
	_, branch, _ := strings.Cut(head, "ref:")
	return strings.TrimSpace(branch)
}

func tipOf(facts map[Key]string, head string) string {
	value := facts[Key{File: head}]
	if branch := branchOf(value); branch != "" {
		return facts[Key{File: branch}]
	}
	return strings.TrimSpace(value[min(1, len(value)):])
}

// elsewhere returns the branches that other people's checkouts are on.
func (s state) elsewhere(own map[string]string) (branches []string) {
	for name, f := range s {
		admin, rest := split(name)
		if _, isOwn := own[admin]; rest == "HEAD" && !isOwn {
			branches = append(branches, branchOf(f.Value))
		}
	}
	return branches
}

// role is how undo treats a Key.
type role int

const (
	// single goes back by itself: a branch, a tag, a stash, a setting.
	single role = iota
	// position is where a checkout stands. All of it goes back with its branch, or none.
	position
	// diary is a log, which only ever gets lost lines back.
	diary
	// minor goes back in silence, and alone is no change.
	minor
)

func (k Key) role() role {
	_, rest := split(k.File)
	top, _, _ := strings.Cut(rest, "/")
	switch {
	case k.File == stashLog:
		return single
	case top == "logs":
		return diary
	case rest == "ORIG_HEAD", rest == "AUTO_MERGE", strings.HasPrefix(rest, "refs/remotes/"), rest == "index" && k.Item == "":
		return minor
	case rest == "index", top == strings.ToUpper(top), slices.Contains([]string{"rebase-merge", "rebase-apply", "sequencer", "reftable"}, top):
		return position
	}
	return single
}
