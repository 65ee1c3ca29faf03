package repos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"reasonix/agent/workspace/internal/confined"
	"reasonix/agent/workspace/internal/gitfile"
)

// spell turns the goal into the files that say so.
func (p *Plan) spell() error {
	gone := func(name string) bool { return p.now[Key{File: name}] != "" && p.value(Key{File: name}) == "" }
	if p.Removes = gone("HEAD") && gone("config"); p.Removes {
		return nil
	}
	indexes := map[string]map[string]gitfile.Staged{}
	for key, value := range p.goal {
		switch {
		case key.File == objectsFile, key.Item == tip:
		case key.File == stashLog, key.File == stashRef:
			p.Files[stashLog], p.Files[stashRef] = "", ""
			if log := p.value(Key{File: stashLog}); log != "" {
				stashes := gitfile.ParseLog(log)
				p.Files[stashLog], p.Files[stashRef] = plain+log, plain+stashes[len(stashes)-1].To+"\n"
			} else if last := p.value(Key{File: stashRef}); last != "" {
				p.Files[stashRef] = plain + last + "\n"
			}
		case isStaged(key):
			if indexes[key.File] == nil {
				indexes[key.File] = map[string]gitfile.Staged{}
			}
			indexes[key.File][key.Item] = value
		case isRef(key.File) && value != "":
			p.Files[key.File] = plain + value + "\n"
		default:
			p.Files[key.File] = value
		}
	}
	for file, staged := range indexes {
		index := p.index(file)
		if p.Files[file] = plain + string(index.With(staged, index.stamp.Modified).Encode(p.hash())); gone(strings.TrimSuffix(file, "index") + "HEAD") {
			p.Files[file] = ""
		}
	}
	p.spellLogs()
	packed := p.snap.Files.text("packed-refs")
	if fewer := gitfile.WithoutRefs(packed, func(name string) bool { value, ok := p.Files[name]; return ok && value == "" }); fewer != packed {
		p.Files["packed-refs"] = plain + fewer
	}
	return p.unlocked()
}

// spellStashes writes the log that is the list of stashes, oldest first.
func spellStashes(stashes []gitfile.Move) (log string) {
	for i := range stashes {
		if stashes[i].From = strings.Repeat("0", len(stashes[i].To)); i > 0 {
			stashes[i].From = stashes[i-1].To
		}
		log += stashes[i].String()
	}
	return log
}

// restash takes the stashes from one list to another, and spares what was done to them since.
func restash(now, from, to string) string {
	stashes := slices.DeleteFunc(gitfile.ParseLog(to), func(m gitfile.Move) bool { return strings.Contains(from, m.To) && !strings.Contains(now, m.To) })
	return spellStashes(append(stashes, slices.DeleteFunc(gitfile.ParseLog(now), func(m gitfile.Move) bool { return strings.Contains(from+to, m.To) })...))
}

// spellLogs has `git reflog` show each move, so that git's own way back stays open.
func (p *Plan) spellLogs() {
	for key, to := range p.goal {
		log := "logs/" + key.File
		if admin, _ := split(key.File); key.Item == tip {
			log = admin + "logs/HEAD"
		} else if !isRef(key.File) || key.File == stashRef {
			continue
		}
		lines := cmp.Or(p.Files[log], p.snap.Files[log].Value)
		if from := p.now[key]; to == "" && isRef(key.File) {
			p.Files[log] = ""
		} else if lines != "" && gitfile.ID(from) != "" && gitfile.ID(to) != "" {
			who := fmt.Sprintf("Reasonix <reasonix@localhost> %d +0000", time.Now().Unix())
			p.Files[log] = lines + gitfile.Move{From: from, To: to, Who: who, Why: "reasonix: restore"}.String()
		}
	}
}

// Content returns the mode and the bytes of a value in a Plan's Files.
func Content(value string) (fs.FileMode, string) {
	return map[string]fs.FileMode{plain: 0o644, program: 0o755, link: fs.ModeSymlink}[value[:1]], value[1:]
}

// Revive gives a repository back the objects that it has lost since a time.
func (s *Set) Revive(repo string, h gitfile.Hash, since time.Time) error {
	if h == 0 {
		h = gitfile.HashOf(read(repo + "/config"))
	}
	return s.vaults.of(s.workspace, repo).Revive(h, since, func() (*os.Root, error) { return openIn(s.workspace, repo, "objects", true) })
}

// Skeleton is the folders without which git knows no repository.
var Skeleton = []string{"objects/info", "objects/pack", "refs/heads", "refs/tags"}

// Apply carries a plan out, unless it Removes.
func (p *Plan) Apply() error {
	if len(p.goal) == 0 {
		return nil
	}
	root, err := openIn(p.session.workspace, p.Repo, ".", true)
	if err != nil {
		return err
	}
	defer root.Close()
	if p.value(Key{File: "HEAD"}) != "" {
		if err := p.session.Revive(p.Repo, p.hash(), p.since); err != nil {
			return err
		}
		for _, folder := range Skeleton {
			if dir, err := confined.Folder(root, folder, true); err == nil {
				dir.Close()
			}
		}
	}
	// A file may take the name of a folder that is emptied.
	names := slices.SortedFunc(maps.Keys(p.Files), func(a, b string) int { return min(len(p.Files[a]), 1) - min(len(p.Files[b]), 1) })
	for _, name := range names {
		if err := write(root, name, p.Files[name]); err != nil {
			return fmt.Errorf("%s: %w", path.Join(p.Repo, name), err)
		}
	}
	return nil
}

func write(root *os.Root, name, value string) error {
	dir, err := confined.Folder(root, path.Dir(name), value != "")
	if value == "" && errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer dir.Close()
	if value != "" {
		if info, err := dir.Lstat(path.Base(name)); err == nil && info.IsDir() {
			dir.Remove(path.Base(name))
		}
		mode, content := Content(value)
		return confined.Place(dir, path.Base(name), mode, strings.NewReader(content))
	}
	if err := dir.Remove(path.Base(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// An empty rebase-merge is a rebase to git.
	for name = path.Dir(name); name != "." && name != "refs" && !slices.Contains(Skeleton, name) && root.Remove(name) == nil; {
		name = path.Dir(name)
	}
	return nil
}
