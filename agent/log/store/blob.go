package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// PutBlob durably stores an attachment under the hash of its content, and
// returns that name and its size.
func (l *Log) PutBlob(r io.Reader) (name string, size int64, err error) {
	dir := filepath.Join(l.dir, blobDir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", 0, disk.Explain(err)
	}
	f, err := os.CreateTemp(dir, ".new-*")
	if err != nil {
		return "", 0, disk.Explain(err)
	}
	defer os.Remove(f.Name())
	hash := sha256.New()
	size, err = io.Copy(io.MultiWriter(f, hash), r)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return "", 0, phrase.Errorf("store an attachment: %w", disk.Explain(err))
	}
	name = hex.EncodeToString(hash.Sum(nil)[:16])
	return name, size, os.Rename(f.Name(), filepath.Join(dir, name))
}

// OpenBlob opens an attachment by the name that PutBlob gave.
func (l *Log) OpenBlob(name string) (*os.File, error) {
	if _, err := hex.DecodeString(name); err != nil || name == "" {
		return nil, phrase.Errorf("attachment %q: %w", name, os.ErrNotExist)
	}
	return os.Open(filepath.Join(l.dir, blobDir, name))
}
