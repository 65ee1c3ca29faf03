package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"
	"golang.org/x/net/proxy"
)

const (
	dialTimeout = 30 * time.Second
	// dialStagger is how long one address is tried before the next joins in.
	dialStagger = 250 * time.Millisecond
	// proxiedLookup bounds the look-up of a name that the user's proxy will resolve anyway.
	proxiedLookup = 2 * time.Second
)

// Route is how this machine reaches others.
type Route struct {
	// Resolve looks a name up, and Upstream gives the user's proxy for a URL, or nil.
	Resolve  func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Upstream func(*url.URL) (*url.URL, error)
	// unknown has the names that only the user's proxy can resolve. Where no name
	// server answers, each look-up would otherwise cost the whole wait.
	unknown sync.Map
}

// SystemRoute goes by the machine's resolver and the user's proxy variables.
func SystemRoute() *Route {
	config := httpproxy.FromEnvironment()
	all := cmp.Or(os.Getenv("ALL_PROXY"), os.Getenv("all_proxy"))
	config.HTTPProxy, config.HTTPSProxy = cmp.Or(config.HTTPProxy, all), cmp.Or(config.HTTPSProxy, all)
	return &Route{Resolve: net.DefaultResolver.LookupNetIP, Upstream: config.ProxyFunc()}
}

// lookUp returns the addresses of an endpoint. Behind a proxy there may be none.
func (r *Route) lookUp(ctx context.Context, to Endpoint, proxied bool) ([]netip.Addr, error) {
	switch ip := to.address(); {
	case to.Host == Localhost:
		return []netip.Addr{ip, netip.IPv6Loopback()}, nil
	case ip.IsValid():
		return []netip.Addr{ip}, nil
	case !proxied:
		return r.Resolve(ctx, "ip", to.Host)
	}
	if _, unknown := r.unknown.Load(to.Host); unknown {
		return nil, nil
	}
	brief, cancel := context.WithTimeout(ctx, proxiedLookup)
	defer cancel()
	addresses, err := r.Resolve(brief, "ip", to.Host)
	if err != nil && ctx.Err() == nil && brief.Err() != nil {
		r.unknown.Store(to.Host, true)
	}
	return addresses, ctx.Err()
}

// hostsFileNames returns the names that the hosts file has for an address. It asks no server.
func hostsFileNames(ctx context.Context, ip netip.Addr) []string {
	offline := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) { return nil, errors.ErrUnsupported }}
	names, _ := offline.LookupAddr(ctx, ip.String())
	return names
}

// tunnel connects through the user's proxy.
func tunnel(ctx context.Context, upstream *url.URL, to Endpoint) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if strings.HasPrefix(upstream.Scheme, "socks5") {
		socks, err := proxy.FromURL(upstream, proxy.Direct)
		if err != nil {
			return nil, err
		}
		return socks.(proxy.ContextDialer).DialContext(ctx, "tcp", to.String())
	}
	dial, port := new(net.Dialer).DialContext, "80"
	if upstream.Scheme == "https" {
		dial, port = new(tls.Dialer).DialContext, "443"
	}
	conn, err := dial(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), port)))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: to.String()}, Host: to.String(), Header: http.Header{}}
	if user := upstream.User; user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	request.Write(conn) // a failure shows in the reply
	reader := bufio.NewReader(conn)
	reply, err := http.ReadResponse(reader, request)
	if err == nil && reply.StatusCode/100 != 2 {
		err = fmt.Errorf("the proxy %s answered %s", upstream.Host, reply.Status)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &buffered{Conn: conn, reader: reader}, nil
}

// DialAny returns the first connection that succeeds, so that a dead IPv6 route
// does not use up the time limit.
func DialAny(ctx context.Context, ips []netip.Addr, port uint16) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	made, failed := make(chan net.Conn), make(chan error, len(ips))
	dial := func(ip netip.Addr) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", netip.AddrPortFrom(ip.Unmap(), port).String())
		if err != nil {
			failed <- err
			return
		}
		select {
		case made <- conn:
		case <-ctx.Done():
			conn.Close()
			failed <- ctx.Err()
		}
	}
	err := errors.New("no address to connect to")
	for started, ended := 0, 0; ended < len(ips); {
		if started < len(ips) {
			go dial(ips[started])
			started++
		}
		select {
		case conn := <-made:
			return conn, nil
		case err = <-failed:
			ended++
		case <-time.After(dialStagger):
		}
	}
	return nil, err
}
