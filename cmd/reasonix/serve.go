package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/spf13/pflag"

	"reasonix/agent/host"
	"reasonix/agent/workspace/config"
	"reasonix/server"
	"reasonix/server/auth"
)

func init() {
	register(subcommand{
		name: "serve", aliases: []string{"web"}, summary: "Serve the web page and the API",
		define: func(flags *pflag.FlagSet) action {
			s := &serving{flags: newServeFlags(flags), options: hostFlags(flags)}
			return s.run
		},
	})
}

// serving is one run of `reasonix serve`.
type serving struct {
	flags   *serveFlags
	options *host.Options

	// These are set by prepare.
	log  *slog.Logger
	addr *net.TCPAddr
	gate *auth.Gate
	// page is the page's address, once the server listens.
	page string
}

func (s *serving) run(ctx context.Context, args []string) error {
	if len(args) > 0 {
		return usagef("serve takes only flags, not %q; name the workspace with --dir", args[0])
	}
	if s.flags.hashPassword {
		return printPasswordHash(ctx, s.flags.password)
	}
	if err := s.prepare(); err != nil {
		return err
	}
	o := s.options
	o.Interactive, o.NoLogin, o.SecretFiles, o.Logger = true, s.gate.Mode() == auth.None, s.flags.secretFiles(), s.log
	o.Link = func(id string) string { return s.page + "s/" + id }
	return withHost(o, s.serve)(ctx, nil)
}

// prepare settles who may log in, and where. A user's file that cannot be read
// stops the server, since it may have asked for a stricter login than the default.
func (s *serving) prepare() (err error) {
	if s.log, err = s.flags.logger(); err != nil {
		return err
	}
	user, err := config.Load(config.Options{})
	if err != nil {
		return err
	}
	s.flags.inherit(user.Serve)
	mode, err := s.flags.mode()
	if err != nil {
		return err
	}
	if s.addr, err = s.flags.address(mode); err != nil {
		return err
	}
	s.gate, err = s.flags.gate(mode, user.Home)
	return err
}

func (s *serving) serve(ctx context.Context, h *host.Host, _ []string) error {
	if s.options.Model != "" {
		if _, err := h.Defaults(""); errors.Is(err, host.ErrInvalid) {
			return usageError{err}
		}
	}
	f := s.flags
	web, err := server.New(server.Options{
		Host: h, Gate: s.gate, BehindProxy: f.BehindProxy, BasePath: f.BasePath, TLSCert: f.TLSCert, TLSKey: f.TLSKey,
		Version: buildVersion(), Logger: s.log,
	})
	if err != nil {
		return err
	}
	l, err := listen(s.addr)
	if err != nil {
		return err
	}
	defer l.Close()
	s.page = web.URL(l.Addr())
	s.log.Info("listening", "addr", l.Addr().String(), "auth", s.gate.Mode(), "workspace", h.Dir(), "version", buildVersion())
	s.warn(h)
	removeRunFiles, err := f.writeRunFiles(l.Addr())
	if err != nil {
		return err
	}
	defer removeRunFiles()
	fmt.Println("Reasonix is at", loginLink(s.page, s.gate.Token()))
	if f.wantsBrowser() {
		go s.openBrowser()
	}
	if err := web.Serve(ctx, l); err != nil {
		return err
	}
	s.log.Info("stopping")
	// Scripts take the pid file's absence for the end, so the replies go to disk first.
	return h.Close()
}
