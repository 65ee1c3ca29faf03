package sandbox

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"reasonix/tools/egress"
)

// site is a scratch machine: a user's home with the Reasonix home in it, a
// workspace and a folder outside.
type site struct {
	*testing.T
	*Boundary
	root, home, state, outside string
	// permit is given to the commands of try, and denials are those of the last one.
	permit   egress.Permit
	denials  []Denial
	jobProxy string
}

// eachSite runs a test with its folders under /tmp, which commands see replaced,
// and elsewhere.
func eachSite(t *testing.T, test func(s *site)) {
	for _, parent := range []string{"/tmp", "/var/tmp"} {
		t.Run(strings.ReplaceAll(parent[1:], "/", "-"), func(t *testing.T) { test(newSite(t, parent)) })
	}
}

func newSite(t *testing.T, parent string) *site {
	root, err := os.MkdirTemp(parent, "sandbox-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(root) })
	s := &site{T: t, root: root, home: root + "/home", state: root + "/home/.reasonix", outside: root + "/outside"}
	s.Boundary = &Boundary{
		Workspace: root + "/ws", Writable: []string{root + "/ws"}, Online: true, Net: NewNetwork(),
		Hidden: []string{s.state}, Readable: []string{s.state + "/skills"}, Tmp: s.state + "/c/1/tmp", Cache: s.state + "/cache",
	}
	t.Cleanup(s.Net.Close)
	for _, dir := range []string{s.Workspace, s.Tmp, s.outside} {
		s.must(os.MkdirAll(dir, 0o777))
	}
	t.Setenv("HOME", s.home)
	t.Setenv("XDG_CONFIG_HOME", "")
	for _, role := range []string{"AUTHOR", "COMMITTER"} {
		t.Setenv("GIT_"+role+"_NAME", "test")
		t.Setenv("GIT_"+role+"_EMAIL", "test@example.com")
	}
	s.host("mkdir $HOME/.reasonix/skills; echo skill > $HOME/.reasonix/skills/a; echo key > $HOME/.reasonix/.env")
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// host runs a script in the workspace as the user would.
func (s *site) host(script string) string {
	s.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = s.Workspace
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// try runs a script in the sandbox and reports whether it succeeded.
func (s *site) try(script string, args ...string) (string, bool) {
	s.Helper()
	cmd, err := s.Command(s.Context(), "sh", append([]string{"-ec", script, "sh"}, args...)...)
	s.must(err)
	var out strings.Builder
	cmd.Stdout, cmd.Stderr, cmd.Permit = &out, &out, s.permit
	err = cmd.Run()
	s.denials = cmd.Denials()
	if _, failed := err.(*ExitError); !failed {
		s.must(err)
	}
	return out.String(), err == nil
}

// run is try for a script that must succeed.
func (s *site) run(script string) string {
	s.Helper()
	out, ok := s.try(script)
	if !ok {
		s.Fatalf("%s failed:\n%s", script, out)
	}
	return out
}

func (s *site) equal(got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("got %q, want %q", got, want)
	}
}

func TestAnOrdinaryCommandWorks(t *testing.T) {
	eachSite(t, func(s *site) {
		s.host("git init -q")
		s.equal(s.run("echo a > /tmp/a; cp /tmp/a a; git add a; git commit -qm one; cat ~/.reasonix/skills/a"), "skill\n")
		s.equal(s.host("git log --format=%s; cat "+s.Tmp+"/a"), "one\na\n")
	})
}

// BenchmarkCommand gives the cost of a start, and that of following a command's calls.
func BenchmarkCommand(b *testing.B) {
	root := b.TempDir()
	if err := exec.Command("git", "init", "-q", root+"/ws").Run(); err != nil {
		b.Fatal(err)
	}
	for _, script := range [][2]string{
		{"echo", "echo"},
		{"10000 writes", "for ((i = 0; i < 10000; i++)); do : > f; done"},
		{"1000 connections", `python3 -Sc 'import socket as s; l = s.create_server(("", 0)); [(s.create_connection(l.getsockname()), l.accept()) and 0 for _ in range(1000)]'`},
	} {
		for _, way := range []string{"observed", "blind"} {
			b.Run(script[0]+"/"+way, func(b *testing.B) {
				boundary := &Boundary{Workspace: root + "/ws", Writable: []string{root + "/ws"}, Hidden: []string{root + "/home"}, Tmp: root + "/home/tmp", Cache: root + "/home/cache", Online: true, Net: NewNetwork()}
				defer boundary.Net.Close()
				boundary.Net.blind = way == "blind"
				for b.Loop() {
					cmd, err := boundary.Command(b.Context(), "bash", "-c", script[1])
					if err == nil {
						err = cmd.Run()
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
