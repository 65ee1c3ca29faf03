package web

import (
	"compress/gzip"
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
	"testing/synctest"
	"time"

	"reasonix/tools"
	"reasonix/tools/sandbox"
)

// person notes what is asked, and denies what crosses the boundary unless lenient.
type person struct {
	tools.Call
	asked []string
}

func watching(lenient bool) (*tools.Call, *person) {
	p := &person{}
	p.Boundary, p.Sources = &sandbox.Boundary{}, slices.Values([]string{})
	p.Authorize = func(_ context.Context, a tools.Action) error {
		p.asked = append(p.asked, fmt.Sprint(a.Target, " ", a.Crosses))
		if a.Crosses && !lenient {
			return errors.New("denied: " + a.Why)
		}
		return nil
	}
	return &p.Call, p
}

func serve(t *testing.T, handler http.HandlerFunc) *url.URL {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	address, _ := url.Parse(server.URL)
	return address
}

func unreached(t *testing.T) *url.URL {
	return serve(t, func(_ http.ResponseWriter, req *http.Request) { t.Errorf("%s was fetched", req.URL) })
}

// staged is a fetcher whose names come from a table and never from DNS.
func staged(proxy *url.URL, names map[string][]string) fetcher {
	return fetcher{proxy: http.ProxyURL(proxy), resolve: func(_ context.Context, _, host string) (ips []netip.Addr, _ error) {
		for _, ip := range names[host] {
			ips = append(ips, netip.MustParseAddr(ip))
		}
		if ips == nil {
			return nil, errors.New("no such host")
		}
		return ips, nil
	}}
}

// fetchGiven fetches an address that the person gave.
func (f fetcher) fetchGiven(t *testing.T, call *tools.Call, address string) (string, error) {
	call.Sources = slices.Values([]string{address})
	return f.fetch(t.Context(), call, fetchArgs{address})
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q in it", err, want)
	}
}

func TestPagesBecomeText(t *testing.T) {
	ascii := strings.Repeat("a", 2000)
	for _, c := range []struct{ kind, body, want string }{
		{"text/html", `<title>Guide</title><style>p{}</style><nav>Menu</nav><h2>Use</h2><p>Call my_func, see <a href="../b">b</a>.<script>x()</script>
			<img src="data:image/png;base64,AAAA"><pre><code class="language-go">a &lt; b</code></pre><table><tr><th>k<tr><td>v</table>`,
			"# Guide\n\n## Use\n\nCall my_func, see [b](ORIGIN/b).\n\n```go\na < b\n```\n\n| k |\n|---|\n| v |"},
		{"text/html", "<title>Same</title><h1>Same</h1>", "# Same"},
		{"text/html", "<meta charset=gbk><p>\xd6\xd0\xce\xc4", "中文"},
		{"text/plain; charset=ISO-8859-1", "\x80 \x93caf\xe9\x94 \x9f", "€ “café” Ÿ"},
		{"text/html", `<meta http-equiv=Content-Type content="text/html; charset=GB2312"><p>` + "\x87\xe5", "囧"},
		{"text/plain; charset=ISO-8859-1", "café", "café"},
		{"text/plain", "\xff\xfeh\x00i\x00", "hi"},
		{"application/json", `["` + ascii + `中文"]`, `["` + ascii + `中文"]`},
		{"text/html; charset=EUC-KR", "\xc7\xd1\xb1\xb9", "한국"},
		{"text/html", "<meta charset=Shift_JIS><p>\x93\xfa\x96\x7b", "日本"},
		{"text/html", "<meta charset=windows-1252><p>caf\xe9", "café"},
		{"text/plain", ascii + "\xd6\xd0\xce\xc4", ascii + "中文"},
		{"application/rss+xml", "<?xml version='1.0' encoding='ISO-8859-1'?><a>caf\xe9</a>", "<?xml version='1.0' encoding='ISO-8859-1'?><a>café</a>"},
		{"text/xml; charset=EUC-KR", `<?xml encoding="latin1"?>` + "\xc7\xd1", `<?xml encoding="latin1"?>한`},
		{"text/markdown", "<b>kept</b>", "<b>kept</b>"},
		{"text/html", "<div id=app></div>", "(The page has no text. It may need JavaScript.)"},
	} {
		origin := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			io.WriteString(w, c.body)
		}).String()
		call, _ := watching(true)
		if got, err := systemFetcher(Options{}).fetch(t.Context(), call, fetchArgs{origin + "/docs/a"}); got != strings.ReplaceAll(c.want, "ORIGIN", origin) || err != nil {
			t.Errorf("%.60q gave %q, %v", c.body, got, err)
		}
	}
}

func TestSmallPagesStaySmall(t *testing.T) {
	for _, page := range []string{
		"<table><tr><td colspan=20000 rowspan=2000>word<tr><td>b</table>",
		"<table><tr>" + strings.Repeat("<td>word", 2000) + strings.Repeat("<tr><td>a", 2000),
		strings.Repeat("<blockquote>", 400) + strings.Repeat("<p>word", 2000),
		strings.Repeat("<ul><li>", 200) + strings.Repeat("<p>word", 2000),
	} {
		if text, err := markdown(t.Context(), page, &url.URL{}); !strings.Contains(text, "word") || len(text) > 20*len(page) {
			t.Errorf("%.40s gave %d bytes, %v", page, len(text), err)
		}
	}
}

func TestTextAroundWhatIsLeftOutIsJoinedUnlessStopped(t *testing.T) {
	const page = "<p>a<!---->b<script>x</script>c<input> <b>d<!---->e</b>"
	if text, err := markdown(t.Context(), page, &url.URL{}); text != "abc **de**" {
		t.Errorf("got %q, %v", text, err)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := markdown(stopped, page, &url.URL{}); err != context.Canceled {
		t.Errorf("got %v", err)
	}
}

func TestOtherAnswers(t *testing.T) {
	origin := serve(t, func(w http.ResponseWriter, req *http.Request) {
		switch req.URL.Path {
		case "/image":
			io.WriteString(w, "GIF89a\x01\x00")
		case "/pdf":
			io.WriteString(w, "%PDF-1.7")
		case "/loop":
			http.Redirect(w, req, "/loop", http.StatusFound)
		case "/file":
			http.Redirect(w, req, "ftp://files.test/a", http.StatusFound)
		case "/endless":
			w.Header().Set("Content-Encoding", "gzip")
			w.Header().Set("Content-Type", "text/plain")
			for zipped := gzip.NewWriter(w); zipped.Flush() == nil; {
				io.WriteString(zipped, strings.Repeat("中", 1<<16))
			}
		default:
			http.Error(w, "try /docs", http.StatusNotFound)
		}
	}).String()
	call, p := watching(true)
	fetch := func(path string) (string, error) {
		return systemFetcher(Options{}).fetch(t.Context(), call, fetchArgs{origin + path})
	}
	for path, want := range map[string]string{"/pdf": "application/pdf", "/loop": "more than 10 times", "/file": "not an http or https address"} {
		_, err := fetch(path)
		wantError(t, err, want)
	}
	text, err := fetch("/missing")
	if wantError(t, err, "404 Not Found"); text != "try /docs\n" {
		t.Errorf("the error page gave %q", text)
	}
	if _, err := fetch("/image"); err != nil || len(p.Images) != 1 {
		t.Errorf("%d images, %v", len(p.Images), err)
	}
	if text, err := fetch("/endless"); err != nil || len(text) > maxBody+100 || !strings.HasSuffix(text, "中\n\n[Incomplete: only the first 5 MB are read.]") {
		t.Errorf("%d bytes, %v", len(text), err)
	}
}

func TestStalledPageKeepsWhatCame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, server := net.Pipe()
		go io.Copy(io.Discard, server)
		time.AfterFunc(time.Second, func() { io.WriteString(server, "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nso far") })
		transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return client, nil }}
		p, err := get(t.Context(), transport, &url.URL{Scheme: "http", Host: "slow.test"}, http.Header{}, timeLimit)
		if err != nil || string(p.body) != "so far" || !strings.Contains(p.cut, "30s ran out") {
			t.Errorf("%+v, %v", p, err)
		}
	})
}

func TestPrivateAddressesNeedAGrant(t *testing.T) {
	secret := unreached(t)
	f := staged(nil, map[string][]string{"127.0.0.1": {"127.0.0.1"}, "localhost": {"127.0.0.1"}, "docs.test": {"::ffff:127.0.0.1"}})
	for _, host := range []string{"127.0.0.1", "localhost", "docs.test", "ｌocalhost", "１２７。0。0。1"} {
		call, _ := watching(false)
		_, err := f.fetchGiven(t, call, "http://"+host+":"+secret.Port())
		wantError(t, err, "this machine or a private network")
	}
}

func TestConnectionGoesToTheJudgedAddress(t *testing.T) {
	origin := serve(t, func(w http.ResponseWriter, req *http.Request) { io.WriteString(w, req.Host) })
	host := "docs.test:" + origin.Port()
	call, p := watching(true)
	text, err := staged(nil, map[string][]string{"docs.test": {"127.0.0.1"}}).fetchGiven(t, call, "http://"+host)
	if text != host || !slices.Equal(p.asked, []string{host + " false", host + " true"}) {
		t.Errorf("%q, %v after %q", text, err, p.asked)
	}
}

// The proxy answers for every host itself, so no request leaves loopback.
func TestEachRedirectIsJudgedBehindAProxy(t *testing.T) {
	var fetched []string
	proxy := serve(t, func(w http.ResponseWriter, req *http.Request) {
		fetched = append(fetched, req.Host)
		if to := req.FormValue("to"); to != "" {
			http.Redirect(w, req, to, http.StatusFound)
		} else {
			io.WriteString(w, "arrived")
		}
	})
	f := staged(proxy, map[string][]string{"inside.test": {"127.0.0.1"}})
	call, p := watching(false)
	text, err := f.fetchGiven(t, call, "http://a.test/?to=http://b.test/")
	if text != "[Redirected to http://b.test/]\n\narrived" || !slices.Equal(p.asked, []string{"a.test false", "b.test false"}) {
		t.Errorf("%q, %v after %q", text, err, p.asked)
	}
	for _, inside := range []string{unreached(t).String(), "http://inside.test/", "http://wiki/"} {
		fetched = nil
		_, err := f.fetchGiven(t, call, "http://a.test/?to="+inside)
		if wantError(t, err, "denied"); !slices.Equal(fetched, []string{"a.test"}) {
			t.Errorf("fetched %q", fetched)
		}
	}
}

func TestOfflineAsksBeforeAnyLookup(t *testing.T) {
	f := staged(unreached(t), nil)
	f.resolve = func(context.Context, string, string) ([]netip.Addr, error) { t.Error("looked up"); return nil, io.EOF }
	f.Offline = true
	call, _ := watching(false)
	_, err := f.fetch(t.Context(), call, fetchArgs{"docs.test/page"})
	wantError(t, err, "network is turned off")
}
