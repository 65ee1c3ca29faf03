package sandbox

import (
	"context"
	"crypto/rand"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"reasonix/tools/egress"
	"reasonix/tools/sandbox/internal/ports"
)

// macOS has one loopback. The ports that are open while none of the network's commands runs
// are the machine's, and those that open later are taken to be the commands' own.
type networkState struct {
	running int
	machine []uint16
	// listed is whether the ports could be listed. If not, commands reach only their proxy.
	listed bool
	// suffix names the network's part of the user's temporary and cache folders.
	suffix string
}

// userFolders are where Apple's tools write, whatever TMPDIR says.
var userFolders = sync.OnceValue(func() (folders []string) {
	for _, name := range []string{"DARWIN_USER_TEMP_DIR", "DARWIN_USER_CACHE_DIR"} {
		if out, err := exec.Command("/usr/bin/getconf", name).Output(); err == nil {
			folders = append(folders, realPath(strings.TrimSpace(string(out))))
		}
	}
	return folders
})

func openPorts() []uint16 {
	table, _ := exec.Command("/usr/sbin/netstat", "-an", "-p", "tcp").Output()
	return ports.FromNetstat(string(table))
}

// join counts a command in until it ends. It returns the command's view of the loopback,
// and its folders among the userFolders.
func (n *Network) join(c *Cmd, proxy uint16) (view loopbackView, folders []string, err error) {
	n.mu.Lock()
	if n.running++; n.running == 1 {
		open := openPorts()
		n.listed = slices.Contains(open, proxy)
		n.machine = slices.DeleteFunc(open, func(port uint16) bool { return n.doors[port] })
	}
	if n.suffix == "" {
		n.suffix = "reasonix." + rand.Text()[:10]
	}
	view, folders = loopbackView{proxy: proxy, open: n.listed}, n.folders()
	if n.closed {
		err = errNetworkClosed
	}
	n.mu.Unlock()
	c.atEnd(func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.running--
	})
	view.closed = slices.DeleteFunc(n.machinePorts(), c.layout.of.opens)
	for _, dir := range folders {
		if err == nil {
			err = os.MkdirAll(dir, 0o700)
		}
	}
	return view, folders, err
}

// folders needs mu.
func (n *Network) folders() (folders []string) {
	if n.suffix == "" {
		return nil
	}
	for _, dir := range userFolders() {
		folders = append(folders, filepath.Join(dir, n.suffix))
	}
	return folders
}

// release needs mu.
func (n *Network) release() {
	for _, dir := range n.folders() {
		os.RemoveAll(dir)
	}
}

func (n *Network) machinePorts() []uint16 {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Concat(n.machine, egress.Guarded())
}

func (n *Network) listening() []uint16 {
	n.mu.Lock()
	idle := n.running == 0 || !n.listed
	n.mu.Unlock()
	if idle {
		return nil
	}
	machine := n.machinePorts()
	return slices.DeleteFunc(openPorts(), func(port uint16) bool { return slices.Contains(machine, port) })
}

func (n *Network) dial(ctx context.Context, port uint16) (net.Conn, error) {
	if !slices.Contains(n.listening(), port) {
		return nil, syscall.ECONNREFUSED
	}
	return egress.DialAny(ctx, []netip.Addr{netip.MustParseAddr(egress.Localhost), netip.IPv6Loopback()}, port)
}
