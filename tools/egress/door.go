package egress

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"syscall"

	"reasonix/providers/phrase"
)

// Permit lets a connection go ahead, perhaps after a person has been asked, or says
// why not. Listed is set for an endpoint that needs no asking.
type Permit func(ctx context.Context, to Endpoint, listed bool) error

// Side says who listens on a port of the loopback.
type Side int

// The sides. Where both listen, the conversation's own comes first.
const (
	Nobody Side = iota
	Inside
	Machine
)

// Loopback is a conversation's own.
type Loopback interface {
	Side(port uint16) Side
	Dial(ctx context.Context, port uint16) (net.Conn, error)
}

// Door is one command's way out.
type Door struct {
	Route    *Route
	Loopback Loopback
	// Shut refuses all that would leave, without asking.
	Shut   bool
	Listed func(Endpoint) bool
	// Permit may be nil, and then only what is listed passes.
	Permit Permit
	// Refused hears of each refusal.
	Refused func(*Refusal)
	// Desk, if set, takes over the connections that start with a zero byte, as no proxy's do.
	Desk func(context.Context, net.Conn)
}

// Refusal is the error for a connection that the door did not let through, as against
// one that failed.
type Refusal struct {
	To    Endpoint
	Cause error
}

func (r *Refusal) Error() string { return r.Phrase().String() }
func (r *Refusal) Unwrap() error { return r.Cause }

// Phrase words the refusal.
func (r *Refusal) Phrase() phrase.Phrase {
	return phrase.New("the sandbox refused a connection to %s: %v", r.To, r.Cause)
}

var (
	// ErrShut is why nothing passes while the network is off.
	ErrShut     = phrase.Errorf("the network is turned off in [sandbox]")
	errUnlisted = phrase.Errorf("it is not in [sandbox] allow_hosts")
)

// way is where an admitted connection goes: inside, through the user's proxy, or else
// to the addresses that were judged, so that a name cannot change its answer in between.
type way struct {
	to        Endpoint
	inside    bool
	upstream  *url.URL
	addresses []netip.Addr
}

// Dial connects for a program that did not ask for a proxy. Only HTTPS then takes the
// user's, which as a rule tunnels nothing else.
func (d *Door) Dial(ctx context.Context, to Endpoint) (net.Conn, error) {
	if ip := to.address(); ip.IsValid() && !d.Listed(to) {
		// A mirror that the hosts file has is connected to by its address.
		for _, name := range hostsFileNames(ctx, ip) {
			if named, err := Parse(name, to.Port); err == nil && d.Listed(named) {
				to = named
			}
		}
	}
	if to.Port == 443 {
		return d.connect(ctx, to, "https")
	}
	return d.connect(ctx, to, "")
}

// connect takes the user's proxy for the scheme, if one is given.
func (d *Door) connect(ctx context.Context, to Endpoint, scheme string) (net.Conn, error) {
	w, err := d.admit(ctx, to, scheme)
	if err != nil {
		return nil, err
	}
	return d.take(ctx, w)
}

func (d *Door) take(ctx context.Context, w way) (net.Conn, error) {
	switch {
	case w.inside:
		return d.Loopback.Dial(ctx, w.to.Port)
	case w.upstream != nil:
		return tunnel(ctx, w.upstream, w.to)
	}
	return DialAny(ctx, w.addresses, w.to.Port)
}

func (d *Door) admit(ctx context.Context, to Endpoint, scheme string) (w way, err error) {
	if w.to = to; to.Loopback() {
		switch d.Loopback.Side(to.Port) {
		case Inside:
			return way{to: to, inside: true}, nil
		case Nobody: // A client that waits for its server to start is no matter for a person.
			return w, syscall.ECONNREFUSED
		}
	}
	// This comes before the look-up, which already sends the name out.
	listed := d.Listed(to)
	if err := d.permit(ctx, to, listed); err != nil {
		return w, err
	}
	if scheme != "" {
		if w.upstream, err = d.Route.Upstream(&url.URL{Scheme: scheme, Host: to.String()}); err != nil {
			// The error would quote the setting, password and all.
			return w, errors.New("the proxy variable of the Reasonix server cannot be used")
		}
	}
	if w.addresses, err = d.Route.lookUp(ctx, to, w.upstream != nil); err != nil {
		return w, err
	}
	if err := Barred(to.Port, w.addresses...); err != nil {
		return w, d.refuse(ctx, to, err)
	}
	// A yes to what looked like another machine is no yes to this one.
	for _, ip := range w.addresses {
		if local := At(netip.AddrPortFrom(ip, to.Port)); local.Loopback() && !listed && !to.Loopback() {
			if err := d.permit(ctx, local, d.Listed(local)); err != nil {
				return w, err
			}
		}
	}
	return w, nil
}

func (d *Door) permit(ctx context.Context, to Endpoint, listed bool) error {
	err := to.Barred()
	switch {
	case err != nil:
	case d.Shut:
		err = ErrShut
	case d.Permit != nil:
		err = d.Permit(ctx, to, listed)
	case !listed:
		err = errUnlisted
	}
	if err != nil {
		return d.refuse(ctx, to, err)
	}
	return nil
}

func (d *Door) refuse(ctx context.Context, to Endpoint, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	refusal := &Refusal{to, cause}
	d.Refused(refusal)
	return refusal
}
