// Package veil lets git work in a sandbox that hides tracked files, without showing or
// losing them. Their entries in the index are marked skip-worktree while a command runs, so
// that git takes them for unchanged. Each version of them in the history has a replace ref
// to a line of text, which only commands are told to heed.
//
// It stops git from showing such a file. It does not stop a program that sets out to read
// the objects.
package veil

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"reasonix/agent/workspace/git"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/disk/document"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/sandbox"
)

// Veil remembers the repositories of a workspace. It is safe for concurrent use.
type Veil struct {
	// Dir is a folder for its own files, out of tools' reach.
	Dir string

	mu    sync.Mutex
	repos map[string]*memory
}

// memory is what earlier commands found out about one repository.
type memory struct {
	sync.Mutex
	// specs are the pathspecs for which the rest holds.
	specs []string
	// untracked is the state of the index when it last had nothing hidden, and covered that
	// of the repository when its history last had all its replacements.
	untracked, covered string
	// blobs are the hidden ones in the history behind tips.
	tips  []string
	blobs map[string]bool
	// replaced says that there are replace refs.
	replaced bool
}

// repository is a working tree with hidden paths in it.
type repository struct {
	*memory
	tree     *git.Tree
	top, dir string
	// own is the start of the names of its files in Veil.Dir.
	own   string
	hides func(realPath string) bool
}

// Arranger returns the Secrets.Arrange of a boundary, whose own git commands run in reader.
func (v *Veil) Arranger(reader *sandbox.Boundary, readOnly bool) func(context.Context, sandbox.Outlook) (sandbox.Arrangement, error) {
	return func(ctx context.Context, outlook sandbox.Outlook) (sandbox.Arrangement, error) {
		made := sandbox.Arrangement{Covers: map[string]string{}}
		var releases []func()
		made.Done = func() {
			for _, release := range releases {
				release()
			}
		}
		var remarkings []string
		veiled, specs := false, pathspecs(reader, outlook.Hidden)
		for _, top := range slices.Sorted(maps.Keys(specs)) {
			r, err := v.open(reader, top, specs[top], outlook.Hides)
			if err != nil {
				continue
			}
			// The marks blind the user's own git too, so they are not kept up for hours, or to no end.
			release, err := r.arrange(ctx, &made, outlook.Hidden, outlook.NamesGit, outlook.NamesGit || !readOnly && !outlook.Lasting)
			veiled = veiled || r.replaced || release != nil
			if r.Unlock(); release != nil {
				releases, remarkings, made.Readable = append(releases, release), append(remarkings, r.remarking()), append(made.Readable, r.marked())
			}
			if err != nil && outlook.NamesGit {
				return made, phrase.Errorf("the command was not run, because git could not be kept from the hidden files of %s: %w", top, err)
			}
		}
		var err error
		if veiled {
			err = v.wrap(&made, remarkings)
		}
		return made, err
	}
}

// pathspecs says, for the top of each repository of the workspace, where hidden files may
// be. A spec may match more than is hidden.
func pathspecs(b *sandbox.Boundary, hidden []string) map[string][]string {
	specs := map[string][]string{}
	outer, _ := git.Roots(b.Workspace)
	add := func(path, tail string) {
		if !realpath.Within(path, outer) || path == outer && tail == "" {
			return
		}
		start := path
		if tail == "" {
			start = filepath.Dir(path)
		}
		top, _ := git.Roots(start)
		rel, _ := filepath.Rel(top, path)
		if _, err := os.Lstat(filepath.Join(top, ".git")); err != nil || slices.Contains(strings.Split(filepath.ToSlash(rel), "/"), ".git") {
			return
		}
		if rel = filepath.ToSlash(rel); tail == "" {
			specs[top] = append(specs[top], ":(literal)"+rel)
		} else {
			specs[top] = append(specs[top], strings.TrimPrefix(escaped(rel)+"/", "./")+"*"+tail)
		}
	}
	for _, path := range hidden {
		add(path, "")
	}
	for _, p := range b.Secrets.Patterns {
		// Git knows no braces, and its * takes in slashes. The plain end narrows it enough.
		end := p.Glob[strings.LastIndexAny(p.Glob, `*?]}/\`)+1:]
		base := realpath.Of(p.Base)
		if realpath.Within(outer, base) {
			base = outer
		}
		add(base, end+"*")
	}
	return specs
}

func escaped(name string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace(name)
}

// open returns a repository with its memory locked.
func (v *Veil) open(reader *sandbox.Boundary, top string, specs []string, hides func(string) bool) (*repository, error) {
	tree, err := git.OpenTree(reader, top)
	if err != nil {
		return nil, err
	}
	v.mu.Lock()
	if v.repos == nil {
		v.repos = map[string]*memory{}
	}
	if v.repos[top] == nil {
		v.repos[top] = &memory{}
	}
	m := v.repos[top]
	v.mu.Unlock()
	m.Lock()
	if !slices.Equal(m.specs, specs) {
		m.specs, m.untracked, m.covered, m.tips, m.blobs = specs, "", "", nil, map[string]bool{}
	}
	return &repository{m, tree, top, tree.Dir, v.file(top), hides}, nil
}

// file is the start of a name in Dir for whatever belongs to key.
func (v *Veil) file(key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(v.Dir, hex.EncodeToString(sum[:8]))
}

// keep gives a file some content, unless it has that.
func keep(file, text string, mode fs.FileMode) error {
	if old, _ := os.ReadFile(file); string(old) == text {
		return nil
	}
	return disk.Replace(file, []byte(text), mode)
}

func (r *repository) arrange(ctx context.Context, made *sandbox.Arrangement, hidden []string, namesGit, mark bool) (release func(), err error) {
	if err := r.exclude(made, hidden); err != nil {
		return nil, err
	}
	var tracked []entry
	if index := stamp(filepath.Join(r.dir, "index")); mark && index != r.untracked {
		if tracked, err = r.tracked(ctx); err != nil {
			return nil, err
		} else if len(tracked) == 0 {
			r.untracked = index
		}
	}
	if namesGit || len(tracked) > 0 {
		err = r.replace(ctx, tracked)
	}
	release, markErr := r.mark(ctx, tracked)
	if err == nil {
		err = markErr
	}
	return release, err
}

// exclude keeps git from adding a hidden file that it does not track, on which it would fail.
func (r *repository) exclude(made *sandbox.Arrangement, hidden []string) error {
	var lines strings.Builder
	for _, path := range hidden {
		if rel, err := filepath.Rel(r.top, path); err == nil && filepath.IsLocal(rel) {
			if info, err := os.Lstat(path); err == nil && !info.IsDir() {
				lines.WriteString("/" + escaped(filepath.ToSlash(rel)) + "\n")
			}
		}
	}
	if lines.Len() == 0 {
		return nil
	}
	real := filepath.Join(r.tree.Common, "info", "exclude")
	text, _ := document.Opener(r.tree.Open).Read(real)
	if err := keep(r.own+".exclude", text+"\n"+lines.String(), 0o600); err != nil {
		return err
	}
	made.Covers[real] = r.own + ".exclude"
	return nil
}

// stamp changes whenever one of the files does, or anything under a folder among them.
func stamp(paths ...string) string {
	sum := sha256.New()
	for _, path := range paths {
		filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
			if err == nil {
				if info, err := entry.Info(); err == nil {
					fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano())
				}
			}
			return nil
		})
	}
	return string(sum.Sum(nil))
}

func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
