package shell

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"reasonix/providers/phrase"
	"reasonix/tools/egress"
)

func TestOnlyRealDenialsGetAnID(t *testing.T) {
	f := setUp(t)
	t.Setenv("HOME", f.outside)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("SSH_AUTH_SOCK", f.outside+"/agent")
	agent, err := net.Listen("unix", f.outside+"/agent")
	if err != nil {
		t.Fatal(err)
	}
	defer agent.Close()
	prepare := exec.Command("sh", "-ec", `git init -q; git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m a
		ln -s ../outside door; cd; git init -q --bare remote; touch f db; echo > lib.py; ssh-keygen -qt ed25519 -N '' -f key; rm key`)
	prepare.Dir = f.boundary.Workspace
	if out, err := prepare.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for command, want := range map[string]bool{
		"touch ~/x":                    true,
		"cd && mkdir -p x/y":           true,
		"echo > door/f":                true,
		"rm ~/f":                       true,
		"touch g; mv g ~/f":            true,
		"test -w ~":                    true,
		"chmod +x ~/f":                 true,
		"git config core.editor x":     true,
		"echo > .git/hooks/pre-commit": true,
		"git push ~/remote HEAD:main":  true,
		"ssh-keygen -Y sign -n a -f ~/key.pub </dev/null":                                                           true,
		`python3 -c 'import os, sqlite3; sqlite3.connect(os.environ["HOME"] + "/db").execute("create table t(a)")'`: true,
		"curl -f http://refused.test":                                                                               true,
		"echo > /dev/tcp/refused.test/22":                                                                           true,

		"go nope":     false,
		"test -w ~/f": false,
		"false":       false,
		"echo 'touch: /x: Read-only file system, Permission denied'; false": false,
		"touch mine; chmod 0 mine; cat mine":                                false,
		"touch ../home/x":                                                   false,
		"mkdir -p ~/remote; rm -f ~/absent; touch ~/no/folder /proc/x":      false,
		"cd; python3 -c 'import lib; exit(1)'":                              false,
		"echo > /dev/tcp/127.0.0.1/1":                                       false,
		"touch ~/x; true":                                                   false,
		"curl http://refused.test":                                          false,
	} {
		if strings.Contains(command, "Read-only") {
			command = "exec >&3; " + command
		}
		if text := f.bash("exec 3>&1 >/dev/null 2>&1; " + command); strings.Contains(text, "\ndenial_id: ") != want || f.detail.Denied != want ||
			strings.Contains(command, "refused.test") != strings.Contains(text, "refused.test:") {
			t.Errorf("%s: got %q", command, text)
		} else if notes := phrase.English(f.detail.Notes); want && (len(notes) == 0 || !strings.Contains(text, notes[0])) {
			t.Errorf("%s: %q cannot be translated by the notes %q", command, text, notes)
		}
	}
}

func TestARetryNeedsAnUnusedDenial(t *testing.T) {
	f := setUp(t)
	command := "touch " + f.outside + "/x"
	deny := func() string { return regexp.MustCompile(`denial_id: (\w+)`).FindStringSubmatch(f.bash(command))[1] }
	retry := func(command, preset, id, why string) error {
		f.asked = nil
		_, err := f.call("bash", args{"command": command, "sandbox_permissions": preset, "denial_id": id, "justification": why})
		return err
	}
	id := deny()
	if again := deny(); again != id {
		t.Errorf("a repeat got the id %s beside the unused %s", again, id)
	}
	for _, c := range [][4]string{
		{command, fullAccess, "madeup", "why"}, {command, fullAccess, "", "why"},
		{command, fullAccess, id, " "}, {command, workspaceWrite, id, "why"}, {command, "root", id, "why"},
	} {
		if err := retry(c[0], c[1], c[2], c[3]); err == nil || f.asked != nil {
			t.Errorf("%q: got %v after asking %v", c, err, f.asked)
		}
	}
	f.refusal = errors.New("no")
	if err := retry(command, fullAccess, id, "why"); err != f.refusal {
		t.Errorf("got %v", err)
	}
	f.refusal = nil
	if err := retry(command, fullAccess, id, "why"); err == nil || f.asked != nil {
		t.Error("an id worked twice")
	}
	if made, _ := os.ReadDir(f.outside); len(made) > 0 {
		t.Fatal("a refused retry ran")
	}
	err := retry(command+"; echo it may differ", fullAccess, deny(), "why")
	if a := f.asked[0]; err != nil || !a.Crosses || a.Escalation != fullAccess || a.Justification != "why" || !strings.Contains(a.Why, f.outside) {
		t.Errorf("got %v, %+v", err, a)
	}
	if made, _ := os.ReadDir(f.outside); len(made) != 1 {
		t.Error("the approved retry did not run")
	}
}

func TestACommandThatGivesUpOnACardNamesTheHost(t *testing.T) {
	f := setUp(t)
	f.bash("mkfifo asked")
	f.permit = func(ctx context.Context, _ egress.Endpoint, _ bool) error {
		os.WriteFile(f.boundary.Workspace+"/asked", nil, 0)
		<-ctx.Done()
		return ctx.Err()
	}
	if text := f.bash("curl -s http://slow.test & cat asked; false"); !strings.Contains(text, "slow.test:80: the command ended before") {
		t.Errorf("got %q", text)
	}
}
