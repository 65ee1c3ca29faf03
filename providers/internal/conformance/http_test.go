package conformance

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"reasonix/providers"
)

// TestMain sets up a proxy, since net/http reads the environment only once. It
// never applies to loopback, so the other tests do not see it.
func TestMain(m *testing.M) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, d := range dialects {
			if r.RequestURI == "http://model.invalid/v1"+d.route {
				io.WriteString(w, d.body(hi))
			}
		}
	}))
	defer proxy.Close()
	for name, value := range map[string]string{"HTTP_PROXY": proxy.URL, "NO_PROXY": ""} {
		os.Setenv(name, value)
		os.Setenv(strings.ToLower(name), value)
	}
	m.Run()
}

func TestTheProxyComesFromTheEnvironment(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		if r := ask(t, d.open(t, "http://model.invalid"), hello); r.Content != "Hi." {
			t.Errorf("got %v", r.err)
		}
	})
}

func TestARefusalHasItsCauseAndRemedyAndIsNotRetried(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		for status, want := range map[int]struct {
			fault  providers.Fault
			remedy string
		}{
			400: {providers.FaultRequest, d.model}, 401: {providers.FaultAuth, "ACME_KEY"}, 402: {providers.FaultBalance, "Top it up"},
			403: {providers.FaultAuth, "ACME_KEY"}, 404: {providers.FaultRequest, "base_url"}, 413: {providers.FaultSize, "proxy"},
			429: {providers.FaultRateLimit, "Wait"}, 500: {providers.FaultServer, "again"}, 529: {providers.FaultServer, "again"},
		} {
			s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Retry-After", "7")
				http.Error(w, `{"error":{"message":"Not with\n\u001b[1m`+key+`"}}`, status)
			})
			r := ask(t, d.open(t, s.URL), hello)
			if r.fault() != want.fault || r.err.RetryAfter != 7*time.Second || len(s.seen()) != 1 {
				t.Fatalf("%d: got %#v after %d requests", status, r.err, len(s.seen()))
			}
			for _, part := range []string{"acme", s.URL, "Not with [1m[hidden]", want.remedy} {
				if !strings.Contains(r.err.Error(), part) {
					t.Errorf("%d: %q lacks %q", status, r.err, part)
				}
			}
		}
	})
}

func TestAnAddressThatDoesNotAnswer(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		if r := d.play(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }); r.fault() != providers.FaultStream {
			t.Errorf("hung up: got %#v", r.err)
		}
		s := serve(t, nil)
		s.Close()
		r := ask(t, d.open(t, s.URL, func(c *providers.Config) { c.BaseURL += "?token=" + key }), hello)
		if r.fault() != providers.FaultAddress || !strings.Contains(r.err.Error(), s.URL) {
			t.Errorf("closed: got %#v", r.err)
		}
	})
}

func TestAKeptConnectionThatTheServerClosesIsNoFault(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		var used sync.Map
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if _, again := used.LoadOrStore(r.RemoteAddr, true); again {
				panic(http.ErrAbortHandler)
			}
			io.WriteString(w, d.body(hi))
		})
		p := d.open(t, s.URL)
		for range 3 {
			if r := ask(t, p, hello); r.Content != "Hi." {
				t.Errorf("got %v", r.err)
			}
		}
	})
}

func TestBaseURLsAsPeopleTypeThem(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		for typed, root := range map[string]string{
			"": "/v1", "/": "/v1", "/v1/ ": "/v1", "/v1" + d.route: "/v1", d.route + "/": "", "//": "",
			"/api": "/api/v1", "/api/": "/api", "/paas/v4": "/paas/v4", "/v1beta/openai/": "/v1beta/openai",
		} {
			s := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != root+d.route {
					w.WriteHeader(http.StatusNotFound)
				}
				io.WriteString(w, d.body(hi))
			})
			p := d.open(t, "", func(c *providers.Config) { c.BaseURL = " " + strings.TrimPrefix(s.URL, "http://") + typed })
			first, tries := ask(t, p, hello), len(s.seen())
			if second := ask(t, p, hello); first.err != nil || second.err != nil || len(s.seen()) != tries+1 {
				t.Errorf("%q: %v, %v, %d requests", typed, first.err, second.err, len(s.seen()))
			}
		}
		for _, typed := range []string{"", "ftp://example.invalid", "http://", "two words"} {
			if _, err := providers.New(d.kind, providers.Config{BaseURL: typed}); err == nil || !strings.Contains(err.Error(), "base_url") {
				t.Errorf("%q: got %v", typed, err)
			}
		}
	})
}

func TestHeaders(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		s := serve(t, sends(d.body(hi)))
		ask(t, d.open(t, s.URL, func(c *providers.Config) { c.APIKey, c.Headers = key+"\r\n", map[string]string{"x-team": "blue"} }), hello)
		if r := s.last(); !strings.HasSuffix(r.Header.Get(d.keyHeader), key) || r.Header.Get("X-Team") != "blue" || r.ContentLength != int64(len(r.body)) {
			t.Errorf("got %v, length %d", r.Header, r.ContentLength)
		}
		ask(t, d.open(t, s.URL, func(c *providers.Config) { c.APIKey = "" }), hello)
		if header := s.last().Header; header["Authorization"] != nil || header[d.keyHeader] != nil {
			t.Errorf("without a key: %v", header)
		}
		if r := ask(t, d.open(t, s.URL, func(c *providers.Config) { c.APIKey = "sk-a\nb" }), hello); r.fault() != providers.FaultAuth {
			t.Errorf("a key of two lines: %v", r.err)
		}
	})
}

func TestRedirectsAreFollowedOnlyOnTheSameServer(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		other := serve(t, sends(d.body(hi)))
		redirecting := func(to string) http.HandlerFunc {
			return func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path != "/moved" {
					http.Redirect(w, r, to, http.StatusTemporaryRedirect)
				}
				io.WriteString(w, d.body(hi))
			}
		}
		if r := d.play(t, redirecting(other.URL)); len(other.seen()) > 0 || r.err == nil || !strings.Contains(r.err.Error(), other.URL) {
			t.Errorf("%d requests went there: %v", len(other.seen()), r.err)
		}
		if r := d.play(t, redirecting("/moved")); r.Content != "Hi." {
			t.Errorf("got %v", r.err)
		}
	})
}

func TestACrowdStreamsAtOnceAndKeepsItsConnections(t *testing.T) {
	const crowd = 200
	each(t, func(t *testing.T, d dialect) {
		var arrived atomic.Pointer[sync.WaitGroup]
		s := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			arrived.Load().Done()
			arrived.Load().Wait()
			io.WriteString(w, d.body(hi))
		})
		for range 2 {
			var wave sync.WaitGroup
			arrived.Store(new(sync.WaitGroup))
			arrived.Load().Add(crowd)
			for range crowd {
				wave.Go(func() {
					if r := ask(t, d.open(t, s.URL), hello); r.Content != "Hi." {
						t.Errorf("got %v", r.err)
					}
				})
			}
			wave.Wait()
		}
		// On a busy machine, net/http may give up on a few.
		if n := s.connections.Load(); n >= 2*crowd {
			t.Errorf("%d connections", n)
		}
	})
}

func TestListingModels(t *testing.T) {
	each(t, func(t *testing.T, d dialect) {
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/v1/models" || r.Header.Get(d.keyHeader) == "" {
				w.WriteHeader(http.StatusUnauthorized)
			}
			io.WriteString(w, `{"data":[{"id":"b","max_model_len":32768},{"id":"a"},{"id":"c","meta":{"n_ctx":4096,"n_ctx_train":131072}}]}`)
		})
		models, err := d.open(t, s.URL).(providers.Lister).Models(t.Context())
		if err != nil || !slices.Equal(models, []providers.Model{{ID: "a"}, {ID: "b", Window: 32768}, {ID: "c", Window: 4096}}) {
			t.Errorf("got %v, %v", models, err)
		}
		_, err = d.open(t, s.URL, func(c *providers.Config) { c.APIKey = "" }).(providers.Lister).Models(t.Context())
		if err == nil || !strings.Contains(err.Error(), "needs an API key") {
			t.Errorf("without a key: %v", err)
		}
		_, err = d.open(t, serve(t, sends("<html>")).URL).(providers.Lister).Models(t.Context())
		if err == nil || !strings.Contains(err.Error(), "base_url") {
			t.Errorf("at a web page: %v", err)
		}
	})
}
