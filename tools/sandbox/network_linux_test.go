package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"reasonix/tools/egress"
)

// world is what lies beyond a site's network: one web server on the machine's loopback, to
// which every name leads, and a person who lets through the hosts in yes.
type world struct {
	port string
	yes  egress.List

	mu    sync.Mutex
	steps []string
}

func (s *site) world() *world {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	s.Cleanup(func() { listener.Close() })
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "outside\n") }))
	w := &world{port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}
	s.Net.route.Resolve = func(_ context.Context, _, host string) ([]netip.Addr, error) {
		w.step("look up " + host)
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}
	s.permit = func(_ context.Context, to egress.Endpoint, listed bool) error {
		if listed {
			return nil
		} else if w.step("ask " + to.Host); !w.yes.Covers(to) {
			return errors.New("no")
		}
		return nil
	}
	return w
}

func (w *world) step(step string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.steps = append(w.steps, step)
}

func (w *world) took() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	steps := strings.Join(slices.Compact(w.steps), ", ")
	w.steps = nil
	return steps
}

// clients fetch from the host $1 and the port $2. Only the first three know of proxies.
var clients = map[string]string{
	"http":    `curl -sf --noproxy '' "http://$1:$2"`,
	"tunnel":  `curl -sfp --noproxy '' "http://$1:$2"`,
	"socks":   `curl -sf --noproxy '' --socks5-hostname "${ALL_PROXY#http://}" "http://$1:$2"`,
	"direct":  `curl -sf --noproxy '*' "http://$1:$2"`,
	"bash":    `bash -c 'exec 3<>/dev/tcp/$0/$1 && printf "GET / HTTP/1.0\r\n\r\n" >&3 && tail -1 <&3' "$1" "$2"`,
	"node":    `node -e 'fetch(process.argv[1]).then(r => r.text()).then(t => process.stdout.write(t))' "http://$1:$2"`,
	"python3": `python3 -c 'import socket, sys; s = socket.socket(socket.AF_INET6); s.connect(("::ffff:" + socket.gethostbyname(sys.argv[1]), int(sys.argv[2]))); s.send(b"GET / HTTP/1.0\r\n\r\n"); print(s.makefile().readlines()[-1], end="")' "$1" "$2"`,
}

func TestEveryClientAsksBeforeAnythingLeaves(t *testing.T) {
	s := newSite(t, "/var/tmp")
	w := s.world()
	s.Hosts = func() egress.List { return egress.ListOf("mirror.test") }
	for name, client := range clients {
		if _, err := exec.LookPath("node"); name == "node" && (err != nil || testing.Short()) {
			continue
		}
		for _, c := range []struct {
			host, yes, steps string
			passes           bool
		}{
			{"secret.test", "", "ask secret.test", false},
			{"localhost", "", "ask 127.0.0.1", false},
			{"localhost", "localhost", "ask 127.0.0.1", true},
			{"mirror.test", "", "look up mirror.test", true},
		} {
			w.yes = egress.ListOf(c.yes)
			out, ok := s.try(client, c.host, w.port)
			if steps := w.took(); ok != c.passes || ok && out != "outside\n" || steps != c.steps || ok != (len(s.denials) == 0) {
				t.Errorf("%s to %s: %q after %q, with %v", name, c.host, out, steps, s.denials)
			}
		}
	}
}

func TestWithTheNetworkOffNothingIsAsked(t *testing.T) {
	s := newSite(t, "/var/tmp")
	w := s.world()
	s.Online, s.Hosts = false, func() egress.List { return egress.ListOf("*") }
	for _, name := range []string{"http", "direct"} {
		if out, ok := s.try(clients[name], "a.test", w.port); ok || w.took() != "" || !errors.Is(s.denials[0].Refusal, egress.ErrShut) {
			t.Errorf("%s: %q", name, out)
		}
	}
	s.Net, s.Online = nil, true
	if out, ok := s.try(clients["direct"], "localhost", w.port); ok {
		t.Errorf("with no network at all: %q", out)
	}
}

// serve starts a job that answers each connection on a port of the private loopback.
func (s *site) serve(port string) (stop func()) {
	ctx, cancel := context.WithCancel(s.Context())
	cmd, err := s.Command(ctx, "python3", "-uc", `import os, socket, sys
server = socket.create_server(("127.0.0.1", int(input())))
print(os.environ["HTTP_PROXY"])
while True:
    with server.accept()[0] as client:
        client.recv(4096)
        client.send(b"HTTP/1.0 200 OK\r\n\r\ninside\n")`)
	s.must(err)
	input, output, err := cmd.StartPiped()
	s.must(err)
	fmt.Fprintln(input, port)
	proxy, err := bufio.NewReader(output).ReadString('\n')
	s.must(err)
	s.jobProxy = strings.TrimSpace(proxy)
	return func() {
		cancel()
		cmd.Wait()
		input.Close()
		output.Close()
	}
}

func TestCommandsShareALoopbackThatComesBeforeTheMachines(t *testing.T) {
	s := newSite(t, "/var/tmp")
	w := s.world()
	stop := s.serve(w.port)
	for _, name := range []string{"http", "socks", "direct"} {
		if out, _ := s.try(clients[name], "localhost", w.port); out != "inside\n" || w.took() != "" {
			t.Errorf("%s got %q", name, out)
		}
	}
	if out, ok := s.try(`curl -s --noproxy '' -x "$1" "http://localhost:$2"`, s.jobProxy, w.port); ok {
		t.Errorf("a command used the job's proxy: %q", out)
	}
	ports := s.Net.Ports()
	s.equal(fmt.Sprint(ports), "["+w.port+"]")
	conn, err := s.Net.Dial(t.Context(), ports[0])
	s.must(err)
	fmt.Fprintln(conn, "hello")
	if reply, _ := io.ReadAll(conn); !strings.HasSuffix(string(reply), "inside\n") {
		t.Errorf("got %q", reply)
	}
	conn.Close()

	other := newSite(t, "/var/tmp")
	if out, ok := other.try(clients["direct"], "localhost", w.port); ok {
		t.Errorf("another conversation got %q", out)
	}
	stop()
	if _, err := s.Net.Dial(t.Context(), ports[0]); err == nil || len(s.Net.Ports()) > 0 {
		t.Error("Dial reached the machine's port")
	}
}

func TestAPortThatNobodyHasIsRefusedWithoutAsking(t *testing.T) {
	s := newSite(t, "/var/tmp")
	w := s.world()
	s.equal(s.run(`for proxy in '' '*'; do curl -s --noproxy "$proxy" http://localhost:1 || echo failed; done`), "failed\nfailed\n")
	if steps := w.took(); steps != "" || len(s.denials) > 0 {
		t.Errorf("got %q, %v", steps, s.denials)
	}
}

func TestWhatACommandSendsAsItEndsArrives(t *testing.T) {
	s := newSite(t, "/var/tmp")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	defer listener.Close()
	s.Hosts = func() egress.List { return egress.ListOf("localhost") }
	s.run(`bash -c 'seq 9999 > /dev/tcp/` + strings.Replace(listener.Addr().String(), ":", "/", 1) + `'`)
	conn, err := listener.Accept()
	s.must(err)
	got, _ := io.ReadAll(conn)
	s.equal(string(got), s.host("seq 9999"))
}

func TestAKernelThatCannotObserveStillConfines(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.Net.blind = true
	w := s.world()
	w.yes = egress.ListOf("localhost")
	if out, ok := s.try(clients["direct"], "localhost", w.port); ok || s.connects(s.listen("unix", s.outside+"/service.sock")) {
		t.Errorf("got %q", out)
	}
	s.equal(s.run(`curl -s http://localhost:`+w.port), "outside\n")
	s.Granted = egress.ListOf("localhost:" + w.port)
	if out, _ := s.try(clients["bash"], "127.0.0.1", w.port); out != "outside\n" {
		t.Errorf("a granted port gave %q", out)
	}
	if _, ok := s.try("curl -sf http://secret.test"); ok || len(s.denials) != 1 {
		t.Errorf("got %v", s.denials)
	}
}

func TestAHolderThatIsKilledEndsItsJobsAndIsReplaced(t *testing.T) {
	s := newSite(t, "/var/tmp")
	cmd, err := s.Command(t.Context(), "sleep", "600")
	s.must(err)
	s.must(cmd.Start())
	children := s.host(fmt.Sprintf("for pid in $(cat /proc/%d/task/*/children); do grep -qs reasonix-net /proc/$pid/comm && echo $pid; done; :", os.Getpid()))
	pid, err := strconv.Atoi(strings.TrimSpace(children))
	s.must(err)
	s.must(syscall.Kill(pid, syscall.SIGKILL))
	if exit, ok := errors.AsType[*ExitError](cmd.Wait()); !ok || !exit.Signaled() {
		t.Errorf("got %v", exit)
	}
	s.Net.held().Close()
	s.equal(s.run("echo again"), "again\n")
}

func TestNoKindOfSocketOrCallIsAWayRound(t *testing.T) {
	s := newSite(t, "/var/tmp")
	s.equal(s.run(`python3 -c 'import ctypes, errno, socket
try: socket.socket(socket.AF_VSOCK)
except OSError as e: print(errno.errorcode[e.errno])
ctypes.CDLL(None, use_errno=True).syscall(425, 0, 0)
print(errno.errorcode[ctypes.get_errno()])'`), "EAFNOSUPPORT\nENOSYS\n")
	if runtime.GOARCH != "amd64" || testing.Short() {
		return
	}
	s.must(os.WriteFile(s.Workspace+"/dial.s", []byte(`.globl _start
_start: mov $359, %eax; mov $1, %ebx; mov $1, %ecx; xor %edx, %edx; int $0x80
	push $110; push $address; push %eax; mov $102, %eax; mov $3, %ebx; mov %esp, %ecx; int $0x80
	mov %eax, %ebx; neg %ebx; mov $1, %eax; int $0x80
address: .short 1; .asciz "a.sock"; .fill 110
`), 0o600))
	if _, built := s.try("as --32 -o dial.o dial.s && ld -m elf_i386 -o dial dial.o"); !built || !strings.HasPrefix(s.host("./dial 2>&1 || echo $?"), "2\n") {
		t.Skip("no 32-bit program can be built and run here")
	}
	s.equal(s.run(`python3 -c 'import os, socket; s = socket.socket(socket.AF_UNIX); s.bind("a.sock"); s.listen(); os.system("./dial; echo $?; rm a.sock")'`), "0\n")
	s.listen("unix", s.Workspace+"/a.sock")
	s.equal(s.run("./dial || echo $?"), fmt.Sprintln(int(syscall.EACCES)))
}
