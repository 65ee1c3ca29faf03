package bootstrap

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/pkg/sftp"
)

func (h *Host) openSFTP() (*sftp.Client, error) {
	files, err := sftp.NewClient(h.client.Client, sftp.UseConcurrentWrites(true))
	if err != nil {
		return nil, fmt.Errorf("start SFTP: %w; the host needs its sftp subsystem, and shell start-up files that print nothing", err)
	}
	return files, nil
}

// upload gives the file its name only once it has proved sound, so that a dropped
// link leaves either the whole binary there or nothing.
func (h *Host) upload(ctx context.Context, local string, b *installed) error {
	content, err := os.Open(local)
	if err != nil {
		return err
	}
	defer content.Close()
	files, err := h.openSFTP()
	if err != nil {
		return err
	}
	defer files.Close()
	temporary := b.path + "." + rand.Text() + ".part"
	file, err := files.Create(temporary)
	if err != nil {
		return fmt.Errorf("create %s: %w", temporary, err)
	}
	defer files.Remove(temporary)
	_, err = file.ReadFromWithConcurrency(content, 0)
	if err := errors.Join(err, file.Chmod(0o700), file.Close()); err != nil {
		return fmt.Errorf("write %s: %w; is the disk full?", b.path, err)
	}
	if sum, err := h.sum(ctx, temporary); err != nil || sum != b.build {
		return cmp.Or(err, errors.New("the upload arrived damaged; check the host's disk, and try again"))
	}
	if b.version, err = h.version(ctx, temporary); err != nil {
		return err
	}
	if _, atomic := files.HasExtension("posix-rename@openssh.com"); atomic {
		return files.PosixRename(temporary, b.path)
	}
	files.Remove(b.path)
	return files.Rename(temporary, b.path)
}

// sum is a file's SHA-256, or "" if there is no such file. A host with no program for
// that sends the file back.
func (h *Host) sum(ctx context.Context, path string) (string, error) {
	records, err := run(ctx, h.client, "sum", assign("file", path))
	if err != nil {
		return "", err
	}
	if r := records[0]; r["exists"] == "" || r["sum"] != "" {
		return r["sum"], nil
	}
	files, err := h.openSFTP()
	if err != nil {
		return "", err
	}
	defer files.Close()
	return sumOf(files.Open(path))
}

// sumOf takes what opening a file gave, on either machine.
func sumOf(file io.ReadCloser, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
