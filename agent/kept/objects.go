package kept

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"

	"reasonix/agent/refusal"
)

func sumOf(content io.ReadSeeker) (string, error) {
	hash := sha256.New()
	_, err := content.Seek(0, io.SeekStart)
	if err == nil {
		_, err = io.Copy(hash, content)
	}
	if err == nil {
		_, err = content.Seek(0, io.SeekStart)
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

// put stores content once, and returns its name. The name is durable after syncFolder.
func (s *Store) put(content io.ReadSeeker) (string, error) {
	sum, err := sumOf(content)
	if err != nil {
		return "", err
	}
	if known, err := s.object(sum); err == nil {
		return sum, known.Close()
	}
	draft, err := os.CreateTemp(s.path(objectsDir), ".draft-*")
	if err != nil {
		return "", err
	}
	// From file to file, this is a reflink where the file system has them.
	if _, err = io.Copy(draft, content); err == nil {
		sum, err = sumOf(draft) // The original may have changed meanwhile.
	}
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), s.path(objectsDir, sum))
	}
	if err != nil {
		os.Remove(draft.Name())
	}
	return sum, err
}

// object opens some content, once it has been checked against its name.
func (s *Store) object(sum string) (*os.File, error) {
	file, err := os.Open(s.path(objectsDir, filepath.Base(sum)))
	if err != nil {
		return nil, err
	}
	found, err := sumOf(file)
	if err == nil && found != sum {
		err = refusal.Conflict.Errorf("the kept copy %s is damaged", file.Name())
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (s *Store) read(sum string) ([]byte, error) {
	file, err := s.object(sum)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}
