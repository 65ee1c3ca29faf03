package git

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/git"
	"reasonix/cmd/reasonix/internal/rig"
)

type fields = map[string]any

// person acts through the API on one conversation.
type person struct {
	*world
	server *rig.Server
	*rig.Session
}

func (w *world) person(settings rig.Settings) person {
	s := w.Serve()
	return person{w, s, s.Create(settings)}
}

func (p person) do(action string, body fields) git.Standing {
	p.t.Helper()
	return rig.JSON[git.Standing](p.server.Client, "POST", p.Session.Path+"/git/"+action, body)
}

func (p person) refused(action string, body fields, parts ...string) {
	p.t.Helper()
	response := p.server.Do("POST", p.Session.Path+"/git/"+action, body)
	if response.StatusCode < 400 || response.StatusCode >= 500 {
		p.t.Errorf("%s was answered with %s", action, response.Status)
	}
	p.holds(response.Text, parts...)
}

func (p person) stands(s git.Standing, branch, upstream string, ahead, behind int) {
	p.t.Helper()
	if s.Branch != branch || s.Upstream != upstream || s.Ahead != ahead || s.Behind != behind {
		p.t.Errorf("it stands at %+v, want %s, %s, %d ahead and %d behind", s, branch, upstream, ahead, behind)
	}
}

// answering posts a request, and answers its errand's questions: pairs of what is asked and the
// reply, where "no" declines. It returns the request's own answer.
func (p person) answering(path string, body fields, pairs ...string) string {
	p.t.Helper()
	ended := make(chan string, 1)
	go func() { ended <- p.server.Do("POST", path, body).Text }()
	for {
		select {
		case text := <-ended:
			if len(pairs) > 0 {
				p.t.Errorf("%q was never asked: %s", pairs[0], text)
			}
			return text
		default:
		}
		running := rig.JSON[struct {
			Errands []struct {
				ID       string
				Question struct{ ID, Text string }
			}
		}](p.server.Client, "GET", "/api/v1/errands", nil).Errands
		if len(running) == 0 || running[0].Question.ID == "" {
			continue
		}
		e := running[0]
		if len(pairs) == 0 {
			p.server.Must("DELETE", "/api/v1/errands/"+e.ID, nil)
			return rig.Await(p.t, ended, "the errand to stop")
		}
		p.holds(e.Question.Text, pairs[0])
		p.server.Must("POST", "/api/v1/errands/"+e.ID+"/answer", fields{"question": e.Question.ID, "text": pairs[1], "decline": pairs[1] == "no"})
		pairs = pairs[2:]
	}
}

func TestBranchPushAndPull(t *testing.T) {
	w := newWorld(t)
	w.Write(".git/hooks/pre-push", "#!/bin/sh\ntouch "+w.Outside+"/escaped; touch /tmp/scratch && [ ! -e stop ] || { echo not today; exit 1; }\n")
	w.Write(".git/hooks/post-merge", "#!/bin/sh\ntouch "+w.Outside+"/escaped merged\n")
	p := w.person(rig.Settings{})
	p.refused("branch", fields{"name": "two words"}, "cannot be the name")
	p.stands(p.do("branch", fields{"name": "feat/x"}), "feat/x", "", 0, 0)
	p.refused("pull", nil, "push it first")
	w.Write("b", "two\n")
	p.do("commit", fields{"message": "Add b"})
	w.Write("stop", "")
	p.refused("push", nil, "pre-push hook failed", "not today")
	w.Sh("rm stop")
	p.stands(p.do("push", nil), "feat/x", "origin/feat/x", 0, 0)
	w.holds(w.pushed(), "feat/x=Add b")

	w.elsewhere("git switch -q feat/x && echo three > c && git add c && git commit -qm theirs && git tag v1 && git push -q origin v1 HEAD:fresh")
	p.stands(p.do("fetch", nil), "feat/x", "origin/feat/x", 0, 1)
	w.Write("c", "mine, and ignored\n")
	w.Write(".git/info/exclude", "c\nmerged\n")
	p.refused("pull", nil, "would replace ignored files of yours (c)")
	w.Sh("rm c")
	p.stands(p.do("pull", nil), "feat/x", "origin/feat/x", 0, 0)
	w.holds(w.Sh("ls; git tag"), "c\n", "merged", "v1")
	p.stands(p.do("branch", fields{"name": "origin/fresh"}), "fresh", "origin/fresh", 0, 0)

	w.elsewhere("git switch -q fresh && git commit -q --allow-empty -m later")
	w.Sh("echo 4 > d && git add d && git commit -qm mine && git config pull.ff only")
	p.refused("push", nil, "pull first")
	p.refused("pull", nil, "both sides have new commits")
	w.Sh("git config --unset pull.ff && git config pull.rebase true")
	p.stands(p.do("pull", nil), "fresh", "origin/fresh", 1, 0)
	w.elsewhere("git switch -q fresh && git commit -q --allow-empty -m again")
	w.Sh("git config pull.rebase merges && git switch -qc side && echo 5 > e && git add e && git commit -qm side && git switch -q fresh && git -c core.hooksPath=none merge -q --no-ff side")
	p.stands(p.do("pull", nil), "fresh", "origin/fresh", 3, 0)
	p.stands(p.do("branch", fields{"name": "main"}), "main", "origin/main", 0, 0)
	w.elsewhere("git commit -q --allow-empty -m on")
	w.Sh("git config pull.rebase false && git config pull.ff false")
	p.stands(p.do("pull", nil), "main", "origin/main", 1, 0)
	w.Sh("git branch -qu origin/fresh && git -C " + w.remote + " branch -qD fresh")
	p.refused("pull", nil, "origin no longer has the branch fresh")
	for name, want := range map[string]string{"main": "on the branch main already", " side ": "the branch side exists already", "origin/main": "origin/main exists already"} {
		w.holds(p.server.With("HX-Request: true").Do("POST", "/ui/s/"+p.ID+"/git/create", url.Values{"name": {name}}).Text, `"field":"name"`, want)
	}
	w.holds(w.Sh("git branch"), "* main")
	p.Turn("Where are we?")
	w.holds(w.Model.Last().Text(), "The user did this with git: Switched to main.")
	if w.Exists(w.Outside + "/escaped") {
		t.Error("a hook ran outside the sandbox")
	}
}

func TestAConflictIsFinishedOrAborted(t *testing.T) {
	w := newWorld(t)
	w.elsewhere("echo theirs > a && git commit -qam theirs")
	w.Sh("echo mine > a && git commit -qam mine")
	p := w.person(rig.Settings{})
	if s := p.do("pull", nil); !s.Merging || strings.Join(s.Conflicts, " ") != "a" {
		t.Fatalf("%+v", s)
	}
	p.refused("merge/finish", nil, "still have conflict markers: a")
	w.Sh("git add a")
	p.refused("merge/finish", nil, "still have conflict markers: a")
	p.refused("commit", fields{"message": "x"}, "a merge is under way")
	w.Write("a", "half resolved\n")
	kept := p.server.Must("DELETE", p.Session.Path+"/git/merge", nil).Header.Get("X-Reasonix-Kept")
	w.holds(w.Read("a")+p.server.Must("GET", "/api/v1/kept/"+kept, nil).Text, "mine\n", "half resolved")

	p.do("merge", fields{"name": "origin/main"})
	w.Write("a", "both\n")
	p.stands(p.do("merge/finish", nil), "main", "origin/main", 2, 0)
	w.holds(w.Sh("git show -s --format=%B; git show HEAD:a; git status --short"), "Merge remote-tracking branch 'origin/main'\n", "both", "!Conflicts", "!UU")
}

func TestCommitHooksHaveTmpReformatAndAskForHosts(t *testing.T) {
	w := newWorld(t)
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { w.visits.Add(1) }))
	t.Cleanup(site.Close)
	w.Write(".git/hooks/pre-commit", "#!/bin/sh\nset -e; curl -sf "+site.URL+"; tr a-z A-Z < a > /tmp/formatted; cp /tmp/formatted a; git add a\n")
	w.Write("a", "two\n")
	w.Write("left", "out\n")
	p := w.person(rig.Settings{})
	body := fields{"message": "Shout", "paths": []string{"a"}}
	w.holds(p.answering(p.Session.Path+"/git/commit", body, "wants to connect to "+site.Listener.Addr().String(), "no"), "error")
	if w.visits.Load() > 0 {
		t.Error("the hook got out after a no")
	}
	p.answering(p.Session.Path+"/git/commit", body, "wants to connect", "yes")
	if got := w.Sh("git show HEAD:a; git status --short"); got != "TWO\n?? left\n" {
		t.Errorf("after the commit:\n%s", got)
	}
}

func TestCommitWithThePreCommitTool(t *testing.T) {
	w := newWorld(t)
	w.Write(".pre-commit-config.yaml", "repos:\n- repo: local\n  hooks:\n  - {id: trim, name: trim, language: system, entry: 'sed -i s/[[:blank:]]*$//'}\n")
	w.Write("other", "one\n")
	w.Sh("git add -A && git commit -qm hooks && " + rig.Need(t, "pre-commit") + " install && echo 'two  ' > a && echo two > other")
	p := w.person(rig.Settings{})
	body := fields{"message": "Trim", "paths": []string{"a"}}
	p.refused("commit", body, "a hook changed some of the files", "files were modified by this hook")
	p.do("commit", body)
	if got := w.Sh("git show HEAD:a; git status --short; cat other"); got != "two\n M other\ntwo\n" {
		t.Errorf("after the commit:\n%s", got)
	}
}

func TestCommitsAreSignedAsThePerson(t *testing.T) {
	for format, setUp := range map[string]string{
		"ssh": `mkdir ~/.ssh; ssh-keygen -qt ed25519 -N ` + password + ` -f ~/.ssh/key; echo "tester@example.com $(cat ~/.ssh/key.pub)" > ~/signers
			git config --global gpg.format ssh; git config user.signingkey ~/.ssh/key; git config --global gpg.ssh.allowedSignersFile ~/signers`,
		"gpg": `gpg -q --batch --pinentry-mode loopback --passphrase ` + password + ` --quick-gen-key 'Tester <tester@example.com>' ed25519 sign never
			printf 'pinentry-program /bin/false\n' > ~/.gnupg/gpg-agent.conf; gpgconf --kill gpg-agent`,
	} {
		t.Run(format, func(t *testing.T) {
			w := newWorld(t)
			rig.Need(t, "gpg")
			t.Cleanup(func() { w.Sh("gpgconf --kill gpg-agent") })
			w.Sh("set -e; git config --global commit.gpgsign true; echo two > a; " + setUp)
			p := w.person(rig.Settings{})
			commit := func(passphrase string) string {
				return p.answering(p.Session.Path+"/git/commit", fields{"message": "Signed\n\nWith a body."}, "assphrase", passphrase)
			}
			w.holds(commit("wrong")+w.Sh("git log --format=%s"), "nothing was committed, because signing failed", "!Signed\n")
			w.holds(commit(password), `"subject":"Signed"`)
			if got := w.Sh("git log --format='%G? %an %B'; git status --short"); got != "G Tester Signed\n\nWith a body.\n\nN Tester start\n\n" {
				t.Errorf("the history:\n%s", got)
			}
		})
	}
}

func TestAMessageIsQueuedWhileACommitWaitsForItsPassphrase(t *testing.T) {
	w := newWorld(t)
	w.Sh("mkdir ~/.ssh; ssh-keygen -qt ed25519 -N " + password + " -f ~/.ssh/key; git config --global gpg.format ssh; git config user.signingkey ~/.ssh/key; git config commit.gpgsign true; echo two > a")
	p := w.person(rig.Settings{})
	events := p.Events(0)
	committed := make(chan string, 1)
	go func() {
		committed <- p.server.Do("POST", p.Session.Path+"/git/commit", fields{"message": "Signed"}).Text
	}()
	var running struct {
		Errands []struct {
			ID       string
			Question struct{ ID string }
		}
	}
	for len(running.Errands) == 0 || running.Errands[0].Question.ID == "" {
		json.Unmarshal([]byte(p.server.Must("GET", "/api/v1/errands", nil).Text), &running)
	}
	w.holds(p.server.Must("POST", p.Session.Path+"/messages", fields{"text": "$ git log --format=%s"}).Text, `"queued":true`)
	w.holds(p.server.Do("POST", p.Session.Path+"/undo", nil).Text, "git is at work")
	e := running.Errands[0]
	p.server.Must("POST", "/api/v1/errands/"+e.ID+"/answer", fields{"question": e.Question.ID, "text": password})
	events.Through(event.TurnEnd{})
	w.holds(rig.Await(t, committed, "the commit")+w.output(), `"subject":"Signed"`, "Signed\nstart")
}

func TestCloneAsksForAPasswordAndKeepsNone(t *testing.T) {
	w := newWorld(t)
	address, p := w.forge(), w.person(rig.Settings{})
	const add = "/api/v1/workspaces"
	w.holds(p.answering(add, fields{"path": w.Root + "/", "clone": address}, "Username", "tester", "Password", "wrong"), "Authentication failed")
	w.holds(p.answering(add, fields{"path": w.Root + "/", "clone": address}), "it was stopped")
	if w.Exists(w.Root + "/remote") {
		t.Error("a clone that failed left its folder")
	}
	w.holds(p.answering(add, fields{"path": w.Root + "/", "clone": address}, "Username", "tester", "Password", password), w.Root+"/remote\"")
	p.server.Must("POST", add, fields{"path": w.Root + "/second", "clone": strings.Replace(address, "://", "://tester:"+password+"@", 1)})
	w.holds(w.Read(w.Root+"/second/a")+w.Read(w.Root+"/second/.git/config"), "one", address, "!"+password)
	for want, body := range map[string]fields{
		"is not empty":           {"path": w.Workspace, "clone": address},
		"not the address":        {"path": w.Root + "/third", "clone": "--upload-pack=true"},
		"not a full path":        {"path": "third", "init": true},
		"in the Reasonix home":   {"path": w.Home + "/third", "init": true},
		`"path":"` + w.Root + "": {"path": w.Root + "/third", "init": true},
	} {
		w.holds(p.server.Do("POST", add, body).Text, want)
	}
	w.holds(w.Read(w.Root+"/third/.git/HEAD")+p.server.Must("GET", add, nil).Text, "refs/heads/main", "/third", "/second")
}

func TestOverSSHTheHostKeyAndThePassphraseAreAskedFor(t *testing.T) {
	w := newWorld(t)
	addr := rig.FreeAddr(t)
	w.Sh("mkdir ~/.ssh; cd ~/.ssh; ssh-keygen -qt ed25519 -N " + password + " -f key; ssh-keygen -qt ed25519 -N '' -f host")
	if os.Getuid() == 0 {
		os.MkdirAll("/run/sshd", 0o755) // As root, sshd wants the empty folder that its service would make.
	}
	keys := w.UserHome + "/.ssh/"
	w.Start(w.Program(rig.Need(t, "sshd"), "-D", "-e", "-f", w.Write(w.Root+"/sshd_config", "ListenAddress "+addr+"\nHostKey "+keys+"host\nAuthorizedKeysFile "+keys+
		"key.pub\nPidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nSetEnv HOME="+w.UserHome+"\n"))).Stderr.Await("Server listening")
	// Ssh takes the home from the system's list of users. The setting is one that only this folder gets.
	w.Write(w.UserHome+"/work.cfg", "[core]\nsshCommand = ssh -F none -i "+keys+"key -o IdentitiesOnly=yes -o UserKnownHostsFile="+keys+"known\n")
	host, port, _ := net.SplitHostPort(addr)
	w.Sh("git config --global includeIf.gitdir:" + w.Workspace + "/.path ~/work.cfg; git remote set-url origin ssh://" + host + ":" + port + w.remote + "; git commit -q --allow-empty -m second")
	p := w.person(rig.Settings{})
	w.holds(p.answering(p.Session.Path+"/git/push", nil, "fingerprint", "no"), "Host key verification failed")
	p.answering(p.Session.Path+"/git/push", nil, "fingerprint", "yes", "passphrase", password)
	w.holds(w.pushed(), "main=second")
	w.elsewhere("git commit -q --allow-empty -m theirs")
	p.answering(p.Session.Path+"/git/pull", nil, "passphrase", password)
	w.holds(w.Sh("git log -1"), "theirs")
}

func TestAPersonIsToldOfTheAgentsRemote(t *testing.T) {
	w := newWorld(t)
	w.Sh("git remote remove origin")
	p := w.person(rig.Settings{})
	p.refused("push", nil, "has no remote")
	w.bash(p.Session, "git remote add origin "+w.forge())
	w.holds(p.answering(p.Session.Path+"/git/push", nil, "The agent added the remote origin", "no"), "declined")
	if w.visits.Load() > 0 {
		t.Error("the remote was reached after a no")
	}
}

func TestAWorktreeGetsWhatItNeeds(t *testing.T) {
	w := newWorld(t)
	w.Write("reasonix.toml", "[sandbox]\nforbid_read = [\"hidden.local\"]\n[worktree]\ncopy = [\".env\", \"**/*.local\", \"absent\"]\nsetup = \"echo ran >> count; touch "+w.Outside+"/escaped; cat a\"\n")
	w.Write(".gitignore", ".env\n*.local\nbuilt\n")
	w.Sh("git add -A; git commit -qm settings; mkdir conf; for f in .env conf/db.local hidden.local built new a; do echo changed > $f; done")
	s := w.Serve()
	for carry, want := range map[bool]string{true: "changed\n", false: "one\n"} {
		var made struct{ ID, Dir string }
		json.Unmarshal([]byte(s.Must("POST", "/api/v1/sessions", fields{"worktree": true, "carry": carry}).Text), &made)
		c := s.Session(made.ID)
		c.Turn("One.")
		c.Turn("Two.")
		w.holds(w.Model.Last().Text(), "set-up command was run in "+made.Dir)
		w.holds(w.Sh("cd "+made.Dir+"; ls -A . conf"), ".env", "db.local", "!built", "!hidden.local")
		if a, count := w.Read(made.Dir+"/a"), w.Read(made.Dir+"/count"); a != want || count != "ran\n" || w.Exists(made.Dir+"/new") != carry {
			t.Errorf("with carry %v, a has %q, and the set-up left %q", carry, a, count)
		}
	}
	if w.Exists(w.Outside+"/escaped") || w.Exists("count") {
		t.Error("the set-up command wrote outside its worktree")
	}
}
