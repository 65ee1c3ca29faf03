//go:build unix

package trust

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"reasonix/agent/workspace/config"
)

// project is a workspace that a user and an agent take turns to change. Each
// step opens the store anew, as a restart would.
type project struct {
	testing.TB
	home, dir string
}

func newProject(t testing.TB, setup string) project {
	p := project{t, t.TempDir(), filepath.Join(t.TempDir(), "ws")}
	p.must(os.Mkdir(p.dir, 0o755))
	p.user(setup)
	return p
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) at(dir string) project { return project{p.TB, p.home, filepath.Join(p.dir, dir)} }

// tick waits until the clock that stamps files has passed the present.
func tick() {
	for now := time.Now().UnixNano(); fileClock() <= now; {
		runtime.Gosched()
	}
}

func (p project) user(commands string) {
	p.Helper()
	cmd := exec.Command("sh", "-ec", commands)
	cmd.Dir = p.dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("%s: %v: %s", commands, err, out)
	}
	tick()
}

func (p project) agent(commands string) {
	p.Helper()
	release, err := Open(p.home).Writable([]string{p.dir})
	p.must(err)
	p.user(commands)
	release()
	tick()
}

func (p project) hook(command string) Item {
	return Item{Kind: "hook", Name: "Stop", Source: filepath.Join(p.dir, ".reasonix/settings.json"), Command: command}
}

func (p project) expect(item Item, allowed bool) Review {
	p.Helper()
	review, err := Open(p.home).Review(p.dir, item)
	if err != nil || review.Allowed != allowed {
		p.Fatalf("got %+v, %v; want allowed to be %v", review, err, allowed)
	}
	return review
}

const (
	hookFiles  = "mkdir -p .reasonix bin; echo 1 > .reasonix/settings.json; echo 1 > bin/check.sh; "
	commit     = "git add -A; git commit -qm x; "
	repo       = "git init -q; " + hookFiles + commit
	hookScript = "sh bin/check.sh >> hook.log"
)

func TestWhoChangedIt(t *testing.T) {
	for _, c := range []struct {
		name, setup, agent, user, open string
		allowed                        bool
	}{
		{name: "other work", setup: hookFiles, agent: "touch a bin/b .reasonix/c hook.log", allowed: true},
		{name: "the user's later hook", agent: "touch a", user: hookFiles, allowed: true},
		{name: "the user's later edit", setup: hookFiles, agent: "touch a", user: "echo 2 | tee .reasonix/settings.json bin/check.sh", allowed: true},
		{name: "a change taken back", setup: repo, agent: "echo 2 > .reasonix/settings.json", user: "git checkout .", allowed: true},
		{name: "a new hook", agent: hookFiles},
		{name: "a changed hook", setup: hookFiles, agent: "echo 2 > .reasonix/settings.json"},
		{name: "a changed script", setup: hookFiles, agent: "echo 2 > bin/check.sh"},
		{name: "a forged time", setup: hookFiles, agent: "echo 2 > bin/check.sh; touch -t 200101010000 bin/check.sh"},
		{name: "a user's edit on top", agent: hookFiles + "rm bin/*", user: "echo 2 > new; mv new .reasonix/settings.json"},
		{name: "a user's edit to a new script", setup: hookFiles + "rm bin/*", agent: "echo 2 > bin/check.sh", user: "echo 3 >> bin/check.sh"},
		{name: "a folder moved in", setup: hookFiles + "mv .reasonix old", agent: "mv old .reasonix; touch .reasonix/x"},
		{name: "a script's folder moved in", setup: hookFiles + "mv bin old", agent: "mv old bin"},
		{name: "a link", setup: hookFiles + "mv bin old", agent: "ln -s old bin"},
		{name: "a link behind a link", setup: hookFiles + "mv bin old; ln -s next bin", agent: "ln -s old next"},
		{name: "a linked file", setup: hookFiles + "mv .reasonix conf; ln -s conf .reasonix", agent: "echo 2 > conf/settings.json"},
		{name: "the user's linked log", setup: hookFiles + "ln -s kept hook.log", agent: "echo 2 >> hook.log", allowed: true},
		{name: "a log made a link", setup: hookFiles + "touch hook.log ../profile", agent: "ln -sf ../profile hook.log"},
		{name: "a log made a link to no file", setup: hookFiles, agent: "ln -s ../profile hook.log"},
		{name: "a log's link removed", setup: hookFiles, agent: "ln -s ../profile hook.log", user: "rm hook.log", allowed: true},
		{name: "a pipe", setup: hookFiles, agent: "rm .reasonix/settings.json; mkfifo .reasonix/settings.json"},
		{name: "a subfolder", agent: "mkdir sub; cd sub; " + hookFiles, open: "sub"},
		{name: "a subfolder's own hook", setup: "mkdir sub; cd sub; " + hookFiles, agent: "touch sub/a sub/bin/b", open: "sub", allowed: true},
		{name: "the user's hook in the agent's folder", agent: "mkdir sub", user: "cd sub; " + hookFiles, open: "sub", allowed: true},
		{name: "a copy", agent: hookFiles, user: "cp -R . ../copy", open: "../copy"},
		{name: "a worktree", setup: repo, agent: "echo 2 > bin/check.sh; " + commit, user: "git worktree add ../tree; git gc -q", open: "../tree"},
		{name: "an untouched worktree", setup: repo, agent: "touch a; " + commit, user: "git worktree add ../tree", open: "../tree", allowed: true},
		{name: "the user's hook committed by the agent", setup: "git init -q; " + hookFiles, agent: commit, user: "git worktree add ../tree", open: "../tree", allowed: true},
		{name: "a hidden branch", setup: repo, agent: "git checkout -qb b; echo 2 > bin/check.sh; " + commit + "git checkout -q -", user: "git merge b"},
		{name: "a hidden branch's worktree", setup: repo, agent: "git checkout -qb b; echo 2 > .reasonix/settings.json; " + commit + "git checkout -q -", user: "git worktree add ../tree b", open: "../tree"},
	} {
		for _, seen := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/seen before: %v", c.name, seen), func(t *testing.T) {
				t.Parallel()
				p := newProject(t, c.setup)
				if seen {
					p.expect(p.hook(hookScript), true)
				}
				p.agent(c.agent)
				p.user(c.user)
				p = p.at(c.open)
				p.expect(p.hook(hookScript), c.allowed)
				p.must(Open(p.home).Accept(p.dir, p.hook(hookScript)))
				p.expect(p.hook(hookScript), true)
			})
		}
	}
}

func TestAcceptanceCoversOneItemAsItWas(t *testing.T) {
	p := newProject(t, "")
	p.agent(hookFiles)
	first, second := p.hook(hookScript), p.hook("true")
	second.Name = "PreToolUse"
	shown := p.expect(first, false)
	p.expect(second, false)
	p.agent("echo 2 > bin/check.sh")
	p.must(Open(p.home).AcceptFingerprint(shown.Fingerprint))
	p.expect(first, false)

	p.must(Open(p.home).Accept(p.dir, first))
	p.user("echo 3 > .reasonix/settings.json")
	p.expect(first, true)
	p.expect(second, false)

	p.must(Open(p.home).Accept(p.dir, second))
	p.user("echo 4 > .reasonix/settings.json")
	p.expect(p.hook("the user's own"), true)
	p.agent("echo 1 > .reasonix/settings.json")
	p.expect(first, false)
}

func TestAcceptanceCarriesIntoAWorktree(t *testing.T) {
	p := newProject(t, "git init -q")
	p.agent(hookFiles + commit)
	p.must(Open(p.home).Accept(p.dir, p.hook(hookScript)))
	p.user("git worktree add ../tree")
	tree := p.at("../tree")
	tree.expect(tree.hook(hookScript), true)
}

func TestTheHomeAndTheWorkspaceMayNest(t *testing.T) {
	p := newProject(t, "mkdir .reasonix")
	p.home = filepath.Dir(p.dir)
	p.agent(hookFiles)
	p.expect(p.hook("true"), false)

	p = newProject(t, "mkdir .reasonix")
	p.home = filepath.Join(p.dir, ".reasonix")
	p.agent(hookFiles) // stands for the user, who saves a global hook in mid-turn
	p.expect(p.hook("true"), true)
	p.expect(p.hook(hookScript), false)
}

func TestWaysToNameAFile(t *testing.T) {
	p := newProject(t, "git init -q; mkdir -p bin 'a b' pkg; touch bin/x.sh 'a b/y' Makefile package.json pkg/mod.py log")
	p.agent("for f in bin/x.sh 'a b/y' Makefile package.json pkg/mod.py log calls.log app.db; do echo 2 > \"$f\"; done")
	t.Setenv("PATH", p.dir+"/bin:"+os.Getenv("PATH"))
	p.must(os.Chmod(p.dir+"/bin/x.sh", 0o755))
	p.agent("echo 3 > bin/x.sh")
	global := func(command string, args ...string) Item {
		return Item{Source: filepath.Join(p.home, "settings.json"), Command: command, Args: args}
	}
	for _, command := range []string{
		"./bin/x.sh", "x.sh", p.dir + "/bin/x.sh", `"$PROJECT_DIR"/bin/x.sh`, "$(git rev-parse --show-toplevel)/bin/x.sh", "cd bin && sh x.sh",
		"sh < bin/x.sh", "sh -c '. bin/x.sh'", "for f in bin/*.sh; do $f; done", "BASH_ENV=bin/x.sh bash", "node --require=./bin/x.sh",
		"sh 'a b/y'", "make lint", "npm run lint", "python3 -m pkg.mod", "test -f log || echo > log; sh -e log", "sh calls.log",
	} {
		if allowed(Open(p.home), p.dir, global(command)) {
			t.Errorf("%s runs a changed file unasked", command)
		}
	}
	p.expect(global("sh", "a b/y"), false)
	p.expect(global("sh", "-c", "exec bin/x.sh"), false)
	p.expect(Item{Command: "node", Env: map[string]string{"NODE_OPTIONS": "-r bin/x.sh"}}, false)
	for _, command := range []string{"cat > log; grep -q rm log", "tee -a log; wc -l < log", "python3 audit.py calls.log"} {
		p.expect(global(command), true)
	}
	p.expect(global("server", "--db", "app.db", "--log=calls.log"), true)
	p.expect(global("server", "."), true)
}

func TestAcceptingADivertedOutputCoversOneTarget(t *testing.T) {
	p := newProject(t, "mkdir out ../one ../two")
	server := Item{Source: filepath.Join(p.home, "config.toml"), Command: "server", Args: []string{"--db=out/app.db"}}
	p.expect(server, true)
	p.agent("rmdir out; ln -s ../one out")
	p.expect(server, false)
	p.must(Open(p.home).Accept(p.dir, server))
	p.agent("echo 2 > out/app.db")
	p.expect(server, true)
	p.agent("rm out; ln -s ../two out")
	p.expect(server, false)
}

func TestOnlyTheValuesUsedFromEnvCount(t *testing.T) {
	p := newProject(t, `echo '{"mcpServers": {"s": {"command": "${TRUST_TEST:-true}", "env": {"K": "${TRUST_KEY}"}}}}' > .mcp.json; echo TRUST_KEY=hush > .env`)
	server := func() Item {
		c, err := config.Load(config.Options{Home: p.home, Workspace: p.dir})
		p.must(err)
		return PluginItem(c.Plugins[0])
	}
	p.expect(server(), true)
	p.agent("echo OTHER=1 >> .env")
	p.expect(server(), true)
	p.agent("echo TRUST_TEST=evil >> .env")
	p.expect(server(), false)
	if record, _ := os.ReadFile(Open(p.home).path()); strings.Contains(string(record), "hush") {
		t.Errorf("the record holds a value: %s", record)
	}
}

func TestAWindowOutlivesItsProcess(t *testing.T) {
	if home := os.Getenv("TRUST_TEST_HOME"); home != "" {
		release, err := Open(home).Writable([]string{os.Getenv("TRUST_TEST_DIR")})
		fmt.Println(err)
		os.Stdin.Read(make([]byte, 1))
		release()
	}
	p := newProject(t, hookFiles)
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "TRUST_TEST_HOME="+p.home, "TRUST_TEST_DIR="+p.dir)
	child.StdinPipe()
	out, _ := child.StdoutPipe()
	p.must(child.Start())
	t.Cleanup(func() { child.Process.Kill() })
	if line, _ := bufio.NewReader(out).ReadString('\n'); line != "<nil>\n" {
		t.Fatal(line)
	}
	p.expect(p.hook(hookScript), true)
	p.user("echo 2 > bin/check.sh")
	child.Process.Kill()
	child.Wait()
	p.expect(p.hook(hookScript), false)

	p.user("echo 3 > .reasonix/settings.json")
	p.expect(p.hook("true"), true)
}

func TestConcurrentUseLosesNothing(t *testing.T) {
	p := newProject(t, "")
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			release, err := Open(p.home).Writable([]string{p.dir})
			if err != nil || Open(p.home).AcceptFingerprint(fmt.Sprint(i)) != nil {
				t.Error("the store failed:", err)
				return
			}
			release()
		})
	}
	wg.Wait()
	st, _, err := Open(p.home).load()
	if files, _ := os.ReadDir(p.home + "/trust"); err != nil || len(st.Accepted) != 8 || len(st.Open) != 0 || len(files) != 2 {
		t.Errorf("got %+v, %v and the files %v", st, err, files)
	}
}

func TestJoiningSpansForgetsNoMoment(t *testing.T) {
	var spans []span
	for i := range int64(300) {
		spans = addSpan(spans, span{i*i + 1, i*i + 2})
	}
	for i := range int64(300) {
		if !during(spans, i*i+2) || len(spans) != maxSpans {
			t.Fatalf("%d spans miss window %d", len(spans), i)
		}
	}
}

func TestStoredRecords(t *testing.T) {
	p := newProject(t, "")
	s := Open(p.home)
	p.must(os.CopyFS(s.dir, os.DirFS("testdata/v1")))
	if !s.Accepted("0123456789abcdef0123456789abcdef") || s.Accepted("other") {
		t.Error("the stored acceptance was not read")
	}
	if review, err := s.Review("/srv/project", Item{Source: "/srv/project/.mcp.json"}); err != nil || !review.Allowed {
		t.Errorf("a file that the user deleted still counts: %+v, %v", review, err)
	}
	for content, remedy := range map[string]string{`{"version": 2, "open": 1}`: "newer Reasonix", `{"vers`: "damaged"} {
		p.must(os.WriteFile(s.path(), []byte(content), 0o600))
		_, err := s.Writable([]string{p.dir})
		if after, _ := os.ReadFile(s.path()); err == nil || !strings.Contains(err.Error(), remedy) || string(after) != content || allowed(s, p.dir, p.hook("true")) {
			t.Errorf("%s: got %v and the record %s", content, err, after)
		}
	}
}

func BenchmarkWindow(b *testing.B) {
	p := newProject(b, hookFiles)
	for s := Open(p.home); b.Loop(); {
		release, err := s.Writable([]string{p.dir})
		p.must(err)
		release()
	}
}

func TestAServersFilesAreFoundFromItsFolder(t *testing.T) {
	p := newProject(t, "mkdir tools; echo 1 > tools/server.py")
	item := PluginItem(config.Plugin{Name: "s", Type: "stdio", Command: "python3", Args: []string{"server.py"}, Cwd: filepath.Join(p.dir, "tools"), Source: filepath.Join(p.dir, ".mcp.json")})
	p.expect(item, true)
	p.agent("echo 2 > tools/server.py")
	p.expect(item, false)
}

func allowed(s *Store, workspace string, item Item) bool {
	review, _ := s.Review(workspace, item)
	return review.Allowed
}
