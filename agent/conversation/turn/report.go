package turn

import (
	"reasonix/agent/log/event"
	"reasonix/mcp"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

// reportSetup tells people, once each, what was skipped or held back.
func (t *Turn) reportSetup() {
	for _, warning := range t.setup.Config.Warnings {
		t.Log.Notice(event.Warning, "config", warning)
	}
	t.reportProblems(t.setup.HookProblems)
	waiting, confined := t.setup.Notices()
	for _, notice := range waiting {
		t.Log.Notice(event.Warning, "trust", notice)
	}
	if !confined.IsZero() {
		t.Log.Notice(event.Info, "confined", confined)
	}
}

func (t *Turn) reportProblems(problems []document.Problem) {
	for _, problem := range problems {
		t.Log.Notice(event.Warning, "config", problem.Phrase())
	}
}

// reportServers tells people, once each, of the MCP servers that are not working.
func (t *Turn) reportServers() {
	for _, server := range t.Workspace.Servers.Status() {
		if server.State == mcp.Failed || server.State == mcp.NeedsLogin {
			t.Log.Notice(event.Warning, "mcp", phrase.New("The MCP server %s is not available: %s", server.Name, t.maskedPhrase(server.Error)))
		}
	}
	for _, stray := range t.setup.Strays() {
		t.Log.Notice(event.Warning, "config", stray.Phrase())
	}
}
