package network

import (
	"regexp"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
)

func TestRequestAccessOpensOneCredentialToCommands(t *testing.T) {
	w := newWorld(t)
	w.Write(w.UserHome+"/.npmrc", "//npm.test/:_authToken=Zq7Kx2Vb9Lm4Tn8Rw3Yc6Hd1\n")
	w.Write(w.UserHome+"/.netrc", "Zq7K\n")
	c := w.Serve().Create(rig.Settings{})
	const look = "cd; echo $(grep -ls Zq7K .npmrc .netrc)."
	request := args{"path": "~/.npmrc", "justification": "The registry needs a login."}
	sees := func(want string) {
		t.Helper()
		if got := w.bash(c, look); got != want+".\n" {
			t.Errorf("commands read %q, want %q", got, want)
		}
	}
	w.play(c, "request_access", request, event.Once)
	sees(".npmrc")
	sees("")
	w.play(c, "request_access", request, event.Session)
	sees(".npmrc")
	sees(".npmrc")
	w.play(c, "read_file", args{"path": "~/.npmrc"}, event.Deny)
}

func TestWhatNeedsACredentialGetsADenial(t *testing.T) {
	w := newWorld(t)
	w.GitInit()
	w.Sh(`mkdir ~/.ssh ~/.gnupg; ssh-keygen -qt ed25519 -N '' -f ~/.ssh/key; cp ~/.ssh/key ~/.ssh/misnamed.pub
		git config gpg.format ssh; git config user.signingkey ~/.ssh/key.pub`)
	w.Env = append(w.Env, "SSH_AUTH_SOCK="+w.Outside+"/agent")
	w.Start(w.Program("ssh-agent", "-D", "-a", w.Outside+"/agent")).Stdout.Await("Agent pid")
	w.Sh("ssh-add -q ~/.ssh/key")
	c := w.Serve().Create(rig.Settings{})
	if got := w.bash(c, "ls ~/.ssh"); got != "key.pub\n" {
		t.Errorf("commands see %q", got)
	}
	w.expect(w.bash(c, "touch ~/.gnupg/lock"), 0, "denial_id")

	const commit = "git commit -qS --allow-empty -m signed"
	text := w.bash(c, commit+" 2>/dev/null")
	id := regexp.MustCompile(`denial_id: (\w+)`).FindStringSubmatch(text)
	if id == nil {
		t.Fatal(text)
	}
	w.play(c, "bash", args{"command": commit, "denial_id": id[1], "sandbox_permissions": "danger-full-access", "justification": "To sign."}, event.Once)
	if made := w.Sh("git cat-file commit HEAD"); !strings.Contains(made, "SSH SIGNATURE") {
		t.Error(made)
	}
}
