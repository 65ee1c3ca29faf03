package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"reasonix/agent/host"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/config"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/cmd/reasonix/internal/prompt"
	"reasonix/server"
	"reasonix/server/auth"
)

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "serve", Aliases: []string{"web"}, Short: "Serve the web page and the API"}
	s := &serving{flags: newServeFlags(cmd.Flags()), options: hostFlags(cmd.Flags())}
	cmd.RunE = s.run
	return cmd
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

func (s *serving) run(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return cmdline.Usagef("serve takes only flags, not %q; name the workspace with --dir", args[0])
	}
	if s.flags.hashPassword {
		return printPasswordHash(cmd.Context(), s.flags.password)
	}
	if err := s.prepare(); err != nil {
		return err
	}
	o := s.options
	o.Interactive, o.SecretFiles, o.Logger = true, s.flags.secretFiles(), s.log
	o.Resumes = !s.flags.installService
	o.Terminals = s.flags.Terminal
	o.Link = func(id string) string { return s.page + "s/" + id }
	return withHost(o, s.serve)(cmd, nil)
}

func printPasswordHash(ctx context.Context, password string) error {
	if password == "" {
		var questions io.Writer = os.Stderr
		if !term.IsTerminal(int(os.Stdin.Fd())) {
			questions = io.Discard
		}
		// No answer is an empty password, which is refused below.
		if password, _ = prompt.New(os.Stdin, questions).Exact(ctx, "Password: ", false); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	hash, err := auth.HashPassword(password)
	if err == nil {
		fmt.Println(hash)
	}
	return err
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
		if _, err := h.Defaults(h.Workspace("")); errors.Is(err, refusal.Invalid) {
			return cmdline.Usagef("%w", err)
		}
	}
	f := s.flags
	web, err := server.New(server.Options{
		Host: h, Gate: s.gate, BehindProxy: f.BehindProxy, BasePath: f.BasePath, TLSCert: f.TLSCert, TLSKey: f.TLSKey,
		PreviewDomain: f.PreviewDomain, PreviewPorts: f.PreviewPorts,
		Version: buildVersion(), Logger: s.log,
	})
	if err != nil {
		return err
	}
	if f.installService {
		return s.install(ctx, h, loginLink(web.URL(s.addr), s.gate.Token()))
	}
	l, err := listen(s.addr)
	if err != nil {
		return err
	}
	defer l.Close()
	s.page = web.URL(l.Addr())
	s.log.Info("listening", "addr", l.Addr().String(), "auth", s.gate.Mode(), "workspace", h.Dir, "version", buildVersion())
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
