package trust

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"reasonix/tools/disk/realpath"
)

// repository is a git checkout, found by reading its files: running git here
// would run programs that the agent can name. The zero value is no checkout.
type repository struct {
	top string
	// common is the git folder that all of its worktrees share.
	common string
}

func findRepository(dir string) repository {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		git := filepath.Join(dir, ".git")
		if _, err := os.Lstat(git); err == nil {
			git = follow(git, "gitdir:", dir, git)
			return repository{dir, follow(filepath.Join(git, "commondir"), "", git, git)}
		}
	}
	return repository{}
}

// follow reads a file that holds a path, relative to base.
func follow(file, prefix, base, fallback string) string {
	path := strings.TrimSpace(strings.TrimPrefix(string(readContent(file).data), prefix))
	if path == "" {
		return fallback
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	return realpath.Of(path)
}

// inMainCheckout returns the path that a linked worktree's file has in the main one.
func (r repository) inMainCheckout(path string) string {
	rel, err := filepath.Rel(r.top, path)
	if filepath.Base(r.common) != ".git" || err != nil || !filepath.IsLocal(rel) {
		return path
	}
	return filepath.Join(filepath.Dir(r.common), rel)
}

// storedAt returns when git first stored a file's content, unless it has since
// been packed.
func (r repository) storedAt(data []byte) (moment int64, ok bool) {
	if r.common == "" {
		return 0, false
	}
	for _, data := range [][]byte{data, bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))} {
		blob := fmt.Appendf(nil, "blob %d\x00%s", len(data), data)
		for _, id := range []string{fmt.Sprintf("%x", sha1.Sum(blob)), fmt.Sprintf("%x", sha256.Sum256(blob))} {
			if object := stampsOf(filepath.Join(r.common, "objects", id[:2], id[2:])); object.changed != 0 {
				return cmp.Or(object.born, object.changed), true
			}
		}
	}
	return 0, false
}
