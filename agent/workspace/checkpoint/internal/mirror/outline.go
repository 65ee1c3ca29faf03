package mirror

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/disk/document"
)

// isSettings picks the ignored files that are copied all the same: those that a
// person is likely to have written, and of which git has no copy. Logs and
// databases stay out, because running programs would turn each undo into a conflict.
func isSettings(info fs.FileInfo) bool {
	name := strings.ToLower(info.Name())
	endings := []string{".env", ".local", ".json", ".toml", ".yaml", ".yml", ".ini", ".conf", ".cfg", ".properties", ".md", ".txt"}
	return info.Size() <= 1<<20 && (strings.HasPrefix(name, ".env") || slices.Contains(endings, filepath.Ext(name)))
}

// sampleSize bounds the look into an ignored folder, which may be vast.
const sampleSize = 300

// sample makes e the entry of an ignored folder. Its hash covers the stamps of
// the entries nearest the top, so that a change there can at least be reported.
// It returns how many those were.
func (e *entry) sample(dir string) (count int) {
	hash := sha256.New()
	fmt.Fprint(hash, e.Stamp)
	for queue := []string{dir}; len(queue) > 0 && count < sampleSize; queue = queue[1:] {
		folder, err := os.OpenFile(queue[0], os.O_RDONLY|noWait, 0)
		if err != nil {
			continue
		}
		infos, _ := folder.Readdir(sampleSize - count)
		folder.Close()
		for _, info := range infos {
			inner := describe(info)
			fmt.Fprint(hash, info.Name(), inner.Size, inner.Stamp)
			e.Stamp.Changed = max(e.Stamp.Changed, inner.Stamp.Changed)
			if info.IsDir() {
				queue = append(queue, filepath.Join(queue[0], info.Name()))
			}
		}
		count += len(infos)
	}
	e.Gap = Ignored
	hash.Sum(e.Sum[:0])
	return count
}

// describeRepository returns an entry that changes when HEAD moves, and not when
// git merely refreshes its index.
func describeRepository(path string, info fs.FileInfo) entry {
	e := entry{State: State{Exists: true, Mode: info.Mode().Type(), Gap: Repository}}
	var files document.Opener
	if link, err := files.Read(path); err == nil { // a linked worktree or a submodule
		target := strings.TrimSpace(strings.TrimPrefix(link, "gitdir:"))
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	hash := sha256.New()
	for _, name := range []string{"HEAD", "logs/HEAD"} {
		if info, err := os.Lstat(filepath.Join(path, name)); err == nil {
			fmt.Fprint(hash, info.Size(), info.ModTime().UnixNano())
		}
	}
	hash.Sum(e.Sum[:0])
	return e
}
