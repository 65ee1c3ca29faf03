package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"reasonix/cmd/reasonix/internal/release"
)

const program = "./cmd/reasonix"

// goFor runs the go command for a target, and returns what it prints.
func goFor(target release.Target, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+target.OS, "GOARCH="+target.Arch), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s for %s/%s: %w", args[0], target.OS, target.Arch, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// archive builds the program for a target and packs it with other files.
func (d dist) archive(target release.Target, others []release.File) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "reasonix-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, target.Program())
	flags := "-s -w -X main.version=" + d.version + " -X reasonix/cmd/reasonix/internal/release.PublicKey=" + d.publicKey()
	if _, err := goFor(target, "build", "-trimpath", "-ldflags", flags, "-o", path, program); err != nil {
		return nil, err
	}
	built, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	err = target.Pack(&archive, d.version, committed(), append([]release.File{{Name: target.Program(), Mode: 0o755, Data: built}}, others...))
	return archive.Bytes(), err
}

// committed dates an archive's files by the commit, so that a rebuild is identical.
func committed() time.Time {
	out, _ := exec.Command("git", "log", "-1", "--format=%ct").Output()
	seconds, err := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64)
	if err != nil {
		return time.Now()
	}
	return time.Unix(seconds, 0).UTC()
}

// manual reads the documents that go into every archive.
func manual() (files []release.File, err error) {
	for _, pattern := range []string{"README*.md", "LICENSE*", "reasonix.example.toml", "docs/*.*", "docs/*/*.*"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			files = append(files, release.File{Name: filepath.ToSlash(path), Mode: 0o644, Data: data})
		}
	}
	return files, nil
}
