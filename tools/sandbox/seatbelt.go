package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// seatbeltBase is what ordinary programs need on macOS. It leaves out the services that
// would start a program outside the sandbox (launchd, Launch Services, Apple events) and
// those that look names up, since a name can carry data out. TAG marks refusals in the log.
const seatbeltBase = `(version 1)
(deny default TAG)
(allow process-exec process-fork)
(allow signal process-info* mach-priv-task-port (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow sysctl-write (sysctl-name "kern.grade_cputype") (sysctl-name "kern.tcsm_enable"))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read iokit-get-properties)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.logd")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.cfprefsd.daemon")
  (global-name "com.apple.cfprefsd.agent")
  (local-name "com.apple.cfprefsd.agent")
  (global-name "com.apple.PowerManagement.control")
  (global-name "com.apple.fonts")
  (global-name "com.apple.FSEvents"))
(allow system-socket (socket-domain AF_UNIX) (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow file-read*)
(allow file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-ioctl (literal "/dev/random") (literal "/dev/urandom"))
(allow file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
`

// seatbeltTLS is what certificates are checked by, and what Rust's and Python's clients ask
// for the system's proxy.
const seatbeltTLS = `(allow mach-lookup
  (global-name "com.apple.SecurityServer")
  (global-name "com.apple.trustd.agent")
  (global-name "com.apple.SystemConfiguration.configd"))
`

// loopbackView is what a command may reach of the loopback: its proxy, if it has one, and
// if open all ports but the closed.
type loopbackView struct {
	proxy  uint16
	open   bool
	closed []uint16
}

func (v loopbackView) profile() (text string) {
	if v.open {
		text = `(allow network-bind (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
`
	}
	for _, port := range v.closed {
		text += fmt.Sprintf("(deny network-outbound (remote ip \"localhost:%d\") TAG)\n", port)
	}
	if v.proxy != 0 {
		text += fmt.Sprintf("(allow network-outbound (remote ip \"localhost:%d\"))\n", v.proxy)
	}
	return text
}

// seatbeltArgs returns the flags of sandbox-exec. In a profile the last match
// wins, which is the order of the layout's rules. Paths go in as parameters, so
// no name can change the profile's meaning.
func (l *layout) seatbeltArgs(view loopbackView, tag string) []string {
	var args []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase + view.profile())
	if l.of.Online {
		profile.WriteString(seatbeltTLS)
	}
	state := func(path, format string) {
		name := fmt.Sprintf("P%d", len(args)/2)
		args = append(args, "-D", name+"="+path)
		profile.WriteString(strings.ReplaceAll(format, "PATH", `(param "`+name+`")`) + "\n")
	}
	for _, r := range l.rules {
		if r.path != "/dev" { // the base lists the devices
			state(r.path, seatbeltRules[r.access])
		}
	}
	for _, f := range l.fixed {
		state(f.path, "(deny file-write* (literal PATH))")
	}
	for _, pin := range l.pins(l.rules) {
		state(pin.path, "(deny file-write-unlink (literal PATH))")
	}
	for _, dir := range l.passages() {
		state(dir, "(allow file-read-metadata (literal PATH))")
	}
	return append(args, "-p", strings.ReplaceAll(profile.String(), "TAG", `(with message "`+tag+`")`))
}

var seatbeltRules = [...]string{
	readable:  "(allow file-read* (subpath PATH)) (deny file-write* network-outbound (subpath PATH) TAG)",
	writable:  "(allow file-read* file-write* file-link network-bind network-inbound network-outbound (subpath PATH))",
	protected: "(deny file-write* file-link (subpath PATH) TAG)",
	hidden:    "(deny file-read* file-write* file-link network-outbound (subpath PATH) TAG)",
}

// passages lists the hidden folders on the way to something that is not.
func (l *layout) passages() []string {
	var dirs []string
	for _, r := range l.rules {
		if r.access == hidden {
			continue
		}
		for dir := filepath.Dir(r.path); l.ruleFor(dir).access == hidden && !slices.Contains(dirs, dir); dir = filepath.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
