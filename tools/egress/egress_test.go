package egress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEachHostHasOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"Example.COM.": "example.com:443", "example.com:080": "example.com:80", " sparse+HTTP://u:p@a.test/x?y ": "a.test:80",
		"ssh://git@a.test": "a.test:22", "Bücher.example:81": "xn--bcher-kva.example:81", "my_db:5432": "my_db:5432",
		"localhost:1": "127.0.0.1:1", "app.LOCALHOST:1": "127.0.0.1:1", "[::1]:1": "127.0.0.1:1", "0.0.0.0:1": "127.0.0.1:1",
		"[::ffff:10.0.0.1]:1": "10.0.0.1:1", "2001:DB8::1": "[2001:db8::1]:443",
		"": "", "a b": "", "a\nb:1": "", "a.test:0": "", "a.test:65536": "", "a.test:x": "", "*.a.test": "", "a.test\u202e": "",
		"2130706433": "", "127.1": "", "0x7f.0.0.0x1": "", "0177.0.0.1": "", "a.test..": "", "ftp://a.test": "",
	} {
		if got, err := Parse(text, 443); err == nil && got.String() != want || err != nil && want != "" {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestWhatParsesIsPlainAndParsesToItself(t *testing.T) {
	pieces := rapid.SampledFrom(strings.Split("a|Z|.|:|://|http|@|[|]|::|1|127|0x|%|/|é|。| |*|localhost|-", "|"))
	rapid.Check(t, func(t *rapid.T) {
		e, err := Parse(strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "text"), ""), 443)
		if again, _ := Parse(e.String(), 0); err == nil && (again != e || strings.Trim(e.Host, "abcdefghijklmnopqrstuvwxyz0123456789-_.:") != "") {
			t.Fatalf("%#v became %#v", e, again)
		}
	})
}

func TestLists(t *testing.T) {
	list := ListOf("A.test", "*.b.test", ".c.test:81", "https://d.test/path", "localhost:5432", "*:9000")
	for want, hosts := range map[bool]string{
		true:  "a.test:1 x.b.test:1 y.x.b.test:2 x.c.test:81 d.test:443 127.0.0.1:5432 [::1]:5432 any.test:9000",
		false: "x.a.test:1 b.test:1 evilb.test:1 x.b.test.evil:1 x.c.test:82 d.test:80 127.0.0.1:5433",
	} {
		for host := range strings.FieldsSeq(hosts) {
			if e, _ := Parse(host, 0); list.Covers(e) != want || !ListOf("*").Covers(e) {
				t.Errorf("%s: want %v", host, want)
			}
		}
	}
	for _, text := range []string{"", "*a.test", "a.*.test", "a.test:http", "10.0.0.0/8", "a.test, b.test"} {
		if pattern, err := ParsePattern(text); err == nil {
			t.Errorf("%q was taken as %v", text, pattern)
		}
	}
}

func TestWrappingAnAddressChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := [4]byte{rapid.SampledFrom([]byte{0, 8, 10, 100, 127, 169, 172, 192, 250}).Draw(t, "a"), rapid.SampledFrom([]byte{0, 16, 64, 168, 254}).Draw(t, "b"), 0, rapid.Byte().Draw(t, "d")}
		plain := netip.AddrFrom4(b)
		for _, bytes := range [][16]byte{
			{10: 0xff, 0xff, b[0], b[1], b[2], b[3]},
			{1: 0x64, 0xff, 0x9b, 12: b[0], b[1], b[2], b[3]},
			{0x20, 0x02, b[0], b[1], b[2], b[3]},
		} {
			if wrapped := netip.AddrFrom16(bytes); Private(wrapped) != Private(plain) || (Barred(80, wrapped) != nil) != plain.IsLinkLocalUnicast() {
				t.Fatalf("%s is judged unlike %s", wrapped, plain)
			}
		}
	})
}

// staged is a door whose names come from a table, and whose loopback is the machine's.
type staged struct {
	Door
	// steps has each question and look-up, in order.
	steps []string
}

func (*staged) Side(uint16) Side { return Machine }
func (*staged) Dial(context.Context, uint16) (net.Conn, error) {
	return nil, errors.ErrUnsupported
}

// stage gives a door at which a person says yes to the listed hosts and to those in yes.
func stage(names map[string]string, listed, yes List) *staged {
	s := &staged{}
	s.Door = Door{Loopback: s, Listed: listed.Covers, Refused: func(*Refusal) {}, Route: &Route{
		Upstream: func(*url.URL) (*url.URL, error) { return nil, nil },
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			s.steps = append(s.steps, "look up "+host)
			ip, err := netip.ParseAddr(names[host])
			return slices.DeleteFunc([]netip.Addr{ip}, func(netip.Addr) bool { return err != nil }), err
		},
	}}
	s.Permit = func(_ context.Context, to Endpoint, listed bool) error {
		if !listed {
			if s.steps = append(s.steps, "ask "+to.String()); !yes.Covers(to) {
				return errors.New("no")
			}
		}
		return nil
	}
	return s
}

// This goes no further than admit, which dials nothing.
func TestWhatIsAdmitted(t *testing.T) {
	const server = 7
	Guard(server)
	names := map[string]string{"far.test": "203.0.113.1", "cloud.test": "169.254.0.1", "six.test": "fe80::1", "here.test": "127.0.0.1", "mirror.test": "127.0.0.1"}
	for host, want := range map[string]string{
		"secret.test:443":    "ask secret.test:443: refused",
		"far.test:443":       "ask far.test:443, look up far.test: admitted",
		"mirror.test:80":     "look up mirror.test: admitted",
		"here.test:5432":     "ask here.test:5432, look up here.test, ask 127.0.0.1:5432: refused",
		"169.254.0.1:80":     ": barred",
		"[fd00:ec2::254]:80": ": barred",
		"cloud.test:80":      "look up cloud.test: barred",
		"six.test:80":        "ask six.test:80, look up six.test: barred",
		"localhost:7":        ": barred",
		"127.9.9.9:7":        ": barred",
		"mirror.test:7":      "look up mirror.test: barred",
		"far.test:7":         "ask far.test:7, look up far.test: admitted",
	} {
		for _, proxy := range []*url.URL{nil, {Scheme: "http", Host: "proxy.test"}} {
			s := stage(names, ListOf("mirror.test", "cloud.test", "169.254.0.1", "localhost:7"), ListOf("far.test", "six.test", "here.test"))
			s.Route.Upstream = func(*url.URL) (*url.URL, error) { return proxy, nil }
			to, _ := Parse(host, 0)
			verdict := "admitted"
			if _, err := s.admit(t.Context(), to, "https"); errors.Is(err, ErrBarred) {
				verdict = "barred"
			} else if err != nil {
				verdict = "refused"
			}
			if got := strings.Join(s.steps, ", ") + ": " + verdict; got != want {
				t.Errorf("%s by %v: %s", host, proxy, got)
			}
		}
	}
}

func TestAShutDoorAsksNobody(t *testing.T) {
	s := stage(nil, ListOf("*"), ListOf("*"))
	s.Shut = true
	if _, err := s.admit(t.Context(), Endpoint{"a.test", 443}, ""); !errors.Is(err, ErrShut) || s.steps != nil {
		t.Errorf("got %v after %v", err, s.steps)
	}
}

func serve(t *testing.T, d *Door) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go d.Serve(t.Context(), listener)
	return listener.Addr().String()
}

func TestProxies(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.URL.RawQuery, " ", r.Header.Get("X-Forwarded-For"))
	})
	plain, secure := httptest.NewServer(echo), httptest.NewTLSServer(echo)
	defer plain.Close()
	defer secure.Close()
	for _, scheme := range []string{"http", "socks5"} {
		for _, site := range []*httptest.Server{plain, secure} {
			for _, chained := range []bool{false, true} {
				// Only the last door knows the name, as only a company's proxy may.
				s := stage(map[string]string{"example.com": "127.0.0.1"}, ListOf("example.com"), nil)
				if chained {
					upstream := &url.URL{Scheme: scheme, Host: serve(t, &s.Door)}
					s = stage(nil, ListOf("example.com"), nil)
					s.Route.Upstream = func(*url.URL) (*url.URL, error) { return upstream, nil }
				}
				transport := secure.Client().Transport.(*http.Transport).Clone()
				transport.Proxy = http.ProxyURL(&url.URL{Scheme: scheme, Host: serve(t, &s.Door)})
				get := func(host string) string {
					request, _ := http.NewRequest("GET", strings.Replace(site.URL, "127.0.0.1", host, 1)+"/?a=1;b", nil)
					request.Header.Set("X-Forwarded-For", "me")
					response, err := transport.RoundTrip(request)
					if err != nil {
						return err.Error()
					}
					defer response.Body.Close()
					body, _ := io.ReadAll(response.Body)
					return string(body)
				}
				if got := get("example.com"); got != "a=1;b me" {
					t.Errorf("%s to %s, chained %v: %s", scheme, site.URL, chained, got)
				}
				if got := get("other.test"); !strings.Contains(got, "refused a connection to other.test") && !strings.Contains(got, "Forbidden") && !strings.Contains(got, "not allowed") {
					t.Errorf("%s to another host: %s", scheme, got)
				}
			}
		}
	}
}

func TestTheUsersProxyVariables(t *testing.T) {
	seen := make(chan string, 1)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen <- r.Method + " " + r.Host + " " + r.Header.Get("Proxy-Authorization")
		w.WriteHeader(http.StatusTeapot)
	}))
	defer upstream.Close()
	t.Setenv("HTTPS_PROXY", "http://me:pass@"+upstream.Listener.Addr().String())
	t.Setenv("NO_PROXY", ".inner.test")
	s := stage(map[string]string{"a.inner.test": "203.0.113.1"}, ListOf("*"), nil)
	s.Route.Upstream = SystemRoute().Upstream
	if w, err := s.admit(t.Context(), Endpoint{"a.inner.test", 443}, "https"); err != nil || w.upstream != nil {
		t.Errorf("got %+v, %v", w, err)
	}
	_, err := s.Door.Dial(t.Context(), Endpoint{"outer.test", 443})
	if err == nil || !strings.Contains(err.Error(), "418") || strings.Contains(err.Error(), "pass") {
		t.Fatalf("got %v", err)
	}
	if got := <-seen; got != "CONNECT outer.test:443 Basic bWU6cGFzcw==" {
		t.Errorf("the proxy got %s", got)
	}
}
