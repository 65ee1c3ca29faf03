package vault

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reasonix/agent/workspace/internal/confined"
	"reasonix/agent/workspace/internal/gitfile"
	"reasonix/tools/disk"
)

// maxUnpacked is how many objects are taken out of a pack so that the rest can go.
const maxUnpacked = 5000

func lossName(at time.Time) string { return fmt.Sprintf("%020d", max(at.UnixNano(), 0)) }

// losses lists the folders in Lost from a time on, oldest first.
func (v *Vault) losses(since time.Time) (names []string) {
	folders, _ := os.ReadDir(v.path(Lost))
	for _, folder := range folders {
		if since.IsZero() || folder.Name() >= lossName(since) {
			names = append(names, folder.Name())
		}
	}
	return names
}

// own opens the objects that the repository has now.
func (v *Vault) own(h gitfile.Hash) *gitfile.Objects {
	objects := &gitfile.Objects{}
	if dir, err := v.open("objects"); err == nil {
		objects.Add(dir, h)
	}
	return objects
}

// AddTo lets objects read all that the repository has or had.
func (v *Vault) AddTo(objects *gitfile.Objects, h gitfile.Hash) {
	if dir, err := v.open("objects"); err == nil {
		objects.Add(dir, h)
	}
	dirs := []string{v.path(Live)}
	for _, loss := range v.losses(time.Time{}) {
		dirs = append(dirs, v.path(Lost, loss))
	}
	for _, dir := range dirs {
		if dir, err := os.OpenRoot(dir); err == nil {
			objects.Add(dir, h)
		}
	}
}

// setAside takes copies out of Live. Most often git has only packed them anew, and they go.
func (v *Vault) setAside(gone []string, h gitfile.Hash) error {
	live, err := os.OpenRoot(v.path(Live))
	if err != nil {
		return err
	}
	defer live.Close()
	has, loss := v.own(h), v.path(Lost, lossName(time.Now()))
	defer has.Close()
	// A pack goes with its index, whichever of them went.
	spared := map[string]bool{}
	for _, name := range gone {
		if pack := strings.TrimSuffix(name, path.Ext(name)); strings.HasPrefix(name, "pack/") {
			if _, judged := spared[pack]; !judged {
				spared[pack] = !v.unpack(live, pack, h, has, loss, slices.Contains(gone, pack+".pack") && v.isThere(pack))
			}
		} else if has.Has(gitfile.ID(strings.Replace(name, "/", "", 1))) {
			err = errors.Join(err, live.Remove(name))
		} else {
			err = errors.Join(err, move(v.path(Live, name), filepath.Join(loss, name)))
		}
	}
	for name := range holdings(live, "pack") {
		if whole, judged := spared[strings.TrimSuffix(name, path.Ext(name))]; whole {
			err = errors.Join(err, move(v.path(Live, name), filepath.Join(loss, name)))
		} else if judged {
			err = errors.Join(err, live.Remove(name))
		}
	}
	return err
}

// isThere reports whether the repository has a file by a pack's name, sound or not.
func (v *Vault) isThere(pack string) bool {
	_, err := os.Lstat(filepath.Join(v.repo, "objects", pack+".pack"))
	return err == nil
}

func move(from, to string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.Rename(from, to))
}

// unpack saves the few objects of a pack that the repository lacks, and reports whether that
// leaves nothing to keep it for. The index of a damaged pack lists what is not there.
func (v *Vault) unpack(live *os.Root, name string, h gitfile.Hash, has *gitfile.Objects, loss string, damaged bool) bool {
	pack, err := gitfile.OpenPack(live, name, h)
	if err != nil {
		return true
	}
	defer pack.Close()
	var missing []string
	for id := range pack.IDs() {
		if has.Has(id) && !damaged {
		} else if missing = append(missing, id); len(missing) > min(maxUnpacked, int(pack.Count()/2)) {
			return false
		}
	}
	copies := &gitfile.Objects{}
	defer copies.Close()
	if len(missing) > 0 {
		v.AddTo(copies, h)
	}
	for _, id := range missing {
		object, err := copies.Read(id)
		if err != nil || disk.Replace(filepath.Join(loss, gitfile.LooseName(id)), object.Loose(), 0o600) != nil {
			return false
		}
	}
	return true
}

// Revive gives the repository back the objects that it has lost since a time. It takes
// nothing away, so it needs no undoing.
func (v *Vault) Revive(h gitfile.Hash, since time.Time, objects func() (*os.Root, error)) error {
	has := v.own(h)
	defer has.Close()
	for _, loss := range v.losses(since) {
		from, err := os.OpenRoot(v.path(Lost, loss))
		if err != nil {
			return err
		}
		copies := &gitfile.Objects{}
		copies.Add(from, h)
		to, err := objects()
		if err == nil {
			err = errors.Join(revive(from, to, copies, has), to.Close())
		}
		if copies.Close(); err != nil {
			return err
		}
	}
	return nil
}

func revive(from, to *os.Root, copies, has *gitfile.Objects) error {
	folders, err := confined.Names(from, ".")
	for _, folder := range folders {
		dir, err := confined.Folder(to, folder, true)
		if err != nil {
			return err
		}
		there, lost := holdings(to, folder), holdings(from, folder)
		// Git takes up a pack once its index is there.
		for _, name := range slices.Backward(slices.Sorted(maps.Keys(lost))) {
			if size, ok := there[name]; !ok || size != lost[name] {
				err = errors.Join(err, reviveFile(from, dir, name, copies, has))
			}
		}
		if dir.Close(); err != nil {
			return err
		}
	}
	return err
}

func reviveFile(from, dir *os.Root, name string, copies, has *gitfile.Objects) error {
	if id := gitfile.ID(strings.Replace(name, "/", "", 1)); id != "" {
		// A copy that a power cut has spoilt would make git refuse the whole repository.
		if object, err := copies.Read(id); err == nil && !has.Has(id) {
			return confined.Place(dir, path.Base(name), 0o444, bytes.NewReader(object.Loose()))
		}
		return nil
	}
	file, err := from.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return confined.Place(dir, path.Base(name), 0o444, file)
}
