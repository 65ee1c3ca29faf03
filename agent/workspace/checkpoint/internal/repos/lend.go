package repos

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"reasonix/agent/workspace/internal/confined"
	"reasonix/agent/workspace/internal/gitfile"
	"reasonix/tools/walk"
)

// lender knows, for one folder, when a blob is the very bytes of a file. The zero value lends nothing.
type lender struct {
	index   staged
	objects *gitfile.Objects
	// prefix is the folder's path in the index, and under the entries below it.
	prefix string
	under  gitfile.Index
	// filtered picks the paths whose content git passes through something.
	filtered []func(path string) bool
	// lineEnds says that git may have dropped carriage returns, which changes the size.
	lineEnds bool
}

// Lend makes the session a mirror.Lender.
func (s *Session) Lend(dir string, listed func(name string) bool) func(name string, file confined.Info) string {
	l := s.lender(filepath.Join(s.workspace, dir), listed)
	return func(name string, file confined.Info) string {
		e, tracked := l.under.Find(l.prefix, name)
		if !tracked || !e.Vouches(file, l.index.stamp.Modified) || slices.ContainsFunc(l.filtered, func(picks func(string) bool) bool { return picks(e.Path) }) ||
			l.lineEnds && l.objects.Size(e.ID()) != file.Size {
			return ""
		}
		return e.ID()
	}
}

// lender asks listed, unless that is nil, before it looks for a file in the folder.
func (s *Session) lender(dir string, listed func(name string) bool) lender {
	has := func(name string) bool {
		if listed != nil {
			return listed(name)
		}
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	load, _ := s.lenders.LoadOrStore(dir, sync.OnceValue(func() (l lender) {
		if has(".git") {
			l = s.lenderAt(dir)
		} else if dir != filepath.Dir(dir) {
			l = s.lender(filepath.Dir(dir), nil)
			l.prefix += filepath.Base(dir) + "/"
			l.under = l.under.Under(l.prefix)
		}
		if len(l.under) > 0 && has(".gitattributes") {
			l.heed(read(filepath.Join(dir, ".gitattributes")))
		}
		return l
	}))
	return load.(func() lender)()
}

func (s *Session) lenderAt(tree string) (l lender) {
	c, ok := s.checkoutAt(tree)
	// Objects that are borrowed from another repository have no copy in the vault.
	if !ok || s.hides(c.repo) || read(filepath.Join(c.repo, alternates)) != "" {
		return l
	}
	home, _ := os.UserHomeDir()
	xdg := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	config := read(filepath.Join(c.repo, "config"))
	hash := gitfile.HashOf(config)
	for _, path := range []string{"/etc/gitconfig", filepath.Join(home, ".gitconfig"), filepath.Join(xdg, "config"), os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(c.repo, c.admin, "config.worktree")} {
		config += read(path)
	}
	// Git for Windows has autocrlf in a config of its own, and other files may say anything.
	config = strings.ToLower(config)
	l.lineEnds = filepath.Separator != '/' || strings.Contains(config, "autocrlf") || strings.Contains(config, "[include") || strings.Contains(config, "attributesfile")
	l.index = s.index(c, hash)
	l.under = l.index.Index
	for _, path := range []string{"/etc/gitattributes", filepath.Join(xdg, "attributes"), filepath.Join(c.repo, "info", "attributes")} {
		l.heed(read(path))
	}
	l.objects = &gitfile.Objects{}
	if dir, err := openIn(s.workspace, c.repo, "objects", false); err == nil {
		l.objects.Add(dir, hash)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opened = append(s.opened, l.objects)
	return l
}

// heed takes in a file of attributes. It lets no line override another, which errs towards a copy.
func (l *lender) heed(attributes string) {
	for line := range strings.Lines(attributes) {
		fields := strings.Fields(line)
		for i := 1; i < len(fields) && fields[0][0] != '#'; i++ {
			switch name, _, _ := strings.Cut(fields[i], "="); name {
			case "text", "eol", "crlf":
				l.lineEnds = true
			case "filter", "ident", "working-tree-encoding":
				prefix, matches := l.prefix, walk.Pattern(strings.ToLower(fields[0]))
				always := strings.HasPrefix(fields[0], "[attr]") || fields[0][0] == '"'
				l.filtered = append(slices.Clip(l.filtered), func(path string) bool { return always || matches(strings.ToLower(path[len(prefix):])) })
			}
		}
	}
}

// everything opens the objects that the workspace's repositories have or had.
func (s *Session) everything() *gitfile.Objects {
	if s.objects == nil {
		s.load()
		s.objects = &gitfile.Objects{}
		s.opened = append(s.opened, s.objects)
		for _, snap := range s.snapshots {
			s.vaults.of(s.workspace, snap.Repo).AddTo(s.objects, snap.Hash)
		}
	}
	return s.objects
}

// Fetch makes the session a mirror.Lender. A file may have been checked out under settings
// that are gone since, and the usual one is undone here.
func (s *Session) Fetch(id string, size int64) (data []byte, exact bool, err error) {
	blob, err := s.everything().Read(id)
	if err != nil || blob.Kind != "blob" {
		return nil, false, cmp.Or(err, fs.ErrNotExist)
	}
	if int64(len(blob.Data)+bytes.Count(blob.Data, []byte("\n"))) == size {
		return bytes.ReplaceAll(blob.Data, []byte("\n"), []byte("\r\n")), true, nil
	}
	return blob.Data, int64(len(blob.Data)) == size, nil
}
