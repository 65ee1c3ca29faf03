// Package vault holds copies of a repository's objects, so that they outlast `git gc` and
// `rm -rf .git`. Git never changes these files, so each is copied once, as a reflink where
// the disk has those. A hard link would be no copy: a command can truncate the original.
//
//	source     the repository's path
//	live/      copies of what the repository has; a cache
//	lost/TIME/ objects that it no longer had at that time; a person's work
package vault

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"reasonix/agent/workspace/internal/confined"
	"reasonix/agent/workspace/internal/gitfile"
	"reasonix/tools/disk"
)

// The names in a vault's folder.
const (
	Source = "source"
	Live   = "live"
	Lost   = "lost"
)

// manyLoose is well over the number of loose objects at which git packs them.
const manyLoose = 10_000

// Vault is safe for concurrent use, and several processes may share its folder.
type Vault struct {
	dir, repo string
	// open opens a folder of the repository, and spawn runs work until Reasonix closes.
	open  func(rel string) (*os.Root, error)
	spawn func(func(context.Context)) bool
	// Copied counts bytes.
	Copied atomic.Int64

	mu sync.Mutex
	// listed has the stamps of the folders whose files are known, and of the Source.
	listed map[string]confined.Stamp
	// loose and packs wait to be copied, and left are files that could not be.
	loose, packs map[string]bool
	left         map[string]bool
	room         int64
	copying      bool
	// many is set from when loose has too many to wait for, until it is empty.
	many bool
	// changed is closed when one of the lists has run out.
	changed chan struct{}
}

// New returns the vault in dir of the repository whose own folder is repo.
func New(dir, repo string, open func(rel string) (*os.Root, error), spawn func(func(context.Context)) bool) *Vault {
	return &Vault{dir: dir, repo: repo, open: open, spawn: spawn, loose: map[string]bool{}, packs: map[string]bool{}, changed: make(chan struct{})}
}

// Lock returns the lock of the vault in a folder.
func Lock(dir string) *flock.Flock { return flock.New(dir + ".lock") }

func (v *Vault) path(name ...string) string {
	return filepath.Join(append([]string{v.dir}, name...)...)
}

// Look sets aside the objects that have gone, and begins to copy the new ones, packs up to
// room bytes. It returns the name of the latest loss.
func (v *Vault) Look(h gitfile.Hash, room int64) (loss string, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := os.MkdirAll(v.path(Live), 0o700); err != nil {
		return "", err
	}
	lock := Lock(v.dir)
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Unlock()
	if err := v.recognise(); err != nil {
		return "", err
	}
	v.room = room
	objects, err := v.open("objects")
	if err == nil {
		defer objects.Close()
	}
	if gone := v.compare(objects); len(gone) > 0 {
		if err := v.setAside(gone, h); err != nil {
			v.listed = nil
			return "", err
		}
	}
	if v.many = v.many || len(v.loose) > manyLoose; len(v.loose)+len(v.packs) > 0 && !v.copying {
		v.copying = v.spawn(v.copyAll)
	}
	if losses := v.losses(time.Time{}); len(losses) > 0 {
		loss = losses[len(losses)-1]
	}
	return loss, nil
}

// recognise starts afresh if the copies were removed for room, which touches the Source.
func (v *Vault) recognise() error {
	info, err := os.Lstat(v.path(Source))
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.WriteFile(v.path(Source), []byte(v.repo), 0o600); err == nil {
			info, err = os.Lstat(v.path(Source))
		}
	}
	if err != nil {
		return err
	}
	if stamp := confined.Describe(info).Stamp; v.listed == nil || v.listed[Source] != stamp {
		v.listed, v.left = map[string]confined.Stamp{Source: stamp}, map[string]bool{}
		copied, _ := os.ReadDir(v.path(Live))
		for _, folder := range copied {
			v.listed[folder.Name()] = confined.Stamp{}
		}
	}
	return nil
}

// compare notes the files that have no copy, and returns the copies that have no file.
// Objects is nil if that folder is gone.
func (v *Vault) compare(objects *os.Root) (gone []string) {
	now, stamps := time.Now(), map[string]confined.Stamp{}
	for name := range v.listed {
		stamps[name] = confined.Stamp{Inode: 1}
	}
	for _, info := range list(objects, ".") {
		if name := info.Name(); info.IsDir() && (name == "pack" || len(name) == 2) {
			stamps[name] = confined.Describe(info).Stamp
		}
	}
	for folder, stamp := range stamps {
		if folder == Source || folder != "pack" && v.listed[folder] == stamp {
			continue
		}
		if v.listed[folder] = stamp; stamp.Racy(now) {
			v.listed[folder] = confined.Stamp{}
		}
		live, _ := os.OpenRoot(v.path(Live))
		has, copied := holdings(objects, folder), holdings(live, folder)
		if live != nil {
			live.Close()
		}
		for name, size := range copied {
			if now, ok := has[name]; !ok || now != size {
				gone = append(gone, name)
			}
		}
		maps.DeleteFunc(v.left, func(name string, _ bool) bool { return path.Dir(name) == folder })
		for name, size := range has {
			if was, ok := copied[name]; ok && was == size {
			} else if folder == "pack" {
				v.packs[name] = true
			} else {
				v.loose[name] = true
			}
		}
	}
	return gone
}

func list(root *os.Root, folder string) []fs.FileInfo {
	if root == nil {
		return nil
	}
	dir, err := confined.Folder(root, folder, false)
	if err != nil {
		return nil
	}
	defer dir.Close()
	return confined.List(dir)
}

// holdings returns the files of objects in a folder. Only the packs, which are few, have sizes.
func holdings(root *os.Root, folder string) map[string]int64 {
	sizes := map[string]int64{}
	if folder == "pack" {
		for _, info := range list(root, folder) {
			if name := info.Name(); info.Mode().IsRegular() && name[0] != '.' && slices.Contains([]string{".pack", ".idx", ".promisor", ".mtimes"}, path.Ext(name)) {
				sizes["pack/"+name] = info.Size()
			}
		}
	} else if root != nil {
		names, _ := confined.Names(root, folder)
		for _, name := range names {
			if gitfile.ID(folder+name) != "" {
				sizes[folder+"/"+name] = 0
			}
		}
	}
	return sizes
}

// copyAll takes the loose objects first: commands wait for those, and not for packs.
func (v *Vault) copyAll(ctx context.Context) {
	objects, failed := v.open("objects")
	if failed == nil {
		defer objects.Close()
	}
	for {
		v.mu.Lock()
		from := v.loose
		if len(from) == 0 {
			from, v.many = v.packs, false
		}
		var name string
		for name = range from {
			break
		}
		if name == "" || ctx.Err() != nil {
			v.copying = false
			v.announce()
			v.mu.Unlock()
			return
		}
		room := v.room
		v.mu.Unlock()
		err := failed
		if err == nil {
			err = v.copy(ctx, objects, name, room)
		}
		v.mu.Lock()
		if delete(from, name); err != nil {
			v.listed[path.Dir(name)] = confined.Stamp{}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			v.left[name] = true
		}
		if len(from) == 0 {
			v.announce()
		}
		v.mu.Unlock()
	}
}

func (v *Vault) announce() {
	close(v.changed)
	v.changed = make(chan struct{})
}

var errNoRoom = errors.New("no room")

func (v *Vault) copy(ctx context.Context, objects *os.Root, name string, room int64) error {
	source, info, err := confined.Open(objects, name)
	if err != nil {
		return err
	}
	defer source.Close()
	target, isPack := v.path(Live, name), strings.HasPrefix(name, "pack/")
	size := info.Size()
	if isPack {
		copied, _ := os.ReadDir(filepath.Dir(target))
		for _, other := range copied {
			if info, err := other.Info(); err != nil {
			} else if other.Name()[0] == '.' && time.Since(info.ModTime()) > time.Hour {
				os.Remove(v.path(Live, "pack", other.Name())) // the draft of a process that died
			} else {
				room -= info.Size()
			}
		}
		if size > min(room, disk.Free(v.dir)/2) {
			return errNoRoom
		}
	}
	draft, err := os.CreateTemp(filepath.Dir(target), ".draft-*")
	if errors.Is(err, fs.ErrNotExist) && os.Mkdir(filepath.Dir(target), 0o700) == nil {
		draft, err = os.CreateTemp(filepath.Dir(target), ".draft-*")
	}
	if err != nil {
		return err
	}
	for rest := size; rest > 0 && err == nil; rest -= 64 << 20 {
		var n int64
		n, err = io.CopyN(draft, source, min(rest, 64<<20))
		v.Copied.Add(n)
		err = errors.Join(err, ctx.Err())
	}
	if isPack && err == nil {
		err = draft.Sync()
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.Rename(draft.Name(), target)
	}
	if err != nil {
		os.Remove(draft.Name())
	}
	return err
}

// Need is how much of the copying a command waits for.
type Need int

const (
	// Little suits a command that the sandbox can keep from files, and that writes no object.
	Little Need = iota
	// Loose suits one that may write objects, and so needs their folders writable.
	Loose
	// All suits one that can reach everything.
	All
)

// Await waits for the copies, and returns the real paths that are still without one.
func (v *Vault) Await(ctx context.Context, need Need) (exposed []string) {
	// A small pack is copied sooner than a person would notice.
	moment := time.After(100 * time.Millisecond)
	v.mu.Lock()
	defer v.mu.Unlock()
	for v.copying && ctx.Err() == nil {
		if must := need == All || len(v.loose) > 0 && (need == Loose || !v.many); !must && (moment == nil || v.many && len(v.loose) > 0) {
			break
		}
		changed := v.changed
		v.mu.Unlock()
		select {
		case <-changed:
		case <-moment:
			moment = nil
		case <-ctx.Done():
		}
		v.mu.Lock()
	}
	return v.exposed()
}

// Exposed is Await without the wait.
func (v *Vault) Exposed() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.exposed()
}

func (v *Vault) exposed() (paths []string) {
	objects := filepath.Join(v.repo, "objects")
	if v.many && len(v.loose) > 0 {
		return []string{objects}
	}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(v.packs)), slices.Collect(maps.Keys(v.left))) {
		if strings.HasPrefix(name, "pack/") {
			paths = append(paths, filepath.Join(objects, name))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
