package rig

import (
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"strings"
)

// Nginx puts a real nginx in front of a server that was started with
// --behind-proxy, configured as the manual says: TLS, and the sub-path /agent.
// It returns a client that goes through it and is not logged in. Edits are pairs
// of old and new text in the manual's config.
func (r *Rig) Nginx(s *Server, edits ...string) *Client {
	r.t.Helper()
	return r.NginxWith(s, "", edits...)
}

// NginxWith is Nginx with more lines after the manual's, which are edited likewise.
func (r *Rig) NginxWith(s *Server, more string, edits ...string) *Client {
	r.t.Helper()
	addr := FreeAddr(r.t)
	site := r.fromManual("nginx", more, s, append(edits, "listen 443", "listen "+addr, "server_name example.com", "server_name localhost"))
	// The default folders for spilled bodies are root's.
	var folders string
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		folders += fmt.Sprintf("%s_temp_path %s/nginx;\n", kind, r.Root)
	}
	conf := r.Write(filepath.Join(r.Root, "nginx.conf"), fmt.Sprintf(
		"daemon off; master_process off; pid %s/nginx.pid; error_log stderr notice;\nevents {}\nhttp {\naccess_log off;\n%s%s}\n",
		r.Root, folders, site))
	// nginx announces its version once it has bound the port.
	r.Start(r.Program(Need(r.t, "nginx"), "-c", conf, "-e", "stderr")).Stderr.Await(`\[notice\].* nginx/`)
	return r.through(addr)
}

// Caddy is Nginx with the manual's config for Caddy.
func (r *Rig) Caddy(s *Server) *Client {
	r.t.Helper()
	return r.CaddyWith(s, "")
}

// CaddyWith is Caddy with more lines after the manual's.
func (r *Rig) CaddyWith(s *Server, more string) *Client {
	r.t.Helper()
	addr := FreeAddr(r.t)
	_, port, _ := net.SplitHostPort(addr)
	site := r.fromManual("caddyfile", more, s, []string{"example.com {", "localhost:" + port + " {\nbind 127.0.0.1"})
	conf := r.Write(filepath.Join(r.Root, "Caddyfile"), "{\nadmin off\nauto_https off\n}\n"+site)
	r.Start(r.Program(Need(r.t, "caddy"), "run", "--config", conf, "--adapter", "caddyfile")).Stderr.Await("serving initial configuration")
	return r.through(addr)
}

func (r *Rig) through(addr string) *Client {
	return NewClient(r.t, "https://"+strings.Replace(addr, "127.0.0.1", "localhost", 1)+"/agent")
}

// fromManual returns the manual's code block in a language, pointed at s.
func (r *Rig) fromManual(language, more string, s *Server, edits []string) string {
	r.t.Helper()
	manual := r.Read(filepath.Join(Source(r.t), "docs", "remote-box.md"))
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(manual)
	if block == nil {
		r.t.Fatalf("the manual has no %s block", language)
	}
	cert, key := r.Certificate()
	edits = append(edits, "127.0.0.1:8787", s.Addr, "/etc/ssl/example.com/cert.pem", cert, "/etc/ssl/example.com/key.pem", key)
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(block[1], edits[i]) {
			r.t.Fatalf("the manual's %s block has no %q", language, edits[i])
		}
	}
	return strings.NewReplacer(edits...).Replace(block[1] + more)
}
