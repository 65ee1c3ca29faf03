package variable

import (
	"os"
	"path/filepath"
)

// OfEditor returns the variables that editors and other agents give to an MCP server's
// declaration, or "" for any other name.
func OfEditor(name, workspace string) string {
	switch name {
	case "REASONIX_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "workspaceFolder", "workspaceRoot":
		return workspace
	case "workspaceFolderBasename":
		return filepath.Base(workspace)
	case "userHome":
		home, _ := os.UserHomeDir()
		return home
	case "pathSeparator":
		return string(filepath.Separator)
	}
	return ""
}
