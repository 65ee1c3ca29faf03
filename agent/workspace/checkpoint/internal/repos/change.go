package repos

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Change is one thing in a repository that is no longer as it was. What is absent is "".
type Change struct {
	// Repo is the real path of the repository's own folder.
	Repo string
	Key
	Before, After string
	// At is when it changed, in Unix nanoseconds, or 0 if that is not known. It is not stored.
	At int64
}

// MarshalJSON stores the strings as bytes, since any of them may be other than UTF-8.
func (c Change) MarshalJSON() ([]byte, error) {
	return json.Marshal([...][]byte{[]byte(c.Repo), []byte(c.File), []byte(c.Item), []byte(c.Before), []byte(c.After)})
}

// UnmarshalJSON reverses MarshalJSON.
func (c *Change) UnmarshalJSON(data []byte) error {
	var fields [5][]byte
	err := json.Unmarshal(data, &fields)
	*c = Change{Repo: string(fields[0]), Key: Key{string(fields[1]), string(fields[2])}, Before: string(fields[3]), After: string(fields[4])}
	return err
}

func byKey(a, b Key) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Item, b.Item)) }

// compare adds to the changes of the indexes all others that can be this workspace's doing.
func compare(old, next *snapshot, changes []Change, known bool) []Change {
	before, after := old.Files.facts(), next.Files.facts()
	keys := maps.Clone(before)
	maps.Copy(keys, after)
	elsewhere := append(old.Files.elsewhere(next.Own), next.Files.elsewhere(next.Own)...)
	for _, key := range slices.SortedFunc(maps.Keys(keys), byKey) {
		c := Change{Key: key, Before: before[key], After: after[key], At: next.Files[key.File].Stamp.Changed}
		admin, _ := split(key.File)
		_, isOwn := next.Own[admin]
		switch role := key.role(); {
		case c.Before == c.After, key.Item == tip:
		case role == diary && strings.HasPrefix(c.After, c.Before):
		// Others work in the other checkouts, so only the loss of one is this workspace's doing.
		case !isOwn && (admin != "" || role == position || role == minor && !isRef(key.File)) && !isTable(key.File) && after[Key{File: admin + "HEAD"}] != "":
		// What the remote was seen to have stays known, once the repository has been made.
		case c.After != "" && (slices.Contains(elsewhere, key.File) || strings.HasPrefix(key.File, "refs/remotes/") && before[Key{File: "HEAD"}] != ""):
		default:
			changes = append(changes, c)
		}
	}
	if known && next.Loss > old.Loss {
		changes = append(changes, Change{Key: Key{objectsFile, next.Loss}, Before: "lost"})
	}
	// Where each checkout stood tells later whether someone has committed since.
	var at int64
	for _, c := range changes {
		at = max(at, c.At)
	}
	for admin := range next.Own {
		if key := (Key{admin + "HEAD", tip}); len(changes) > 0 {
			changes = append(changes, Change{Key: key, Before: before[key], After: after[key]})
		}
	}
	// One git command writes several files, and all of them are its doing or none.
	for i := range changes {
		changes[i].Repo, changes[i].At = next.Repo, at
	}
	return changes
}

func isTable(name string) bool { return strings.HasPrefix(name, "reftable/") }

// Fold joins the changes of each thing that follow on one another, and drops what comes to nothing.
func Fold(changes []Change) (folded []Change) {
	type thing struct {
		repo string
		Key
	}
	latest := map[thing]int{}
	for _, c := range changes {
		if i, ok := latest[thing{c.Repo, c.Key}]; ok && (folded[i].After == c.Before || folded[i].After == c.After) {
			folded[i].After = c.After
		} else {
			latest[thing{c.Repo, c.Key}], folded = len(folded), append(folded, c)
		}
	}
	matters := map[string]bool{}
	for _, c := range folded {
		matters[c.Repo] = matters[c.Repo] || c.name() != ""
	}
	return slices.DeleteFunc(folded, func(c Change) bool { return !matters[c.Repo] || c.Before == c.After && c.Item != tip })
}

// name is what a person knows the thing as, or "" if its change is not worth a word.
func (c Change) name() string {
	_, rest := split(c.File)
	top, _, _ := strings.Cut(rest, "/")
	switch role := c.role(); {
	case c.Before == c.After, c.Item == tip, role == diary, role == minor:
		return ""
	case c.File == stashLog:
		return "stash"
	case isRef(c.File):
		return shortName(c.File)
	case strings.HasPrefix(top, "MERGE_"):
		return "merge"
	case strings.HasPrefix(top, "rebase-"), top == "REBASE_HEAD":
		return "rebase"
	}
	return top
}

func shortName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(ref, "refs/"), "heads/"), "tags/")
}

// Names says in a word each what some changes are to, such as "main", "index" or "stash".
// Of a repository that came or went it gives only the folder.
func Names(changes []Change, workspace string) (names []string) {
	whole := map[string]bool{}
	for _, c := range changes {
		whole[c.Repo] = whole[c.Repo] || c.Key == Key{File: "HEAD"} && (c.Before == "") != (c.After == "")
	}
	seen := map[string]bool{"": true}
	for _, c := range changes {
		name := c.name()
		rel, _ := filepath.Rel(workspace, c.Repo)
		if rel = filepath.ToSlash(rel); whole[c.Repo] {
			name = rel
		} else if name != "" && filepath.IsLocal(rel) && rel != ".git" {
			name = strings.TrimPrefix(strings.TrimSuffix(rel, "/.git"), ".git/modules/") + ": " + name
		}
		if !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// Reversed returns the changes that take some back.
func Reversed(changes []Change) []Change {
	back := make([]Change, 0, len(changes))
	for _, c := range slices.Backward(changes) {
		c.Before, c.After = c.After, c.Before
		back = append(back, c)
	}
	return back
}
