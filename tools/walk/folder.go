package walk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// folder is a listed directory with the rules that hold in it.
type folder struct {
	prefix  string // its path, ending in a separator
	rel     string // its path from the root, ending in a slash unless empty
	listing []fs.DirEntry
	rules   *ruleSet
}

// batch is some of a folder's entries.
type batch struct {
	*folder
	entries []fs.DirEntry
}

func openRoot(root string, opts *Options) (batch, error) {
	root = filepath.Clean(root)
	if opts.All {
		return open(root, "", nil, opts)
	}
	rules, _ := inherited(root, opts.Top, true)
	return open(root, "", rules, opts)
}

func open(path, rel string, rules *ruleSet, opts *Options) (batch, error) {
	listing, err := os.ReadDir(path)
	if err != nil {
		return batch{}, err
	}
	f := &folder{prefix: withSeparator(path), rel: rel, listing: listing, rules: rules}
	if !opts.All && f.has(".git") {
		f.rules = repositoryRules(path)
	}
	if !opts.All && f.has(".gitignore") {
		f.rules = f.rules.with(path, f.prefix+".gitignore")
	}
	return batch{f, listing}, nil
}

func withSeparator(path string) string {
	return strings.TrimSuffix(path, string(filepath.Separator)) + string(filepath.Separator)
}

func (f *folder) has(name string) bool {
	_, found := slices.BinarySearchFunc(f.listing, name, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return found
}

// run visits the batch and hands the content of each subfolder to descend.
func (b batch) run(ctx context.Context, opts *Options, visit Visit, descend func(batch) error) error {
	for _, d := range b.entries {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		e := Entry{d, b.prefix + d.Name(), b.rel + d.Name()}
		if opts.Skip != nil && opts.Skip(e) {
			continue
		}
		if reason := b.excludes(e, opts); reason != "" {
			opts.report(e, reason)
			continue
		}
		switch err := visit(e); {
		case errors.Is(err, fs.SkipDir):
			continue
		case err != nil:
			return err
		case !e.IsDir():
			continue
		}
		if inner, err := open(e.Path, e.Rel+"/", b.rules, opts); err != nil {
			opts.report(e, Unreadable)
		} else if err := descend(inner); err != nil {
			return err
		}
	}
	return nil
}

func (o *Options) report(e Entry, reason Reason) {
	if o.Skipped != nil {
		o.Skipped(e, reason)
	}
}

func (f *folder) excludes(e Entry, opts *Options) Reason {
	switch name := e.Name(); {
	case name == ".git", e.IsDir() && (name == ".hg" || name == ".svn" || name == ".jj"):
		return Repository
	case opts.All:
		return ""
	case e.IsDir() && holdsDependencies(e.Path, f.has):
		return Dependency
	case f.rules.ignores(e.Path, name, e.IsDir()):
		return Ignored
	}
	return ""
}
