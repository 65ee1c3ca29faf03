package acp

import (
	"context"

	protocol "github.com/coder/acp-go-sdk"
)

// SetupFlag, added to the command that an editor runs, makes it `reasonix setup`.
const SetupFlag = "setup"

const noKey = "there is no key for a model yet; run `reasonix setup` in a terminal to add one"

// authMethods offers set-up. The protocol has no way to pass a key, so an editor that
// can opens a terminal for it, and any other says what to type.
func authMethods(editor protocol.ClientCapabilities) []protocol.AuthMethod {
	const id, name = "setup", "Choose a model and store its key"
	if editor.Auth.Terminal {
		return []protocol.AuthMethod{{Terminal: &protocol.AuthMethodTerminalInline{Id: id, Name: name, Type: "terminal", Args: []string{"--" + SetupFlag}}}}
	}
	return []protocol.AuthMethod{{Agent: &protocol.AuthMethodAgent{Id: id, Name: name, Description: new("Run `reasonix setup` in a terminal, and then choose this.")}}}
}

// Authenticate succeeds once set-up has been done.
func (a *agent) Authenticate(context.Context, protocol.AuthenticateRequest) (protocol.AuthenticateResponse, error) {
	return protocol.AuthenticateResponse{}, a.needKey("")
}

// needKey refuses a first run, whose every prompt would fail.
func (a *agent) needKey(workspace string) error {
	cfg, err := a.host.Workspace(workspace).Config()
	if err != nil {
		return translate(err)
	}
	settings, _ := a.host.Defaults(a.host.Workspace(workspace))
	if model, err := cfg.ResolveModel(settings.Model); err != nil || !model.HasKey() {
		return refuse(codeNeedsAuth, noKey)
	}
	return nil
}
