package doctor

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/bcrypt"

	"reasonix/agent/workspace/config"
)

func variable(name string) string { return cmp.Or(os.Getenv(name), os.Getenv(strings.ToLower(name))) }

// outgoingProxy checks the variables that requests to models obey.
func outgoingProxy() []Check {
	var checks []Check
	for _, name := range []string{"HTTPS_PROXY", "HTTP_PROXY"} {
		value := variable(name)
		if value == "" {
			continue
		}
		if !strings.Contains(value, "://") {
			value = "http://" + value
		}
		// Only the scheme and host are shown, since the rest may hold a password.
		proxy, err := url.Parse(value)
		if err != nil || proxy.Host == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
			checks = append(checks, Check{"proxy", Failed, name + " is not a proxy's address", "Set it to http://host:port or socks5://host:port, or unset it."})
		} else {
			checks = append(checks, Check{"proxy", OK, fmt.Sprintf("%s is %s://%s, except for loopback and NO_PROXY", name, proxy.Scheme, proxy.Host), ""})
		}
	}
	if variable("HTTPS_PROXY") == "" && variable("ALL_PROXY")+variable("HTTP_PROXY") != "" {
		return append(checks, Check{"proxy", Warning, "requests to https addresses go direct: ALL_PROXY and HTTP_PROXY do not apply to them", "Set HTTPS_PROXY too."})
	}
	if len(checks) == 0 {
		return []Check{{"proxy", OK, "none; requests go direct", ""}}
	}
	return checks
}

// serving checks [serve]: the login, and what stands between it and a browser.
func serving(s config.Serve) []Check {
	const name = "reverse proxy"
	host, _, err := net.SplitHostPort(s.Addr)
	if err != nil {
		return []Check{{"serve", Failed, fmt.Sprintf("serve.addr %q is no address to listen on", s.Addr), "Give a host and a port, such as 127.0.0.1:8787."}}
	}
	local := host == "localhost" || net.ParseIP(host).IsLoopback()
	checks := []Check{login(s, local)}
	if s.TLSCert+s.TLSKey != "" {
		checks = append(checks, certificate(s))
	}
	switch {
	case s.BehindProxy && !local:
		return append(checks, Check{name, Warning, "forwarded headers are believed, yet other machines can reach " + s.Addr + " and forge them",
			"Listen on 127.0.0.1, or let only the proxy reach that port."})
	case s.BehindProxy:
		return append(checks, Check{name, OK, "forwarded headers are believed; the proxy must pass WebSocket upgrades (docs/remote-box.md)", ""})
	case !local && s.TLSCert == "":
		return append(checks, Check{name, Warning, "other machines connect to " + s.Addr + " over plain HTTP, where logins can be read",
			"Set serve.tls_cert and serve.tls_key, or put a proxy in front and set serve.behind_proxy (docs/remote-box.md)."})
	case s.BasePath != "":
		return append(checks, Check{name, Warning, "serve.base_path is set, but forwarded headers are ignored", "If a proxy is in front, set serve.behind_proxy = true."})
	}
	return append(checks, Check{name, OK, "none; forwarded headers are ignored", ""})
}

func login(s config.Serve, local bool) Check {
	switch _, badHash := bcrypt.Cost([]byte(s.PasswordHash)); {
	case s.AuthMode == "none" && (!local || s.BehindProxy):
		return Check{"serve", Failed, "a server without a login starts only on loopback, and not behind a proxy", `Set serve.auth_mode to "token" or "password".`}
	case s.AuthMode == "password" && badHash != nil:
		return Check{"serve", Failed, "the login is by password, but serve.password_hash holds no bcrypt hash", "Put there what `reasonix serve --hash-password` prints."}
	}
	return Check{"serve", OK, fmt.Sprintf("%s, login: %s", s.Addr, s.AuthMode), ""}
}

func certificate(s config.Serve) Check {
	pair, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
	if err != nil {
		return Check{"tls", Failed, err.Error(), "Name a PEM certificate in serve.tls_cert, and its key in serve.tls_key."}
	}
	until := pair.Leaf.NotAfter.Format(time.DateOnly)
	if time.Now().After(pair.Leaf.NotAfter) {
		return Check{"tls", Failed, "the certificate expired on " + until, "Renew " + s.TLSCert + "."}
	}
	return Check{"tls", OK, "the certificate is valid until " + until, ""}
}
