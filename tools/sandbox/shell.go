package sandbox

import (
	"os/exec"
	"path/filepath"
	"runtime"

	"reasonix/providers/phrase"
)

// Shell returns the program that runs command lines: bash, wherever there is one.
func Shell() (string, error) {
	names := []string{"bash", "/bin/bash", "/bin/sh"}
	if runtime.GOOS == "windows" {
		// The bash on PATH is often the launcher of WSL, which sees other files.
		git, _ := exec.LookPath("git")
		names = []string{filepath.Join(git, `..\..\bin\bash.exe`), "bash"}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", phrase.Errorf("no shell was found; install bash (on Windows, Git for Windows)")
}
