package sandbox

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// loan is a part of a user's package cache that the product's own cache borrows.
type loan struct {
	// programs are the words in a command that call for the loan. Settings have none:
	// a build that make starts must find the user's mirror too.
	programs []string
	// env names the user's folder, which is otherwise home under their home.
	env, home string
	// into is the folder in Cache.
	into string
	// linked parts hold files that are only ever read or replaced, and copied
	// parts files that are changed in place.
	linked, copied []string
}

var loans = []loan{
	{[]string{"npm", "npx"}, "npm_config_cache", ".npm", "npm", []string{"_cacache/content-v2"}, []string{"_cacache/index-v5"}},
	{[]string{"pip", "pip3"}, "PIP_CACHE_DIR", ".cache/pip", "pip", []string{"http", "http-v2", "wheels"}, nil},
	{[]string{"cargo"}, "CARGO_HOME", ".cargo", "cargo", []string{"registry/cache"}, []string{"registry/index", "git/db"}},
	{nil, "CARGO_HOME", ".cargo", "cargo", []string{"config", "config.toml", "credentials", "credentials.toml"}, nil},
	{nil, "GRADLE_USER_HOME", ".gradle", "gradle", []string{"gradle.properties", "init.gradle", "init.gradle.kts", "init.d"}, nil},
}

// borrowed holds each folder of a cache that this process has filled.
var borrowed sync.Map

// borrow makes the user's downloads usable offline, the first time that a command
// names their package manager. It is an aid only, so it reports no failure.
func (l *layout) borrow(ctx context.Context, argv []string) {
	home, err := os.UserHomeDir()
	if err != nil || l.cache == "" || l.of.ReadOnly() {
		return
	}
	command := strings.Join(argv, " ")
	for _, loan := range loans {
		into := filepath.Join(l.cache, loan.into)
		key := filepath.Join(into, loan.linked[0])
		if _, done := borrowed.Load(key); done || loan.programs != nil && !mentions(command, loan.programs) {
			continue
		}
		root, err := openFolder(into)
		if err != nil {
			continue
		}
		from := realPath(cmp.Or(os.Getenv(loan.env), filepath.Join(home, loan.home)))
		for _, part := range loan.linked {
			l.mirror(ctx, root, from, part, root.Symlink)
		}
		for _, part := range loan.copied {
			l.mirror(ctx, root, from, part, func(path, name string) error { return copyInto(root, path, name) })
		}
		root.Close()
		if ctx.Err() == nil {
			borrowed.Store(key, true)
		}
	}
}

func mentions(command string, programs []string) bool {
	for word := range strings.FieldsFuncSeq(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()/'\"`", r) }) {
		if slices.Contains(programs, word) {
			return true
		}
	}
	return false
}

// mirror places each file of from/part that root does not have yet.
func (l *layout) mirror(ctx context.Context, root *os.Root, from, part string, place func(path, name string) error) {
	filepath.WalkDir(filepath.Join(from, part), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || l.ruleFor(path).access == hidden && l.covers[path] == "" {
			return ctx.Err()
		}
		name := path[len(from)+1:]
		if err := place(path, name); os.IsNotExist(err) && root.MkdirAll(filepath.Dir(name), 0o777) == nil {
			place(path, name)
		}
		return ctx.Err()
	})
}

func copyInto(root *os.Root, path, name string) error {
	copy, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer copy.Close()
	original, err := openExact(path)
	if err == nil {
		defer original.Close()
		_, err = io.Copy(copy, original)
	}
	if err != nil {
		root.Remove(name)
	}
	return err
}
