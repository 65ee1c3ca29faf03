package config

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
)

// activationFile is where the npm package notes the MCP servers that a person has
// switched on or off. It is never written here: an entry's own disabled outranks it.
const activationFile = "mcp-activation.json"

func (l *loader) applyActivation() {
	if len(l.Plugins) == 0 {
		return
	}
	path := filepath.Join(l.Home, activationFile)
	var file struct {
		Overrides []struct {
			Workspace, Source, Server string
			Enabled                   bool
		}
	}
	text, err := readText(path, maxFileSize)
	if err == nil && text != "" {
		err = json.Unmarshal([]byte(text), &file)
	}
	if err != nil {
		l.warn("%s: %v; it switches no MCP server off until you mend or remove it", path, err)
	}
	files := map[string]string{"user_config": UserFile, "project_config": ProjectFile, "project_mcp_json": MCPFile}
	here := fmt.Sprintf("%x", sha256.Sum256([]byte(l.Workspace)))
	for _, o := range file.Overrides {
		for i := range l.Plugins {
			p := &l.Plugins[i]
			if p.Name != o.Server || filepath.Base(p.Source) != files[o.Source] || o.Workspace != "" && o.Workspace != here {
				continue
			}
			if p.switchedOff = !o.Enabled; !p.statesDisabled {
				p.Disabled = p.switchedOff
			}
		}
	}
}
