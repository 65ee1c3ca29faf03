package settings

import (
	"cmp"
	"context"
	"errors"
	"net/url"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/mcp"
)

// start has a server running, or says why it cannot.
func start(w *workspace.Workspace, name string) error {
	server, err := FindServer(w.Config, name)
	if err != nil {
		return err
	}
	if server.Disabled {
		return refusal.Conflict.Errorf("the server %s is switched off; switch it on in the settings, or with `reasonix mcp enable`", name)
	}
	_, _, err = Servers(w)
	return cmp.Or(err, w.AdmitServer(server))
}

// RestartServer starts a server again in the background.
func RestartServer(w *workspace.Workspace, name string) error {
	if err := start(w, name); err != nil {
		return err
	}
	return refusal.Conflict.Mark(w.Servers.Restart(name))
}

// BeginServerLogin returns the address at which a person logs in to a remote
// server. Their browser then comes to callback, with a query for FinishServerLogin.
func BeginServerLogin(ctx context.Context, w *workspace.Workspace, name, callback string) (string, error) {
	if err := start(w, name); err != nil {
		return "", err
	}
	address, err := w.Servers.BeginLogin(ctx, name, callback)
	return address, refusal.Invalid.Mark(err)
}

// FinishServerLogin completes a login, and returns the folder of the workspace that began it.
func FinishServerLogin(among []*workspace.Workspace, query url.Values) (string, error) {
	for _, w := range among {
		if err := w.Servers.FinishLogin(query); !errors.Is(err, mcp.ErrUnknownLogin) {
			return w.Dir, refusal.Invalid.Mark(err)
		}
	}
	return "", refusal.NotFound.Mark(mcp.ErrUnknownLogin)
}

// LogOutOfServer forgets a remote server's tokens.
func LogOutOfServer(w *workspace.Workspace, name string) error {
	if err := start(w, name); err != nil {
		return err
	}
	return w.Servers.Logout(name)
}
