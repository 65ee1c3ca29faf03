package main

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"reasonix/agent/workspace/config"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/server/auth"
	"reasonix/tools/disk"
)

// serveFlags are the flags of serve. Those that [serve] also has lie in Serve.
type serveFlags struct {
	config.Serve
	set *pflag.FlagSet

	tokenFile, password, portFile, pidFile string
	logLevel, logFormat                    string
	open, noOpen, hashPassword             bool
	installService                         bool
}

func newServeFlags(set *pflag.FlagSet) *serveFlags {
	f := &serveFlags{set: set}
	set.StringVar(&f.Addr, "addr", "127.0.0.1:8787", "listen on this `host:port`; port 0 picks a free one")
	set.StringVar(&f.portFile, "port-file", "", "write the bound host:port to this `file`")
	set.StringVar(&f.pidFile, "pid-file", "", "write the process id to this `file`")
	set.BoolVar(&f.open, "open", false, "open the page in a browser (the default in a terminal on a desktop)")
	set.BoolVar(&f.noOpen, "no-open", false, "do not open a browser")
	set.StringVar(&f.AuthMode, "auth", "token", "the login `mode`: token, password or none")
	set.StringVar(&f.Token, "token", "", "the login `token`, in place of the generated one")
	set.StringVar(&f.tokenFile, "token-file", "", "read the login token from this `file`")
	set.StringVar(&f.password, "password", "", "the login `password`, in place of [serve] password_hash")
	set.BoolVar(&f.hashPassword, "hash-password", false, "print the bcrypt hash of --password, or of one from stdin, and exit")
	set.BoolVar(&f.BehindProxy, "behind-proxy", false, "believe a reverse proxy's X-Forwarded headers")
	set.StringVar(&f.BasePath, "base-path", "", "serve under this `sub-path`, such as /agent")
	set.StringVar(&f.TLSCert, "tls-cert", "", "serve HTTPS with the certificate in this PEM `file`")
	set.StringVar(&f.TLSKey, "tls-key", "", "the PEM `file` with the certificate's key")
	set.BoolVar(&f.installService, "install-service", false, "have systemd or launchd run the server with these flags, now and after a reboot, and exit")
	set.StringVar(&f.logLevel, "log-level", "info", "log from this `level` up: debug, info, warn or error")
	set.StringVar(&f.logFormat, "log-format", "text", "the log's `format`: text or json")
	return f
}

// inherit takes from the user's settings whatever no flag has set.
func (f *serveFlags) inherit(user config.Serve) {
	for name, field := range map[string]struct{ flag, user *string }{
		"addr": {&f.Addr, &user.Addr}, "auth": {&f.AuthMode, &user.AuthMode}, "token": {&f.Token, &user.Token},
		"base-path": {&f.BasePath, &user.BasePath}, "tls-cert": {&f.TLSCert, &user.TLSCert}, "tls-key": {&f.TLSKey, &user.TLSKey},
	} {
		if !f.set.Changed(name) {
			*field.flag = *field.user
		}
	}
	if !f.set.Changed("behind-proxy") {
		f.BehindProxy = user.BehindProxy
	}
	f.PasswordHash, f.LoginDays = user.PasswordHash, user.LoginDays
	f.Terminal, f.PreviewDomain, f.PreviewPorts = user.Terminal, user.PreviewDomain, user.PreviewPorts
}

// mode is the login mode. A secret given by flag implies its own, and is never
// ignored in silence.
func (f *serveFlags) mode() (auth.Mode, error) {
	mode, given := auth.Mode(strings.ToLower(f.AuthMode)), 0
	for name, implied := range map[string]auth.Mode{"token": auth.Token, "token-file": auth.Token, "password": auth.Password} {
		if !f.set.Changed(name) {
			continue
		}
		if f.set.Lookup(name).Value.String() == "" {
			return "", cmdline.Usagef("--%s is empty; give it a value or leave it out", name)
		}
		if f.set.Changed("auth") && mode != implied {
			return "", cmdline.Usagef("--%s needs --auth %s", name, implied)
		}
		mode, given = implied, given+1
	}
	switch {
	case given > 1:
		return "", cmdline.Usagef("give only one of --token, --token-file and --password")
	case mode != auth.Token && mode != auth.Password && mode != auth.None:
		return "", cmdline.Usagef("--auth is token, password or none, not %q", f.AuthMode)
	}
	return mode, nil
}

// address is where to listen, if the login mode is fit for it.
func (f *serveFlags) address(mode auth.Mode) (*net.TCPAddr, error) {
	addr, err := net.ResolveTCPAddr("tcp", f.Addr)
	switch {
	case err != nil || f.Addr == "":
		return nil, cmdline.Usagef("%q is no address to listen on; give --addr a host and a port, such as 127.0.0.1:8787", f.Addr)
	case mode == auth.None && (f.BehindProxy || !addr.IP.IsLoopback()):
		return nil, cmdline.Usagef("without a login, whoever reaches the server can run commands as you, so it must be on loopback" +
			" and not behind a proxy; use --auth token or --auth password")
	}
	return addr, nil
}

func (f *serveFlags) gate(mode auth.Mode, home string) (*auth.Gate, error) {
	o := auth.Options{
		Mode: mode, Dir: filepath.Join(home, "serve"), Token: f.Token, Password: f.password, PasswordHash: f.PasswordHash,
		Lifetime: time.Duration(f.LoginDays) * 24 * time.Hour,
	}
	if f.tokenFile != "" {
		text, err := disk.ReadText(f.tokenFile)
		if err != nil {
			return nil, fmt.Errorf("read --token-file: %w", err)
		}
		if o.Token = strings.TrimSpace(text); o.Token == "" {
			return nil, fmt.Errorf("the token file %s is empty; write a long random token in it", f.tokenFile)
		}
	}
	return auth.Open(o)
}

// secretFiles are the files outside the home that tools must not read.
func (f *serveFlags) secretFiles() (paths []string) {
	for _, path := range []string{f.tokenFile, f.TLSKey} {
		// A pipe, as from --token-file /dev/stdin, leaves nothing to hide.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			path, _ = filepath.Abs(path)
			paths = append(paths, path)
		}
	}
	return paths
}

func (f *serveFlags) logger() (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(f.logLevel)) != nil {
		return nil, cmdline.Usagef("--log-level is debug, info, warn or error, not %q", f.logLevel)
	}
	switch options := (&slog.HandlerOptions{Level: level}); f.logFormat {
	case "text":
		return slog.New(slog.NewTextHandler(os.Stderr, options)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(os.Stderr, options)), nil
	}
	return nil, cmdline.Usagef("--log-format is text or json, not %q", f.logFormat)
}
