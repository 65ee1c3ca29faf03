package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"reasonix/providers/phrase"
	"reasonix/tools"
)

const (
	lookupTimeout = 5 * time.Second
	// dialStagger is how long one address is tried before the next joins in.
	dialStagger = 250 * time.Millisecond
)

// fetcher is web_fetch with its view of the network.
type fetcher struct {
	Options
	proxy   func(*http.Request) (*url.URL, error)
	resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

func systemFetcher(options Options) fetcher {
	return fetcher{Options: options, proxy: http.ProxyFromEnvironment, resolve: net.DefaultResolver.LookupNetIP}
}

// route gets leave to reach address, and returns a transport that connects only
// to the addresses that were judged. A name that resolves differently a moment
// later thus gains nothing.
func (f fetcher) route(ctx context.Context, call *tools.Call, address *url.URL) (*http.Transport, error) {
	host, asked := hostname(address), f.action("web_fetch", address)
	knownPrivate := privateHost(host)
	if knownPrivate {
		asked.Cross(phrase.New("%s is on this machine or a private network", host))
	}
	// This comes before the look-up, which already sends the name out.
	if err := call.Authorize(ctx, asked); err != nil {
		return nil, err
	}
	proxy, err := f.proxy(&http.Request{URL: address})
	if err != nil {
		return nil, err
	}
	lookup, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	ips, err := f.resolve(lookup, "ip", host)
	if err != nil && proxy == nil {
		return nil, fmt.Errorf("cannot find %s: %w", host, err)
	}
	if at := slices.IndexFunc(ips, private); at >= 0 && !knownPrivate {
		asked.Cross(phrase.New("%s leads to %s, which is on this machine or a private network", host, ips[at].Unmap()))
		if err := call.Authorize(ctx, asked); err != nil {
			return nil, err
		}
	}

	transport := &http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true, Proxy: http.ProxyURL(proxy)}
	if proxy == nil {
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) { return dialAny(ctx, ips, port(address)) }
	}
	return transport, nil
}

// dialAny returns the first connection that succeeds, so that a dead IPv6 route
// does not use up the time limit.
func dialAny(ctx context.Context, ips []netip.Addr, port string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	made, failed := make(chan net.Conn), make(chan error, len(ips))
	dial := func(ip netip.Addr) {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(ip.Unmap().String(), port))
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
