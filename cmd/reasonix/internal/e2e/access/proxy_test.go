package access

import (
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// The ways to reach a server under https://HOST/agent.
var fronts = map[string]func(*rig.Rig) *rig.Client{
	"nginx": func(r *rig.Rig) *rig.Client { return r.Nginx(r.Serve("--behind-proxy")) },
	"caddy": func(r *rig.Rig) *rig.Client { return r.Caddy(r.Serve("--behind-proxy")) },
	"nginx, prefix left on": func(r *rig.Rig) *rig.Client {
		s := r.Serve("--behind-proxy", "--base-path", "agent/")
		return r.Nginx(s, "127.0.0.1:8787/;", s.Addr+";", "proxy_set_header X-Forwarded-Prefix /agent;", "")
	},
	"direct TLS": func(r *rig.Rig) *rig.Client {
		cert, key := r.Certificate()
		return r.Serve("--tls-cert", cert, "--tls-key", key, "--base-path", "/agent").Anonymous()
	},
}

func TestATurnStreamsOverTLSUnderASubPath(t *testing.T) {
	for name, front := range fronts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t)
			r.Script(scripted.Reply{Text: "Through the proxy.", Piece: 3})
			client := front(r)
			login := client.Must("POST", "/auth/token", map[string]string{"token": rig.Token})
			if cookie := login.Cookies()[0]; !cookie.Secure || !cookie.HttpOnly || cookie.Path != "/agent" {
				t.Errorf("cookie = %s", cookie)
			}
			client = client.WithCookies(login).With("Origin: " + strings.TrimSuffix(client.URL, "/agent"))
			want(t, "another origin", client.With("Origin: https://localhost:1").Do("POST", sessions, nil), 403, "cross_origin")

			c := client.Create(rig.Settings{})
			live := c.Events(0)
			c.Send("Hello.")
			if text := rig.Streamed(live.Through(event.TurnEnd{})); text != "Through the proxy." {
				t.Errorf("streamed %q", text)
			}
			want(t, "an upload", client.Do("POST", c.Path+"/uploads?name=big.txt", strings.Repeat("text\n", 5_000_000)), 201, "big.txt")
			followLinks(t, client, "/s/"+c.ID)
		})
	}
}

func followLinks(t *testing.T, client *rig.Client, path string) {
	links := regexp.MustCompile(` (href|src|action)="(/[^"#]*)`).FindAllStringSubmatch(client.Must("GET", path, nil).Text, -1)
	if len(links) == 0 {
		t.Error("the page has no links")
	}
	for _, link := range links {
		path, ok := strings.CutPrefix(link[2], "/agent/")
		if !ok {
			t.Errorf("%s leaves the sub-path", link[2])
		} else if link[1] == "src" {
			client.Must("GET", "/"+path, nil)
		}
	}
}

func TestAProxyThatDropsTheUpgradeIsNamed(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	s := r.Serve("--behind-proxy")
	client := logIn(r.Nginx(s, "proxy_set_header Upgrade $http_upgrade;", ""), rig.Token)
	want(t, "the socket", client.With(upgrade...).Do("GET", client.Create(rig.Settings{}).Path+"/events", nil), 426, "remote-box.md")
}

func TestARenewedCertificateIsServedWithoutARestart(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	cert, key := r.Certificate()
	s := r.Serve("--tls-cert", cert, "--tls-key", key)
	// This server is only here to lend its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	private, _ := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)

	r.Write(cert, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw})))
	want(t, "half-way through the renewal", s.Do("GET", "/healthz", nil), 200, "ok")
	r.Write(key, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})))
	response, err := lender.Client().Get(s.URL + "/healthz")
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
}
