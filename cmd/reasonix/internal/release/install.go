package release

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// Install puts the release in the place of the program at path. Whatever fails,
// the old program stays.
func (r *Release) Install(ctx context.Context, path string) error {
	if !r.signed {
		return errNoKey
	}
	old, err := os.Stat(path)
	if err != nil {
		return err
	}
	// Being beside the program lets the new one be renamed into place.
	f, err := os.CreateTemp(filepath.Dir(path), ".new-*-"+r.target.Program())
	if err != nil {
		return fmt.Errorf("%s cannot be written (%v); update as its owner, or install Reasonix in a folder of your own", filepath.Dir(path), errors.Unwrap(err))
	}
	defer os.Remove(f.Name())
	defer f.Close()
	archive, err := r.archive(ctx)
	if err != nil {
		return err
	}
	program, err := unpack(archive, r.target.Folder(r.Version)+"/"+r.target.Program())
	if err != nil {
		return fmt.Errorf("unpack %s: %w", r.target.Archive(r.Version), err)
	}
	_, err = f.Write(program)
	if err := errors.Join(err, os.Chmod(f.Name(), old.Mode().Perm()), f.Sync(), f.Close()); err != nil {
		return fmt.Errorf("save the new program: %w", err)
	}
	if err := r.try(ctx, f.Name()); err != nil {
		return err
	}
	return replace(path, f.Name())
}

// try makes sure that a program runs here, and is the version that was promised.
func (r *Release) try(ctx context.Context, program string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	said, err := exec.CommandContext(ctx, program, "version").Output()
	if err != nil {
		return fmt.Errorf("the program of %s does not run here: %w", r.Version, err)
	}
	if version := strings.TrimSpace(string(said)); version != "reasonix "+r.Version {
		return fmt.Errorf("the program of %s calls itself %.60q; tell whoever publishes it", r.Version, version)
	}
	return nil
}

func replace(path, with string) error {
	if runtime.GOOS != "windows" {
		return os.Rename(with, path)
	}
	// Windows lets a running program be moved aside, but not replaced.
	aside := path + ".old"
	if err := os.Rename(path, aside); err != nil {
		return fmt.Errorf("%w; stop any older Reasonix that still runs", err)
	}
	if err := os.Rename(with, path); err != nil {
		return errors.Join(err, os.Rename(aside, path))
	}
	return nil
}
