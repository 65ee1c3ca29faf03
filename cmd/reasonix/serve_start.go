package main

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/term"

	"reasonix/agent/host"
	"reasonix/server/auth"
	"reasonix/tools/disk"
	"reasonix/tools/sandbox"
)

func listen(addr *net.TCPAddr) (net.Listener, error) {
	l, err := net.ListenTCP("tcp", addr)
	// Windows has a number of its own for an address in use.
	const addrInUseOnWindows = syscall.Errno(10048)
	switch {
	case errors.Is(err, syscall.EADDRINUSE), errors.Is(err, addrInUseOnWindows):
		return nil, fmt.Errorf("%s is already in use, perhaps by another Reasonix; stop that, or choose another port with --addr (port 0 picks a free one)", addr)
	case err != nil:
		return nil, fmt.Errorf("%w; give --addr an address of this machine and a port above 1023", err)
	}
	return l, nil
}

// writeRunFiles tells scripts where the server is. The port file comes last, so
// whoever waits for it finds both.
func (f *serveFlags) writeRunFiles(addr net.Addr) (remove func(), err error) {
	files := []struct{ path, text string }{{f.pidFile, strconv.Itoa(os.Getpid()) + "\n"}, {f.portFile, addr.String() + "\n"}}
	remove = func() {
		for _, file := range files {
			// A successor may have written its own by now.
			if text, _ := os.ReadFile(file.path); string(text) == file.text {
				os.Remove(file.path)
			}
		}
	}
	for _, file := range files {
		if file.path == "" {
			continue
		}
		if err := disk.Replace(file.path, []byte(file.text), 0o644); err != nil {
			remove()
			return nil, fmt.Errorf("write %s: %w", file.path, err)
		}
	}
	return remove, nil
}

// loginLink puts the token after a #, which browsers do not send.
func loginLink(page, token string) string {
	if token == "" {
		return page
	}
	return page + "#token=" + strings.ReplaceAll(url.QueryEscape(token), "+", "%20")
}

func (f *serveFlags) wantsBrowser() bool {
	if f.noOpen || f.set.Changed("open") {
		return f.open && !f.noOpen
	}
	return onDesktop()
}

// onDesktop reports whether a person sits at this machine's own screen.
func onDesktop() bool {
	desktop := runtime.GOOS != "linux" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != ""
	return desktop && os.Getenv("SSH_CONNECTION") == "" && term.IsTerminal(int(os.Stdout.Fd()))
}

func (s *serving) openBrowser() {
	link := s.page
	if s.gate.Mode() == auth.Token {
		link = loginLink(s.page, s.gate.Ticket())
	}
	if err := openLink(link); err != nil {
		s.log.Warn("no browser could be opened; open the link yourself", "error", err)
	}
}

// openLink returns when the opener does, which may be when the browser exits.
func openLink(link string) error {
	opener := exec.Command("xdg-open", link)
	switch runtime.GOOS {
	case "darwin":
		opener = exec.Command("open", link)
	case "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	}
	return opener.Run()
}

// warn logs what the user should know before the first conversation.
func (s *serving) warn(h *host.Host) {
	go func() {
		if box := sandbox.Probe(); box.Enforcement != sandbox.Full {
			s.log.Warn("the sandbox cannot confine commands", "enforcement", box.Enforcement, "problem", box.Problem, "remedy", box.Remedy)
		}
	}()
	if s.gate.Mode() == auth.None {
		s.log.Warn("there is no login, so any program on this machine can drive the agent; for that reason sandboxed commands" +
			" have no network unless your config.toml sets [sandbox] network = true")
	}
	if !s.addr.IP.IsLoopback() && s.flags.TLSCert == "" && !s.flags.BehindProxy {
		s.log.Warn("other machines can connect over plain HTTP, where logins can be read; use --tls-cert or a proxy (see docs/remote-box.md)")
	}
	cfg, err := h.Workspace("").Config()
	if err != nil {
		s.log.Warn("conversations cannot start until the settings are fixed", "error", err)
		return
	}
	for _, warning := range cfg.Warnings {
		s.log.Warn(warning.String())
	}
	if len(cfg.Held) > 0 || cfg.ProjectHeld {
		s.log.Warn("some of the project's settings wait to be accepted, on the page or with `reasonix trust`")
	}
}
