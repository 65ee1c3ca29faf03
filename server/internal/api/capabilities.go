package api

import (
	"net/http"
	"strings"

	"reasonix/agent/workspace/permission"
	"reasonix/server/internal/reply"
	"reasonix/tools/sandbox"
)

// offered is what a client may rely on. The first name is shared with the npm
// package's server; the second is this API.
var offered = []string{"permission-presets-v1", "api-v1"}

// Advertise sets the headers that tell a client what it has logged in to.
func Advertise(w http.ResponseWriter) {
	w.Header().Set("X-Reasonix-Serve-Capabilities", strings.Join(offered, ","))
	w.Header().Set("X-Reasonix-Sandbox-Enforcement", string(sandbox.Probe().Enforcement))
}

func (a api) capabilities(w http.ResponseWriter, _ *http.Request) error {
	Advertise(w)
	return reply.OK(w, struct {
		Version      string              `json:"version"`
		Capabilities []string            `json:"capabilities"`
		Presets      []permission.Preset `json:"presets"`
		Sandbox      sandbox.Status      `json:"sandbox"`
	}{a.version, offered, permission.Presets(), sandbox.Probe()}, nil)
}
