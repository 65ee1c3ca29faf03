package workspace

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"reasonix/agent/kept"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/sandbox"
)

func TestKeptRefsComeBackWithoutRunningTheRepositorysHooks(t *testing.T) {
	if status := sandbox.Probe(); status.Enforcement != sandbox.Full {
		t.Skip(status.Problem)
	}
	dir := realpath.Of(t.TempDir())
	sh := func(script string) error {
		cmd := exec.Command("sh", "-ec", script)
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		return cmd.Run()
	}
	home, err := OpenHome(Options{Home: t.TempDir()})
	if err == nil {
		err = sh("git init -q; git config user.name T; git config user.email t@example.com; echo 0 > a; git add a; git commit -qm first; git branch idea; echo 1 > a; git stash -q")
	}
	if err != nil {
		t.Fatal(err)
	}
	action := kept.Action{About: kept.About{Workspace: dir}, Repos: []kept.Repo{{Dir: filepath.Join(dir, ".git"), Refs: []string{"refs/heads/idea", kept.Stash}}}}
	entry, err := home.Kept.Do(t.Context(), action, func() error {
		return sh(`git branch -qD idea; git stash clear; printf '#!/bin/sh\nexit 1\n' > .git/hooks/reference-transaction; chmod +x .git/hooks/reference-transaction`)
	})
	if err == nil {
		_, err = home.Kept.Restore(t.Context(), entry.ID)
	}
	if err == nil {
		err = sh("git rev-parse idea 'stash@{0}'")
	}
	if err != nil {
		t.Fatal(err)
	}
}
