package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"reasonix/server/remote"
	"reasonix/server/remote/forward"
)

// Tunnel keeps a local port tied to the server of one folder on a host.
type Tunnel struct {
	Dialer *remote.Dialer
	// Dir is the folder, as for Survey.
	Dir string
	// Binary is the file to upload. Empty, it is this program or, for another kind
	// of host, reasonix-OS-ARCH beside it.
	Binary string
	// Version is this program's.
	Version string
	// LocalPort is the port to listen on. Zero picks the same one every time.
	LocalPort int
	// Ready is called with the local host:port at first, and again if the server's
	// token has changed. Tell reports progress. Both must be set.
	Ready func(addr string, s Server)
	Tell  func(text string)

	port  *forward.Port
	token string
}

// The pause before reconnecting doubles from the first to the last.
const firstPause, lastPause = 250 * time.Millisecond, 15 * time.Second

// Run connects, and after that reconnects whenever the link drops or the server
// dies. It returns when the context ends, which leaves the server running, or with
// ErrStopped or a failure that another try would not mend.
func (t *Tunnel) Run(ctx context.Context) error {
	defer func() {
		if t.port != nil {
			t.port.Close()
		}
	}()
	var reported string
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		served, err := t.connect(ctx)
		_, lasting := errors.AsType[scriptError](err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case t.port == nil, lasting, errors.Is(err, remote.ErrRefused), errors.Is(err, ErrStopped):
			return err
		case served > lastPause:
			pause = firstPause
		}
		if served > 0 || err.Error() != reported {
			reported = err.Error()
			t.Tell("Reconnecting: " + reported + ".")
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// connect lasts as long as one link. It always fails in the end, and says for how
// long it served.
func (t *Tunnel) connect(ctx context.Context) (served time.Duration, err error) {
	c, err := t.Dialer.Dial(ctx)
	if err != nil {
		return 0, err
	}
	defer c.Close()
	defer context.AfterFunc(ctx, func() { c.Close() })()
	for {
		s, err := t.ensure(ctx, c)
		if err != nil {
			return served, err
		}
		began := time.Now()
		if err := t.route(c, s); err != nil {
			return served, err
		}
		_, err = run(ctx, c, "watch", assign("key", s.key))
		// Another program may take the dead server's port, and must not get its logins.
		t.port.Route(nil)
		if served = time.Since(began); err != nil {
			return served, errors.New("the link dropped, and the work goes on without it")
		}
	}
}

// ensure finds the folder's server, or starts it.
func (t *Tunnel) ensure(ctx context.Context, c *remote.Client) (Server, error) {
	h, err := Survey(ctx, c, t.Dir)
	if err != nil {
		return Server{}, err
	}
	resume := t.port != nil
	s, running := h.Server()
	switch {
	case !h.exists:
		return s, scriptError(fmt.Sprintf("there is no folder %s on the host; create it, or quote a ~ that your own shell would expand", h.Dir))
	case running && s.Addr != "":
		if !resume && t.differs(h, s) {
			t.Tell(fmt.Sprintf("The server there is another build (%s), and is left at its work. To replace it, stop it and connect again.", s.Version))
		}
	default:
		b, err := t.install(ctx, h)
		if err != nil {
			return s, err
		}
		if s, err = h.start(ctx, b, resume); err != nil {
			return s, err
		}
		t.Tell("Started the server in " + s.Dir + ".")
	}
	return s, h.reachable(ctx, s)
}

func (t *Tunnel) differs(h *Host, s Server) bool {
	local, err := t.binaryFor(h)
	if err != nil {
		return s.Version != t.Version
	}
	build, _ := sumOf(os.Open(local))
	return build != s.build
}

func (t *Tunnel) route(c *remote.Client, s Server) (err error) {
	resumed := t.port != nil
	switch {
	case resumed:
	case t.LocalPort == 0:
		t.port, err = forward.ListenStable(t.Dialer.String() + s.Dir)
	default:
		t.port, err = forward.Listen(t.LocalPort)
	}
	if err != nil {
		return fmt.Errorf("%w; choose another local port", err)
	}
	t.port.Route(func() (net.Conn, error) { return c.Dial("tcp", s.Addr) })
	if resumed {
		t.Tell("Connected again.")
	}
	if s.Token != t.token {
		t.token = s.Token
		t.Ready(t.port.Addr(), s)
	}
	return nil
}
