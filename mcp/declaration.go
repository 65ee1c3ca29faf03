package mcp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"reasonix/agent/workspace/config"
)

// The values of config.Plugin.Type.
const (
	overStdio = "stdio"
	overHTTP  = "http"
	overSSE   = "sse"
)

// declaration is a server's settings, with the general timeouts filled in.
type declaration struct{ config.Plugin }

func declare(server config.Plugin, general config.Tools) declaration {
	server.StartupTimeoutSeconds = cmp.Or(server.StartupTimeoutSeconds, general.MCPStartupTimeoutSeconds, 30)
	server.CallTimeoutSeconds = cmp.Or(server.CallTimeoutSeconds, general.MCPCallTimeoutSeconds, 300)
	return declaration{server}
}

// timeout is the limit for a tool, by the server's name for it.
func (d declaration) timeout(tool string) time.Duration {
	return time.Duration(cmp.Or(d.ToolTimeoutSeconds[tool], d.CallTimeoutSeconds)) * time.Second
}

// environment is ours less the secrets, plus what the declaration sets.
func (d declaration) environment(secrets []string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(secrets, func(secret string) bool {
			return name == secret || runtime.GOOS == "windows" && strings.EqualFold(name, secret)
		})
	})
	for _, name := range slices.Sorted(maps.Keys(d.Env)) {
		env = append(env, name+"="+d.Env[name])
	}
	return env
}

// describe words err without the path and query of the address it concerns:
// hosted servers often keep their key there.
func describe(err error) string {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if address, err := url.Parse(failed.URL); err == nil {
			return fmt.Sprintf("cannot reach %s: %v", address.Host, failed.Err)
		}
	}
	return err.Error()
}

func isWebAddress(text string) bool {
	address, err := url.Parse(text)
	return err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
}
