package npm

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/workspace/internal/tomldoc"
)

// Switches are the keys that switch an MCP server off when they are false: the npm
// package's, and that of other clients.
func Switches() []string { return []string{"auto_start", "enabled"} }

// TakeSwitches removes those keys from an entry, and reports whether the server is on.
// A value that does not plainly say so leaves it off.
func TakeSwitches(entry table) bool {
	on := true
	for _, key := range Switches() {
		if value := tomldoc.Take(entry, key); value != nil {
			on = on && slices.Contains([]string{"true", "1", "yes", "on"}, strings.ToLower(fmt.Sprint(value)))
		}
	}
	return on
}

// ActivationFile, in the home, notes the MCP servers that a person has switched on or off.
const ActivationFile = "mcp-activation.json"

// Activation is the content of an ActivationFile.
type Activation struct {
	Overrides []struct {
		Workspace, Source, Server string
		Enabled                   bool
	}
}

// ParseActivation reads an ActivationFile, which may be empty.
func ParseActivation(text string) (a Activation, err error) {
	if text != "" {
		err = json.Unmarshal([]byte(text), &a)
	}
	return a, err
}

// Switched says how a person last switched the server that a file declares, if at all.
func (a Activation) Switched(workspace, file, server string) (off, switched bool) {
	sources := map[string]string{"user_config": "config.toml", "project_config": "reasonix.toml", "project_mcp_json": ".mcp.json"}
	here := fmt.Sprintf("%x", sha256.Sum256([]byte(workspace)))
	for _, o := range a.Overrides {
		if o.Server == server && sources[o.Source] == filepath.Base(file) && (o.Workspace == "" || o.Workspace == here) {
			off, switched = !o.Enabled, true
		}
	}
	return off, switched
}
