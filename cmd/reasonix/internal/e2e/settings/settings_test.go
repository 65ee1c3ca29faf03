// Package settings tests the settings screens, the Usage page and the commands
// that show extensions, in Chromium and against the real binary.
package settings

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
)

// serveMCP as its argument makes this test binary a local MCP server.
const serveMCP = "serve-mcp"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == serveMCP {
		fmt.Fprintf(os.Stderr, "started with %d arguments and a token of %d characters\n", len(os.Args)-2, len(os.Getenv("TOKEN")))
		greeter().Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	browser.Main(m)
}

func greeter() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "greeter"}, nil)
	tool := &mcp.Tool{Name: "greet", Description: "Say <b>hello</b>.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	mcp.AddTool(server, tool, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "hello"}}}, nil, nil
	})
	return server
}

func self(t *testing.T) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// visit logs a new browser in, and opens a path.
func visit(t *testing.T, url, path string) *browser.Tab {
	t.Helper()
	tab := browser.Open(t, url+path+"#token="+rig.Token)
	tab.Live()
	return tab
}

// choose picks an option of a select, whose list is not part of the page.
func choose(tab *browser.Tab, selector, value string) {
	tab.See(selector, "")
	browser.Eval[bool](tab, fmt.Sprintf(`((e) => (e.value = %q, e.dispatchEvent(new Event("change", {bubbles: true}))))(document.querySelector(%q))`, value, selector))
}

func valueOf(tab *browser.Tab, selector string) string {
	tab.See(selector, "")
	return browser.Eval[string](tab, fmt.Sprintf(`document.querySelector(%q).value`, selector))
}

func inHome(r *rig.Rig, name string) string { return filepath.Join(r.Home, name) }

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func html(tab *browser.Tab) string {
	return browser.Eval[string](tab, "document.documentElement.outerHTML")
}

// furnish gives a rig one good and one bad file of each kind.
func furnish(t *testing.T, r *rig.Rig) {
	r.Write(".reasonix/skills/tidy/SKILL.md", "\ufeff---\r\ndescription: Use when: the tree is <i>messy</i>\r\n---\r\nSweep $ARGUMENTS twice.\r\n")
	r.Write(inHome(r, "skills/tidy.md"), "Sweep once.\n")
	r.Write(".reasonix/skills/unclosed.md", "---\ndescription: never ends\n")
	r.Write(".reasonix/skills/auditor/SKILL.md", "---\ndescription: Audit a change\nrunAs: subagent\ninvocation: manual\n---\nRun check.sh.\n")
	r.Write(".reasonix/skills/auditor/check.sh", "#!/bin/sh\n")
	r.Write(".reasonix/commands/price.md", "---\ndescription: Price an item\nargument-hint: ITEM\n---\nPrice $1.\n")
	r.Write(".reasonix/commands/help.md", "Help me.\n")
	r.Write(".reasonix/settings.json", `{"hooks": {"PreToolUse": [{"match": "bash", "command": "./guard.sh --strict"}, {"match": "(", "command": "true"}]}}`)
	r.Write(".mcp.json", fmt.Sprintf(`{"mcpServers": {
		"greeter": {"command": %q, "args": [%q]},
		"crasher": {"command": "sh", "args": ["-c", "echo no database >&2; exit 1"]},
		"resting": {"command": "true", "disabled": true},
		"aimless": {"type": "http"}}}`, self(t), serveMCP))
	r.Run("trust", "--yes") // The test program lies in /tmp, which the sandbox hides.
	r.Write("AGENTS.md", "Run the tests before you finish.\n")
	r.Write(inHome(r, "memory/global/fruit.md"), "---\ndescription: Likes quince\ntype: user\n---\nQuince, above all.\n")
}
