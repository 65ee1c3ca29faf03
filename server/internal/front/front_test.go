package front

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-chi/chi/v5"
)

func request(method, target string, headers ...string) *http.Request {
	r := httptest.NewRequest(method, target, nil)
	for _, h := range headers {
		name, value, _ := strings.Cut(h, ": ")
		r.Header.Add(name, value)
	}
	return r
}

func serve(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

var echo = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	io.WriteString(w, r.RemoteAddr+" "+r.URL.Scheme+"://"+r.Host)
})

func TestForwardedHeadersCountOnlyBehindAProxy(t *testing.T) {
	const direct = "192.0.2.1:1234 http://example.com"
	for want, headers := range map[string][]string{
		"192.0.2.3:0 https://box.example:8443": {"X-Forwarded-For: 192.0.2.2, 192.0.2.3", "X-Forwarded-Proto: https", "X-Forwarded-Host: box.example:8443"},
		"[2001:db8::1]:0 https://box.example":  {"X-Forwarded-For: 192.0.2.2", "X-Forwarded-For: 2001:db8::1", "X-Forwarded-Proto: WSS", "X-Forwarded-Host: box.example:443"},
		"192.0.2.2:99 https://outer.example":   {"X-Forwarded-For: 192.0.2.2:99", "X-Forwarded-Proto: https, http", "X-Forwarded-Host: outer.example, inner"},
		direct:                                 {"X-Forwarded-For: unknown", "X-Forwarded-Proto: gopher"},
	} {
		if got := serve(Resolve(true, echo), request("GET", "/", headers...)).Body.String(); got != want {
			t.Errorf("%q gives %s, want %s", headers, got, want)
		}
		if got := serve(Resolve(false, echo), request("GET", "/", headers...)).Body.String(); got != direct {
			t.Errorf("without a proxy, %q gives %s", headers, got)
		}
	}
}

func TestPrefix(t *testing.T) {
	routes := chi.NewRouter()
	for _, pattern := range []string{"/", "/s/{id}", "/api/v1/sessions"} {
		routes.Get(pattern, func(w http.ResponseWriter, r *http.Request) { io.WriteString(w, Prefix(r.Context())+"|"+r.URL.Path) })
	}
	for _, c := range []struct {
		behind                   bool
		base, header, path, want string
	}{
		{false, "", "/agent", "/s/1", "|/s/1"},
		{true, "", "/agent/", "/s/1", "/agent|/s/1"},
		{true, "", "/agent", "/agent/s/1", "/agent|/s/1"},
		{true, "/agent", "/agent", "/s/1", "/agent|/s/1"},
		{true, "/agent", "//other.example", "/s/1", "/agent|/s/1"},
		{true, "", `/"><b>`, "/", "|/"},
		{false, "/a/b", "", "/a/b/s/1", "/a/b|/s/1"},
		{false, "/agent", "", "/agent", "/agent|/"},
		{false, "/agent", "", "/agent/s/a%2Fb", "/agent|/s/a/b"},
		{false, "/agent", "", "/agents/1", "404 page not found\n"},
		{false, "/api", "", "/api/v1/sessions", "/api|/api/v1/sessions"},
		{false, "/api", "", "/api/api/v1/sessions", "/api|/api/v1/sessions"},
		{false, "/s", "", "/s/1", "/s|/s/1"},
	} {
		h := Resolve(c.behind, Unprefix(c.base, routes, routes))
		if got := serve(h, request("GET", c.path, prefixHeader+": "+c.header)).Body.String(); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func FuzzACleanPrefixStaysOnTheSite(f *testing.F) {
	for _, seed := range []string{"", "/", "agent", "/a/b/", "//host", `/\host`, "/a/../b", "https://host", "/a;b", "/%2e%2e", "/a\r\nb", "/@me/x.y"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		prefix, _ := CleanPrefix(raw)
		link, err := (&url.URL{Scheme: "https", Host: "site"}).Parse(prefix + "/page")
		if err != nil || link.String() != "https://site"+prefix+"/page" || strings.ContainsAny(prefix, `"'<>&;%\`) {
			t.Errorf("%q gives %q, which leads to %v (%v)", raw, prefix, link, err)
		}
	})
}

func TestSameOrigin(t *testing.T) {
	for _, c := range []struct {
		method  string
		headers []string
		want    int
	}{
		{"POST", nil, 200},
		{"POST", []string{"Origin: http://example.com"}, 200},
		{"POST", []string{"Origin: http://example.com:81"}, 403},
		{"DELETE", []string{"Origin: null"}, 403},
		{"POST", []string{"Sec-Fetch-Site: same-site"}, 403},
		{"GET", []string{"Sec-Fetch-Site: cross-site"}, 200},
		{"GET", []string{"Upgrade: websocket", "Origin: http://example.com"}, 200},
		{"GET", []string{"Upgrade: websocket", "Origin: http://other.example"}, 403},
	} {
		if got := serve(SameOrigin(echo), request(c.method, "/", c.headers...)).Code; got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestLoopbackOnly(t *testing.T) {
	for host, want := range map[string]int{
		"localhost": 200, "LOCALHOST:8787": 200, "127.0.0.1:1": 200, "[::1]:8787": 200,
		"": 403, "rebound.example": 403, "localhost.example:8787": 403, "127.0.0.1.example": 403, "0.0.0.0:8787": 403,
	} {
		r := request("GET", "/")
		r.Host = host
		if got := serve(LoopbackOnly(echo), r).Code; got != want {
			t.Errorf("%q: got %d", host, got)
		}
	}
}

func TestAWriteWaitsForASlowReaderButNotForOneThatStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer far.Close()
		go func() {
			for range 5 {
				time.Sleep(writeGrace / 2)
				io.CopyN(io.Discard, far, writeChunk)
			}
		}()
		began := time.Now()
		n, err := deadlineConn{near}.Write(make([]byte, 100*writeChunk))
		if took := time.Since(began); n != 5*writeChunk || !errors.Is(err, os.ErrDeadlineExceeded) || took != 5*writeGrace/2+writeGrace {
			t.Errorf("%d bytes in %s, then %v", n, took, err)
		}
	})
}
