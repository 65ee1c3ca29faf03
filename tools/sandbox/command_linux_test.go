package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"syscall"
	"testing"

	"reasonix/tools/disk"
)

func TestCommandsHoldNoSecretsOrCapabilities(t *testing.T) {
	s := newSite(t, "/var/tmp")
	t.Setenv("TEST_KEY", "very-secret")
	s.SecretEnv = []string{"TEST_KEY"}
	s.equal(s.run("env | grep very-secret || :; grep -sl very-secre[t] /proc/[0-9]*/environ || :; grep CapEff /proc/self/status"), "CapEff:\t0000000000000000\n")
	s.Unconfined = true
	s.equal(s.run("echo ${TEST_KEY-unset}"), "unset\n")
}

func (s *site) listen(network, address string) string {
	listener, err := net.Listen(network, address)
	s.must(err)
	s.Cleanup(func() { listener.Close() })
	return listener.Addr().String()
}

func (s *site) connects(address string) bool {
	_, ok := s.try(`python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1].replace("@", "\0"))' "$1"`, address)
	return ok
}

func TestTheHostsSocketsAreOutOfReach(t *testing.T) {
	s := newSite(t, "/var/tmp")
	t.Setenv("SSH_AUTH_SOCK", s.listen("unix", s.Workspace+"/agent.sock"))
	s.must(os.Symlink(s.listen("unix", s.Workspace+"/editor.sock"), s.Workspace+"/link"))
	for _, path := range []string{s.listen("unix", s.outside+"/service.sock"), s.Workspace + "/agent.sock", "editor.sock", "link"} {
		if s.connects(path) || len(s.denials) != 1 {
			t.Errorf("%s: reached, or refused with %v", path, s.denials)
		}
	}
	if s.connects(s.listen("unix", "@"+s.root)) {
		t.Error("a command reached an abstract socket")
	}
	s.run(`python3 -c 'import os, socket
for bound, name in [("own", "own"), ("/tmp/a", "/tmp/../tmp/a"), ("/dev/shm/a",) * 2, ("\0a",) * 2, ("/tmp/b", "/proc/self/fd/%d/b" % os.open("/tmp", 0))]:
    server = socket.socket(socket.AF_UNIX); server.bind(bound); server.listen()
    socket.socket(socket.AF_UNIX).connect(name)'`)
}

func TestASocketThatAppearsLaterIsOutOfReach(t *testing.T) {
	s := newSite(t, "/var/tmp")
	cmd, err := s.Command(t.Context(), "python3", "-uc", "import socket; print(); socket.socket(socket.AF_UNIX).connect(input())")
	s.must(err)
	input, output, err := cmd.StartPiped()
	s.must(err)
	defer input.Close()
	defer output.Close()
	output.Read(make([]byte, 1))
	fmt.Fprintln(input, s.listen("unix", s.outside+"/late.sock"))
	if err := cmd.Wait(); err == nil || len(cmd.Denials()) != 1 {
		t.Errorf("got %v, %v", err, cmd.Denials())
	}
}

func TestABrokenBackendFailsClosed(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.host(`printf '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1' > bwrap; chmod +x bwrap; cp bwrap ../outside`)
	t.Setenv("PATH", s.Workspace+":"+os.Getenv("PATH"))
	s.equal(s.run("echo real"), "real\n")
	t.Chdir(s.Workspace)
	if status := Probe(); status.Enforcement != Full {
		t.Errorf("got %+v", status)
	}
	t.Setenv("PATH", s.outside+":"+os.Getenv("PATH"))
	for _, s.Net = range []*Network{s.Net, NewNetwork(), nil} {
		cmd, err := s.Command(t.Context(), "touch", "ran")
		s.must(err)
		if err := cmd.Run(); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "uid map") || disk.Exists(s.Workspace+"/ran") {
			t.Errorf("got %v", err)
		}
	}
	if status := probe(); status.Enforcement != Unavailable || !strings.Contains(status.Remedy, "AppArmor") {
		t.Errorf("got %+v", status)
	}
}

func TestASocketThatGoesDuringTheStartFailsNoCommand(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.run("true")
	s.must(os.Mkdir(s.outside+"/run", 0o700))
	listener, err := net.Listen("unix", s.outside+"/run/service.sock")
	s.must(err)
	defer listener.Close()
	s.host(`printf '#!/bin/sh\nrm -rf %s/run; exec %s "$@"' ` + s.outside + ` "$(command -v bwrap)" > ../outside/bwrap; chmod +x ../outside/bwrap`)
	t.Setenv("PATH", s.outside+":"+os.Getenv("PATH"))
	cmd, err := s.Command(t.Context(), "tee", "-a", "ran")
	s.must(err)
	var out strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("once\n"), &out, &out
	s.must(cmd.Run())
	s.equal(out.String()+s.host("cat ran"), "once\nonce\n")
}

func TestOutputThatLooksLikeBubblewrapsIsKept(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.equal(s.run("echo 'bwrap: one' >&2"), "bwrap: one\n")
	s.equal(s.run("echo 'bwrap: one' >&2; echo two"), "bwrap: one\ntwo\n")
}

func TestProbe(t *testing.T) {
	if status := probe(); !reflect.DeepEqual(status, Status{Enforcement: Full, Backend: "bubblewrap"}) {
		t.Errorf("got %+v", status)
	}
}

func TestTheProbeSeesABackendThatDoesNotConfine(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.host(`printf '#!/bin/sh\n[ $1 = --args ] || exec %s "$@"\nshift 3; "$@"; echo {\\"exit-code\\":0} >&3' "$(command -v bwrap)" > ../outside/bwrap; chmod +x ../outside/bwrap`)
	t.Setenv("PATH", s.outside+":"+os.Getenv("PATH"))
	if status := probe(); status.Enforcement != Unavailable || !strings.Contains(status.Problem, "read, write") {
		t.Errorf("got %+v", status)
	}
}

func TestAStubStaysWhileAnyCommandNeedsIt(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.host("git init -q --template=; mkfifo go")
	cmd, err := s.Command(t.Context(), "sh", "-c", "cat go; mkdir -p .git/hooks; touch .git/hooks/pre-commit")
	s.must(err)
	s.must(cmd.Start())
	release, err := os.OpenFile(s.Workspace+"/go", os.O_WRONLY, 0)
	s.must(err)
	s.run("true")
	release.Close()
	if err := cmd.Wait(); err == nil || disk.Exists(s.Workspace+"/.git/hooks") {
		t.Errorf("got %v and %s", err, s.host("ls -R .git"))
	}
}

func TestAMissingWritePathIsAFileOrAFolderByItsName(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.Writable = nil
	for _, name := range []string{"Makefile", ".gitignore", ".eslintrc.json", "src", ".github"} {
		s.Writable = append(s.Writable, s.Workspace+"/"+name)
	}
	s.run("for file in Makefile .gitignore .eslintrc.json src/a .github/a; do echo $file > $file; done")
	s.equal(s.host("cat Makefile .gitignore .eslintrc.json src/a .github/a | xargs echo -n"), "Makefile .gitignore .eslintrc.json src/a .github/a")
}

func TestACommandCreatesTheOneFileThatItMayWrite(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.Writable = []string{s.Workspace + "/docs/new.md", s.Workspace + "/later.go"}
	s.equal(s.run("ls"), "")
	s.run("echo later.go")
	s.equal(s.host("ls"), "")
	if out, ok := s.try("echo words > docs/new.md; touch docs/other.md"); ok {
		t.Errorf("a neighbour was writable: %s", out)
	}
	s.equal(s.host("find . -type f; cat docs/new.md"), "./docs/new.md\nwords\n")
}

func TestCommandsDieWithTheServer(t *testing.T) {
	if workspace := os.Getenv("TEST_WORKSPACE"); workspace != "" {
		b := &Boundary{Workspace: workspace, Writable: []string{workspace}, Unconfined: os.Getenv("TEST_STATE") == "unconfined"}
		if strings.HasSuffix(os.Getenv("TEST_STATE"), "network") {
			b.Net = NewNetwork()
		}
		cmd, _ := b.Command(t.Context(), "sh", "-c", "read -r _; exec > line; sleep 600 & echo up; wait")
		stdin, started := io.Pipe()
		cmd.Stdin = stdin
		cmd.Start()
		started.Write([]byte("\n"))
		cmd.Wait()
		return
	}
	for _, state := range []string{"confined", "unconfined", "still starting", "in a network", "still starting in a network"} {
		s := newSite(t, "/var/tmp")
		if strings.HasPrefix(state, "still starting") {
			s.host(`printf '#!/bin/sh\n[ $1 = --args ] || exec %s "$@"\ncat <&4 >/dev/null; exec > line; echo up; sleep 600' "$(command -v bwrap)" > ../outside/bwrap; chmod +x ../outside/bwrap`)
			t.Setenv("PATH", s.outside+":"+os.Getenv("PATH"))
		}
		s.must(syscall.Mkfifo(s.Workspace+"/line", 0o600))
		server := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		server.Env = append(os.Environ(), "TEST_WORKSPACE="+s.Workspace, "TEST_STATE="+state)
		s.must(server.Start())
		line, err := os.Open(s.Workspace + "/line")
		s.must(err)
		up, _ := bufio.NewReader(line).ReadString('\n')
		s.equal(up, "up\n")
		server.Process.Kill()
		server.Wait()
		io.Copy(io.Discard, line) // ends when no process holds the FIFO
		line.Close()
	}
}
