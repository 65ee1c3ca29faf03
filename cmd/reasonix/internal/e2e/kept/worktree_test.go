package kept

import (
	"net/http"
	"path"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

// everything leaves one of each kind of work in a worktree, and ends on another branch.
const everything = `echo first > first; git add first; git commit -qm first; git switch -qc idea HEAD~; echo idea > idea; git add idea; git commit -qm idea
git switch -qc last HEAD~; echo staged > a; git add a; echo loose > a; echo new > new; echo SECRET=in-worktree > .env; echo rows > dev.sqlite; mkdir empty node_modules; echo x > node_modules/x
git init -q lib; echo nested > lib/n; git -C lib add n; git -C lib -c user.name=t -c user.email=t@example.com commit -qm nested`

const look = `git branch --show-current; git status --short --ignored | grep -v node_modules; git log --all --format=%s | sort; git show :a; cat a new .env dev.sqlite; ls -d empty; git -C lib log --format=%s`

// inWorktree plays one turn in a conversation with a worktree.
func inWorktree(r *rig.Rig) (s *rig.Server, c *rig.Session, dir string) {
	s = r.Serve()
	c = s.Create(rig.Settings{Worktree: true})
	c.Turn("Work on it")
	return s, c, dirOf(s, c)
}

func dirOf(s *rig.Server, c *rig.Session) string {
	return rig.JSON[struct{ Dir string }](s.Client, "GET", c.Path, nil).Dir
}

func events(s *rig.Server, c *rig.Session) string {
	return s.Must("GET", c.Path+"/export?format=json", nil).Text
}

func TestADiscardedWorktreeComesBackWhole(t *testing.T) {
	r := repository(t, bash(everything), done)
	s, c, dir := inWorktree(r)
	before := r.Sh("cd " + dir + "; " + look)
	id := entryOf(t, s.Must("DELETE", c.Path+"/worktree", nil))
	equal(t, r.Exists(dir), false)
	holds(t, events(s, c), "still in the repository: idea", "installed again: node_modules", "reasonix kept restore "+id)
	equal(t, strings.Join(list(s.Client)[0].Paths, " "), ".env a dev.sqlite lib new")
	shown := s.Must("GET", "/api/v1/kept/"+id, nil).Text
	holds(t, shown, `-one\n+loose`)
	lacks(t, shown, "in-worktree")

	r.Sh("git reflog expire --expire=now --all; git gc -q --prune=now")
	restore(s.Client, id)
	equal(t, dirOf(s, c), dir)
	equal(t, r.Sh("cd "+dir+"; "+look), before)
}

func TestADeletedWorktreeComesBackWithoutItsRepository(t *testing.T) {
	r := repository(t, bash(everything), done)
	s, c, dir := inWorktree(r)
	before := r.Sh("cd " + dir + "; " + look)
	id := entryOf(t, s.Must("DELETE", c.Path, nil))
	equal(t, r.Sh("git worktree list | wc -l; git branch --list 'reasonix/*'"), "1\n")
	r.Sh("rm -rf .git")
	equal(t, r.Run("kept", "restore", id).Code, 0)
	equal(t, r.Sh("cd "+dir+"; "+look), before)
	holds(t, s.Must("GET", "/api/v1/sessions", nil).Text, c.ID)
}

func TestADeletedConversationComesBackWhole(t *testing.T) {
	r := repository(t, scripted.Call("task", args{"prompt": "Look"}), scripted.Text("The subagent's quince."), bash("echo two > a; echo scratch > /tmp/s"), done)
	s := r.Serve()
	c := s.Create(rig.Settings{})
	upload := rig.JSON[args](s.Client, "POST", c.Path+"/uploads?name=notes.txt", "attached words")
	s.Must("POST", c.Path+"/messages", args{"text": "Change the medlar", "attachments": []args{upload}})
	c.Idle()
	stored := func() string {
		return r.Sh("cd " + r.Home + "/conversations; find . -name log.jsonl -o -name s | sort | xargs -r cat")
	}
	found := func() bool { return strings.Contains(s.Must("GET", "/api/v1/search?q=medlar", nil).Text, c.ID) }
	before := stored()
	holds(t, before, "quince", "scratch")

	id := entryOf(t, s.Must("DELETE", c.Path, nil))
	equal(t, r.Sh("ls "+r.Home+"/conversations"), "")
	equal(t, found(), false)
	restore(s.Client, id)
	equal(t, stored(), before)
	equal(t, found(), true)
	equal(t, s.Must("GET", c.Path+"/uploads/"+upload["blob"].(string), nil).Text, "attached words")
	c.Post("undo")
	equal(t, r.Read("a"), "one\n")
	equal(t, s.Do("POST", "/api/v1/kept/"+id+"/restore", nil).StatusCode, http.StatusConflict)

	unused := s.Must("DELETE", s.Create(rig.Settings{Worktree: true}).Path, nil)
	equal(t, unused.Header.Get("X-Reasonix-Kept")+r.Sh("ls "+r.Home+"/worktrees"), "")
}

func TestAMergeCarriesOverOrKeepsAndNames(t *testing.T) {
	r := repository(t, bash(everything), done)
	r.Write(".env", "SECRET=mine\n")
	s, c, dir := inWorktree(r)
	id := entryOf(t, c.Post("worktree/merge"))
	equal(t, r.Sh("cat a new dev.sqlite .env; git -C lib log --format=%s; git status --short; git show reasonix/"+c.ID+":first idea:idea"), "loose\nnew\nrows\nSECRET=mine\nnested\n?? lib/\nfirst\nidea\n")
	holds(t, events(s, c), "copied over: dev.sqlite, lib.", "kept with the worktree: .env.", "still in the repository: idea, reasonix/"+c.ID)
	for _, line := range strings.Split(events(s, c), `"type":`) {
		if strings.HasPrefix(line, `"notice"`) && strings.Contains(line, "The worktree was merged") {
			t.Errorf("the merge is told again, beside the notice of what was kept: %s", line)
		}
	}
	holds(t, events(s, c), "after merging it")

	retried := s.Do("POST", c.Path+"/messages", args{"text": "/retry"})
	holds(t, retried.Status+retried.Text, "409", "twice")

	head := r.Sh("git rev-parse HEAD")
	restore(s.Client, id)
	equal(t, r.Sh("cat "+dir+"/.env dev.sqlite; git rev-parse HEAD"), "SECRET=in-worktree\nrows\n"+head)
}

func TestAMergeThatIsCutShortIsTakenBack(t *testing.T) {
	// Each holds git at another point: committing, half-way through the files, and at the end.
	const wait = `echo > "$(git rev-parse --git-common-dir)/reached"; sleep 600`
	for name, c := range map[string]struct {
		trap   string
		signal syscall.Signal
	}{
		"commit":   {`printf '#!/bin/sh\n%s\n' '` + wait + `' > .git/hooks/pre-commit; chmod +x .git/hooks/*`, syscall.SIGKILL},
		"checkout": {`echo 'z filter=slow' > .git/info/attributes; git config filter.slow.smudge '` + wait + `'`, syscall.SIGKILL},
		"shutdown": {`printf '#!/bin/sh\n%s\n' '` + wait + `' > .git/hooks/post-merge; chmod +x .git/hooks/*`, syscall.SIGTERM},
	} {
		t.Run(name, func(t *testing.T) {
			r := repository(t, bash("echo two > a; mkdir d; echo d > d/d; echo z > z; echo rows > dev.sqlite"), done)
			s, conversation, dir := inWorktree(r)
			const state = "git rev-parse HEAD; git status --short --ignored; ls; cat a; find .git -name '*.lock'"
			before := r.Sh(state)
			r.Sh("mkfifo .git/reached; " + c.trap)
			request, _ := http.NewRequest("POST", s.URL+conversation.Path+"/worktree/merge", nil)
			request.Header = s.Header
			go http.DefaultClient.Do(request)
			r.Sh("timeout 60 cat .git/reached")
			s.Signal(c.signal)
			s.Wait()
			r.Sh("rm -f .git/reached .git/hooks/* .git/info/attributes")

			s = r.Serve()
			conversation = s.Session(conversation.ID)
			equal(t, r.Sh(state), before)
			equal(t, dirOf(s, conversation), dir)
			holds(t, events(s, conversation), "cut short, and has been taken back")
			conversation.Post("worktree/merge")
			equal(t, r.Sh("cat a d/d z dev.sqlite; git status --short"), "two\nd\nz\nrows\n")
		})
	}
}

func TestDiscardInAForkDiscards(t *testing.T) {
	r := repository(t, bash("echo two > a"), done)
	s, c, dir := inWorktree(r)
	other := c.Fork()
	s.Must("DELETE", other.Path, nil)
	equal(t, r.Read(dir+"/a"), "two\n")

	fork := c.Fork()
	s.Must("DELETE", fork.Path+"/worktree", nil)
	equal(t, r.Exists(dir), false)
	equal(t, dirOf(s, c)+dirOf(s, fork), r.Workspace+r.Workspace)
	holds(t, events(s, c), "The worktree was discarded")
	equal(t, strings.Count(events(s, fork), `"type":"notice"`), strings.Count(events(s, c), `"type":"notice"`))
}

func TestAForkFromAnEarlierTurnCanHaveItsFiles(t *testing.T) {
	r := repository(t, bash("echo two > a; git commit -qam two; echo early > early"), done, bash("echo three > a; rm early; mkdir d; echo late > d/late; git add d; git commit -qm late"), done)
	r.Write("mine", "uncommitted\n")
	s := r.Serve()
	c := s.Create(rig.Settings{})
	c.Turn("First")
	c.Turn("Second")
	var second int
	for _, m := range c.Messages() {
		if m.Content == "Second" {
			second = m.Seq
		}
	}
	fork := func(worktree bool) *rig.Session {
		return s.Session(rig.JSON[rig.State](s.Client, "POST", c.Path+"/fork", args{"before": second, "worktree": worktree}).ID)
	}
	holds(t, events(s, fork(false)), "the changes of the later turns remain")
	lacks(t, events(s, c.Fork()), "later turns remain")
	const original = "ls; cat a; git log --format=%s; git status --short --branch"
	before, apart := r.Sh(original), fork(true)
	dir := dirOf(s, apart)
	equal(t, r.Sh("cd "+dir+"; ls; cat a early mine"), "a\nearly\nmine\ntwo\nearly\nuncommitted\n")
	apart.Post("undo")
	equal(t, r.Sh("cd "+dir+"; ls; cat a; git branch --show-current"), "a\nmine\none\nreasonix/"+apart.ID+"\n")
	equal(t, r.Sh(original), before)
}

func TestClearLeavesTheTranscriptAndUndo(t *testing.T) {
	r := repository(t, bash("echo two > a"), scripted.Text("The quince answer."), done, done)
	s := r.Serve()
	c := s.Create(rig.Settings{})
	c.Turn("Begin")
	c.Send("/clear")
	for _, route := range []string{"/s/" + c.ID, c.Path + "/messages", c.Path + "/export", c.Path + "/export?format=json", "/api/v1/search?q=quince"} {
		holds(t, s.Must("GET", route, nil).Text, "quince")
	}
	c.Post("undo")
	equal(t, r.Read("a"), "one\n")
	c.Turn("Next")
	lacks(t, r.Model.Last().Text(), "quince", "Begin")
	equal(t, strings.Join(c.Said(providers.RoleUser), " "), "Begin Next")

	// Going back to before it takes the clearing back too.
	s.Must("POST", c.Path+"/rewind", args{"seq": c.Messages()[0].Seq})
	c.Turn("Anew")
	equal(t, strings.Join(c.Said(providers.RoleUser), " "), "Anew")

	button := regexp.MustCompile(`/ui/s/[^"]*/fork\?before=\d+`).FindString(s.Must("GET", "/s/"+c.ID, nil).Text)
	fork := s.Session(path.Base(form(s, button).Header.Get("HX-Redirect")))
	equal(t, strings.Join(fork.Said(providers.RoleUser), " "), "Begin Next")
}

func TestAMergeCommitsNoSecret(t *testing.T) {
	r := repository(t, bash("echo new > new; echo API_TOKEN=Zq7Kx2Vb9Lm4Tn8Rw3Yc6Hd1 > .env.staging"), done)
	s, c, dir := inWorktree(r)
	refused := s.Do("POST", c.Path+"/worktree/merge", nil)
	holds(t, refused.Text, "nothing was merged", ".env.staging (line 1")
	equal(t, r.Sh("git log --all --oneline -- .env.staging new"), "")

	r.Sh("echo .env.staging >> " + dir + "/.gitignore")
	c.Post("worktree/merge")
	holds(t, r.Read(".env.staging"), "API_TOKEN")
	equal(t, r.Sh("git ls-files .env.staging new"), "new\n")
}
