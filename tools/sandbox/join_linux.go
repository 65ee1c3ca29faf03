package sandbox

import (
	"context"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"

	"reasonix/tools/disk"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox/internal/holder"
	"reasonix/tools/sandbox/internal/observe"
)

// firstDoor is the first port tried for a proxy. It lies above those that Linux hands out,
// and one command after another gets the same, which keeps what tools cache by environment.
const firstDoor = 61080

// startInNetwork has the holder start the prepared bubblewrap, and returns its id and
// the further flags for it.
func (c *Cmd) startInNetwork(n *Network, k *covers) (pid int, flags []string, err error) {
	h, err := n.hold(c.ctx, c.layout, c.process.Path)
	if err != nil {
		return 0, nil, err
	}
	e, err := c.openExitIn(n, h)
	if err != nil {
		return 0, nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	c.process.Env = e.environ(c.process.Env, h.Observes)
	if h.Observes {
		flags = c.nameServerFlags()
	} else {
		c.forwardOpenPorts(n, h, e)
	}
	p, err := h.Spawn(c.process, h.Observes)
	if err != nil {
		return 0, nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if h.Observes {
		stop, err := observe.Watch(p.Calls, realPath(c.process.Path), &judge{c, n, e, k}, h)
		if err != nil {
			syscall.Kill(-p.PID, syscall.SIGKILL)
			p.Wait()
			return 0, nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		c.atEnd(stop)
	}
	ended := make(chan struct{})
	spare := context.AfterFunc(c.ctx, func() {
		defer close(ended)
		terminate(p.PID, "")
	})
	c.await = func() error {
		status := p.Wait()
		if !spare() {
			<-ended
		}
		if status == 0 {
			return nil
		}
		return &ExitError{status}
	}
	return p.PID, flags, nil
}

func (c *Cmd) openExitIn(n *Network, h *holder.Holder) (*exit, error) {
	for port := uint16(firstDoor); ; port++ {
		if n.isDoor(port) {
			continue
		}
		if listener, err := h.Listen(onLoopback(port)); err == nil {
			return c.openExit(n, listener), nil
		} else if err != syscall.EADDRINUSE || port == 0 {
			return nil, err
		}
	}
}

// nameServerFlags points the command at the network's own name server, with no search
// domains, which would make a name into another.
func (c *Cmd) nameServerFlags() []string {
	path := realPath("/etc/resolv.conf")
	if !disk.Exists(path) || c.layout.ruleFor(path).access == hidden {
		return nil // Without the file, resolvers ask the loopback.
	}
	content, send, err := os.Pipe()
	if err != nil {
		return nil
	}
	defer send.Close()
	c.atEnd(func() { content.Close() })
	send.WriteString("nameserver " + egress.Localhost + "\n")
	c.process.ExtraFiles = append(c.process.ExtraFiles, content)
	return []string{"--ro-bind-data", strconv.Itoa(2 + len(c.process.ExtraFiles)), path}
}

// forwardOpenPorts brings inside the machine's ports that the command may reach, for a
// kernel on which its connections cannot be followed.
func (c *Cmd) forwardOpenPorts(n *Network, h *holder.Holder, e *exit) {
	for _, port := range n.machinePorts() {
		if !c.layout.of.opens(port) {
			continue
		}
		listener, err := h.Listen(onLoopback(port))
		if err != nil {
			continue // a job has the port
		}
		c.keepDoor(n, listener)
		go e.forward(listener, egress.Endpoint{Host: egress.Localhost, Port: port})
	}
}

func (e *exit) forward(listener net.Listener, to egress.Endpoint) {
	for open := make(chan struct{}, egress.MaxConnections); ; {
		open <- struct{}{}
		near, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer func() { <-open }()
			defer near.Close()
			if far, err := e.Dial(e.life, to); err == nil {
				egress.Splice(e.life, near, far)
			}
		}()
	}
}
