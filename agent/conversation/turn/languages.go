package turn

import (
	"context"
	"errors"

	"reasonix/agent/log/event"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/egress"
	"reasonix/tools/lsp"
)

// usesLanguageServers is false for a project that waits to be accepted, whose code a server would run.
func (t *Turn) usesLanguageServers() bool {
	return t.setup.Config.Tools.LanguageServers && !t.setup.Config.ProjectHeld
}

// languageTools begins to watch the turn's edits. Subagents share the servers of the person's conversation.
func (t *Turn) languageTools() []tools.Tool {
	if !t.usesLanguageServers() {
		return nil
	}
	servers := t.top.Jobs.LanguageServers()
	t.edits = servers.Watch(t.ctx, t.top.project, func(f *lsp.Failure) {
		if f.First {
			t.top.Log.Notice(event.Info, "lsp", t.maskedPhrase(phrase.New("Edits are not checked by %s. Repair it, or set language_servers = false under [tools]. The cause: %v", f.Server, f.Cause)))
		}
	})
	return []tools.Tool{servers.Tool(t.top.project)}
}

// project lets servers download what commands may without a card. They never raise one.
func (t *Turn) project() lsp.Project {
	gate, policy := t.Gate, t.setup.Policy
	return lsp.Project{Boundary: t.Boundary(), Concealed: policy.Conceals, Permit: func(_ context.Context, to egress.Endpoint, listed bool) error {
		if !gate.Allows(policy, tools.Connection(to, listed)) {
			return errors.New("a language server may not ask for it")
		}
		return nil
	}}
}

func (t *Turn) edited(e tools.Edit) {
	if t.edits != nil {
		t.edits.Edited(e)
	}
}

// errorsNote tells the model what its edits have broken.
func (t *Turn) errorsNote(ctx context.Context) []event.Payload {
	if t.edits == nil {
		return nil
	}
	if news := t.edits.News(ctx); news != "" {
		return []event.Payload{event.Note{Code: "errors", Text: news}}
	}
	return nil
}
