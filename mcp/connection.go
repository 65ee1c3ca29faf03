package mcp

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/mcp/internal/child"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

// handshakeVersion is the last protocol version that opens with initialize. It
// is offered first because many older servers ignore, or die of, any other
// first message. A server that refuses it is offered the SDK's newest.
const handshakeVersion = "2025-11-25"

// connection is one session with a server.
type connection struct {
	session *sdk.ClientSession
	process *child.Process // nil for a remote server
	// held is nil unless the server is Confined.
	held    *Confinement
	life    context.Context
	drop    context.CancelCauseFunc
	stale   chan struct{} // the server says that its catalog has changed
	flights flights
}

// start connects and reads the catalog, within the server's time to start.
func (s *supervisor) start(ctx context.Context) (*connection, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if s.options.Admit != nil {
		if err := s.options.Admit(s.Server); err != nil {
			return nil, err
		}
	}
	limit := time.Duration(cmp.Or(s.StartupTimeoutSeconds, 30)) * time.Second
	deadline := time.Now().Add(limit)
	try := func(transport, version string) (*connection, error) {
		conn := &connection{stale: make(chan struct{}, 1)}
		conn.life, conn.drop = context.WithCancelCause(ctx)
		late := time.AfterFunc(time.Until(deadline), func() {
			conn.drop(phrase.Errorf("it did not answer within %s; raise startup_timeout_seconds if it is only slow", limit))
		})
		defer late.Stop()
		if err := s.open(conn, transport, version); err != nil {
			err = cmp.Or(conn.failure(), err)
			conn.close()
			return nil, err
		}
		return conn, nil
	}

	conn, err := try(s.Type, handshakeVersion)
	if _, refused := errors.AsType[*handshakeError](err); !refused {
		return conn, err
	}
	if conn, err := try(s.Type, ""); err == nil {
		return conn, nil
	}
	// An address given as plain http may belong to a server of the 2024 kind.
	if s.Type == overHTTP {
		if conn, err := try(overSSE, handshakeVersion); err == nil {
			return conn, nil
		}
	}
	return nil, err
}

// handshakeError is a server's refusal of the way in which it was greeted.
type handshakeError struct{ error }

func (e *handshakeError) Phrase() phrase.Phrase { return phrase.Of(e.error) }

func (s *supervisor) open(conn *connection, transport, version string) error {
	wire, err := s.dial(conn, transport)
	if err != nil {
		return err
	}
	conn.session, err = s.client(conn).Connect(conn.life, closingTransport{wire}, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		_, answered := errors.AsType[*jsonrpc.Error](err)
		if _, unreachable := errors.AsType[*url.Error](err); !unreachable && (answered || transport == overHTTP) {
			return &handshakeError{err}
		}
		return err
	}
	go func() {
		err := conn.session.Wait()
		conn.drop(cmp.Or(conn.failure(), err, phrase.Errorf("it closed the connection")))
	}()
	return s.list(conn.life, conn)
}

func (s *supervisor) dial(conn *connection, transport string) (sdk.Transport, error) {
	var secrets []string
	if s.options.SecretEnv != nil {
		secrets = s.options.SecretEnv()
	}
	program := child.Program{Name: s.Command, Args: s.Args, Dir: cmp.Or(s.Dir, s.options.Workspace), Env: s.environment(secrets), Stderr: &s.stderr}
	if info, err := os.Stat(s.Dir); s.Dir != "" && (err != nil || !info.IsDir()) {
		return nil, phrase.Errorf("its cwd, %s, is not a folder; correct it", s.Dir)
	}
	var err error
	if s.Confined != "" {
		if conn.held, err = s.options.Confine(s.Server); err != nil {
			return nil, err
		}
		program = conn.held.confine(program, s.Env)
	}
	if transport != overStdio {
		return s.dialRemote(conn, transport, program)
	}
	if conn.process, err = child.Start(program); err != nil {
		return nil, err
	}
	return &sdk.IOTransport{Reader: conn.process.Messages(), Writer: conn.process.Stdin, MaxLineLength: tools.MaxKept}, nil
}

func (s *supervisor) client(conn *connection) *sdk.Client {
	client := sdk.NewClient(&sdk.Implementation{Name: "reasonix", Version: cmp.Or(s.options.Version, "dev")}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{
			//lint:ignore SA1019 Servers in use today still ask for roots.
			RootsV2:     &sdk.RootCapabilities{},
			Elicitation: &sdk.ElicitationCapabilities{Form: &sdk.FormElicitationCapabilities{}, URL: &sdk.URLElicitationCapabilities{}},
		},
		ElicitationHandler:          conn.flights.elicit,
		ProgressNotificationHandler: conn.flights.progress,
		ToolListChangedHandler:      func(context.Context, *sdk.ToolListChangedRequest) { signal(conn.stale) },
		PromptListChangedHandler:    func(context.Context, *sdk.PromptListChangedRequest) { signal(conn.stale) },
		ResourceListChangedHandler:  func(context.Context, *sdk.ResourceListChangedRequest) { signal(conn.stale) },
	})
	for _, dir := range append([]string{s.options.Workspace}, s.options.ExtraRoots...) {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}
		//lint:ignore SA1019 As above.
		client.AddRoots(&sdk.Root{URI: uri.String(), Name: filepath.Base(dir)})
	}
	return client
}

// failure says why the connection is lost, or is nil while it lasts.
func (c *connection) failure() error {
	if cause := context.Cause(c.life); errors.Is(cause, context.Canceled) {
		return errStopped
	} else if cause != nil || c.process == nil {
		return cause
	}
	return c.process.Err()
}

func (c *connection) close() {
	c.drop(errStopped)
	if c.process != nil {
		c.process.Stop()
	}
	if c.session != nil {
		c.session.Close()
	}
	if c.held != nil {
		c.held.Release()
	}
}

// closingTransport closes its connection when the context it was made under ends. The
// SDK's own Close waits for answers that a mute server never gives.
type closingTransport struct{ sdk.Transport }

func (t closingTransport) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	if err == nil {
		context.AfterFunc(ctx, func() { conn.Close() })
	}
	return conn, err
}
