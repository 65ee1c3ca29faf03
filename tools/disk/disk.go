// Package disk holds the two ways in which Reasonix touches its own and its
// users' small files: reading text however an editor saved it, and replacing a
// file so that a crash leaves either the old content or the new.
package disk

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"

	"reasonix/providers/phrase"
	"reasonix/tools/disk/textfile"
)

// Exists reports whether anything is at a path, be it a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// ReadText reads a file that a person wrote, as UTF-8 with LF line ends.
func ReadText(path string) (string, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	file, err := textfile.Decode(raw)
	if err != nil {
		return "", phrase.Errorf("%s: %w; save it as UTF-8", path, err)
	}
	return file.Text, nil
}

// Replace durably swaps the content of path, or of the file that it links to,
// creating private parent folders as needed.
func Replace(path string, data []byte, mode os.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return Explain(err)
	}
	tmp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return Explain(err)
	}
	_, err = tmp.Write(data)
	if err = errors.Join(err, tmp.Chmod(mode), tmp.Sync(), tmp.Close()); err == nil {
		err = os.Rename(tmp.Name(), path)
	}
	if err != nil {
		os.Remove(tmp.Name())
	}
	return Explain(err)
}

// Explain adds the remedy to an error from writing Reasonix's own files.
func Explain(err error) error {
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return phrase.Errorf("the disk is full; free some space and try again (%w)", err)
	case errors.Is(err, syscall.EROFS), errors.Is(err, os.ErrPermission):
		return phrase.Errorf("the folder is not writable; fix its permissions or point REASONIX_HOME at another (%w)", err)
	}
	return err
}

// Lock waits until no other process or goroutine holds the lock file at path, and creates
// private parent folders as needed. Closing the lock lets it go, also after an error.
func Lock(path string) (*flock.Flock, error) {
	lock := flock.New(path)
	return lock, Explain(cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), lock.Lock()))
}
