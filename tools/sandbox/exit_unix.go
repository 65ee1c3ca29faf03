//go:build unix

package sandbox

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"reasonix/tools/egress"
)

// exit is a running command's way out of its network.
type exit struct {
	*egress.Door
	// life ends with the command, and its cards with that.
	life context.Context
	// port is that of its proxy. Each command has its own, by which a connection is known to be its.
	port uint16
}

// openExit serves the command's proxy on a listener until the command ends.
func (c *Cmd) openExit(n *Network, listener net.Listener) *exit {
	b := c.layout.of
	life, end := context.WithCancel(c.ctx)
	c.atEnd(end)
	e := &exit{life: life, port: c.keepDoor(n, listener), Door: &egress.Door{
		Route: n.route, Loopback: n, Shut: !b.Online, Listed: b.Lists, Refused: c.denials.refused, Desk: c.Desk,
	}}
	if c.Permit != nil {
		e.Permit = c.denials.during(c.Permit)
	}
	go e.Serve(life, listener)
	return e
}

// opens reports whether a port of the machine's loopback is known to pass before anything
// connects to it. Where connections cannot be followed, only these are opened.
func (b *Boundary) opens(port uint16) bool {
	to := egress.Endpoint{Host: egress.Localhost, Port: port}
	return b.Online && !slices.Contains(egress.Guarded(), port) && (b.Lists(to) || b.Granted.Covers(to))
}

// quiet keeps build tools from reporting home, which would raise a card that nobody needs.
var quiet = []string{
	"DO_NOT_TRACK=1", "NEXT_TELEMETRY_DISABLED=1", "NUXT_TELEMETRY_DISABLED=1", "ASTRO_TELEMETRY_DISABLED=1", "GATSBY_TELEMETRY_DISABLED=1",
	"STORYBOOK_DISABLE_TELEMETRY=1", "NG_CLI_ANALYTICS=false", "SCARF_ANALYTICS=false", "YARN_ENABLE_TELEMETRY=0",
	"DOTNET_CLI_TELEMETRY_OPTOUT=1", "CHECKPOINT_DISABLE=1",
}

// environ names the proxy, in place of the user's own. Where connections are followed,
// programs that ignore it get out all the same, and the loopback has no need of it.
// Elsewhere the commonest of those programs are told in their own way.
func (e *exit) environ(env []string, followed bool) []string {
	proxy, direct := fmt.Sprintf("http://%s:%d", egress.Localhost, e.port), ""
	if followed {
		direct = "localhost,127.0.0.1,::1,0.0.0.0"
	}
	env = slices.DeleteFunc(slices.Concat(env, quiet), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToLower(entry), "=")
		return slices.Contains([]string{"npm_config_proxy", "npm_config_https_proxy", "npm_config_noproxy", "cargo_http_proxy", "pip_proxy"}, name)
	})
	// ALL_PROXY is HTTP too, since Python's httpx will not start if it names SOCKS.
	for _, pair := range [][2]string{{"HTTP_PROXY", proxy}, {"HTTPS_PROXY", proxy}, {"ALL_PROXY", proxy}, {"NO_PROXY", direct}} {
		env = append(env, pair[0]+"="+pair[1], strings.ToLower(pair[0])+"="+pair[1])
	}
	if e.Desk != nil {
		env = append(env, fmt.Sprintf("%s=%d", DeskVariable, e.port))
	}
	if followed {
		return env
	}
	var java []string
	for _, scheme := range []string{"http", "https"} {
		java = append(java, fmt.Sprintf("-D%s.proxyHost=%s -D%[1]s.proxyPort=%[3]d", scheme, egress.Localhost, e.port))
	}
	options := strings.Join(java, " ") + " -Daether.connector.http.useSystemProperties=true"
	env = append(env, "NODE_USE_ENV_PROXY=1", extended(env, "MAVEN_OPTS", options), extended(env, "GRADLE_OPTS", options))
	if lookUp(env, "GIT_SSH_COMMAND") == "" && lookUp(env, "GIT_SSH") == "" {
		env = append(env, fmt.Sprintf("GIT_SSH_COMMAND=ssh -o 'ProxyCommand=nc -X 5 -x %s:%d %%h %%p'", egress.Localhost, e.port))
	}
	return env
}
