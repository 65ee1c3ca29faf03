package mcp

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"reasonix/mcp/internal/oauth"
	"reasonix/providers/phrase"
	"reasonix/tools/sandbox"
)

// The values of Server.Type.
const (
	overStdio = "stdio"
	overHTTP  = "http"
	overSSE   = "sse"
)

// Server says how to reach one server. Its variables are expanded already.
type Server struct {
	Name string
	// Type is "stdio", "http" or "sse".
	Type    string
	Command string
	Args    []string
	Env     map[string]string
	// Dir is the absolute folder that the program starts in, or "" for the workspace.
	Dir     string
	URL     string
	Headers map[string]string
	// HeadersHelper is a shell command that prints more headers as JSON.
	HeadersHelper string
	OAuth         OAuth
	Disabled      bool
	// EnabledTools, unless empty, are the only ones of its tools to offer, less DisabledTools.
	EnabledTools, DisabledTools []string
	// The timeouts to start and for a call are 30 and 300 when zero.
	StartupTimeoutSeconds, CallTimeoutSeconds int
	ToolTimeoutSeconds                        map[string]int
	// Confined, if set, names the boundary that Options.Confine holds it to. It then gets no stored login.
	Confined string
	// Source is the file that declares it, and EnvSource the one that its variables
	// came from, if that matters to Options.Admit.
	Source, EnvSource string
}

// OAuth identifies Reasonix to a server that does not register clients itself.
type OAuth = oauth.Client

// timeout is the limit for a tool, by the server's name for it.
func (d Server) timeout(tool string) time.Duration {
	return time.Duration(cmp.Or(d.ToolTimeoutSeconds[tool], d.CallTimeoutSeconds, 300)) * time.Second
}

// leavesOut reports whether the declaration keeps a tool from being offered.
func (d Server) leavesOut(tool toolSpec) bool {
	names := func(written string) bool {
		return strings.EqualFold(strings.TrimSpace(written), tool.Name) || written == qualify(d.Name, tool.Name)
	}
	return slices.ContainsFunc(d.DisabledTools, names) || len(d.EnabledTools) > 0 && !slices.ContainsFunc(d.EnabledTools, names)
}

// environment is ours less the secrets, plus what the declaration sets.
func (d Server) environment(secrets []string) []string {
	env := sandbox.Environ(secrets)
	for _, name := range slices.Sorted(maps.Keys(d.Env)) {
		env = append(env, name+"="+d.Env[name])
	}
	if d.Dir != "" {
		env = append(env, "PWD="+d.Dir)
	}
	return env
}

// describe words err without the path and query of the address it concerns:
// hosted servers often keep their key there.
func describe(err error) phrase.Phrase {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if address, err := url.Parse(failed.URL); err == nil {
			return phrase.New("cannot reach %s: %v", address.Host, failed.Err)
		}
	}
	return phrase.Of(err)
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}
