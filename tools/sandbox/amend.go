package sandbox

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"reasonix/providers/phrase"
)

// maxConfig bounds a git config that is read to be changed.
const maxConfig = 4 << 20

// EditGitConfig changes the config of a repository that lies where commands can write, under
// git's own lock.
func (b *Boundary) EditGitConfig(real string, edit func(old string) (string, error)) error {
	if b.survey().ruleFor(filepath.Dir(real)).access != writable {
		return named(real, ErrProtected)
	}
	dir, err := openFolder(filepath.Dir(real))
	if err != nil {
		return err
	}
	defer dir.Close()
	lock, err := dir.OpenFile("config.lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return phrase.Errorf("another git is changing %s; try again, or remove config.lock beside it if none runs", real)
	} else if err != nil {
		return err
	}
	defer dir.Remove("config.lock")
	defer lock.Close()
	return overwrite(real, func(old string) (string, error) {
		text, err := edit(old)
		if err == nil {
			_, err = lock.WriteString(text) // so that a crash leaves one whole copy
		}
		return text, err
	})
}

// overwrite changes a file in place. A new file under its name would lift the read-only mounts
// that running commands have on it.
func overwrite(real string, edit func(old string) (string, error)) error {
	f, err := os.OpenFile(real, os.O_RDWR|openWithoutWaiting, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return cmp.Or(err, errSpecial)
	}
	old, err := readConfig(f)
	if err = cmp.Or(confirm(f, real), err); err != nil {
		return err
	}
	text, err := edit(old)
	if err != nil {
		return err
	}
	if _, err = f.WriteAt([]byte(text), 0); err != nil {
		text = old // On a full disk, that still fits.
		f.WriteAt([]byte(old), 0)
	}
	return cmp.Or(err, f.Truncate(int64(len(text))), f.Sync())
}

func readConfig(f *os.File) (string, error) {
	text, err := io.ReadAll(io.LimitReader(f, maxConfig+1))
	if len(text) > maxConfig {
		return "", phrase.Errorf("%s is over %d MB, too large for a git config", f.Name(), maxConfig>>20)
	}
	return string(text), err
}
