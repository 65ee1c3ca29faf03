package mcpcli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"reasonix/agent/settings"
	"reasonix/mcp"
	"reasonix/tools/disk/document"
)

// auth logs in to a remote server, and takes the browser's return on loopback.
func (c *command) auth(name string) error {
	cfg, err := c.workspace.Config()
	if err != nil {
		return err
	}
	server, err := settings.FindServer(c.workspace.Config, name)
	if err != nil {
		return err
	}
	if server.Type == "stdio" || server.Disabled {
		return fmt.Errorf("%s is not an enabled remote server, so it has no login", server.Name)
	} else if review := c.workspace.ReviewServer(server); !review.Allowed {
		return fmt.Errorf("%s: %s", server.Name, untrusted)
	} else if review.Confined {
		return fmt.Errorf("%s comes with the project, and gets no login until you accept it with reasonix trust", server.Name)
	}
	ctx, cancel := context.WithTimeoutCause(c.ctx, 10*time.Minute, errors.New("nobody logged in within ten minutes"))
	defer cancel()
	manager := c.start(ctx, []mcp.Server{server.Server(cfg.Tools)})
	defer manager.Close()
	if status := manager.Status()[0]; status.State == mcp.Failed {
		return fmt.Errorf("%s: %s", server.Name, document.OneLine(status.Error.String()))
	}
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", server.OAuth.CallbackPort))
	if err != nil {
		return err
	}
	defer listener.Close()
	address, err := manager.BeginLogin(ctx, server.Name, fmt.Sprintf("http://localhost:%d/callback", listener.Addr().(*net.TCPAddr).Port))
	if err != nil {
		return err
	}
	fmt.Fprintf(c.out, "Open this address in a browser on this machine:\n\n  %s\n\n", address)

	outcome := make(chan error, 1)
	callback := &http.Server{ReadHeaderTimeout: 10 * time.Second, Handler: finishLogin(manager, outcome)}
	go callback.Serve(listener)
	defer callback.Close()
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case err := <-outcome:
		if err == nil {
			fmt.Fprintf(c.out, "Logged in to %s\n", server.Name)
		}
		return err
	}
}

func finishLogin(manager *mcp.Manager, outcome chan<- error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := manager.FinishLogin(r.URL.Query())
		if errors.Is(err, mcp.ErrUnknownLogin) {
			http.NotFound(w, r)
			return
		}
		const text = "You can close this tab and go back to the terminal.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(text)))
		fmt.Fprint(w, text)
		http.NewResponseController(w).Flush()
		outcome <- err
	}
}
