//go:build unix

package sandbox

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"reasonix/providers/phrase"
	"reasonix/tools/egress"
)

// incidental has parts of the paths that programs try in passing and do well without.
// A failure is never their doing.
var incidental = []string{
	"/__pycache__", "/fontconfig", "/telemetry", "/configstore", "/.wget-hsts", "/.local/state",
	"/nscd/", "/systemd/userdb/", "/systemd/resolve/", "/systemd/journal/", "/sss/pipes/",
	"/avahi-daemon/", "/winbindd/", "/dev/log", "/run/syslog", "/run/mDNSResponder",
}

// write records a refused change to a real path, or with entry to its name in its folder.
func (d *denials) write(l *layout, path string, entry bool) {
	target := path
	if entry {
		target = filepath.Dir(path)
	}
	if containsAny(path, incidental...) || !mayWrite(target) || !entry && !isDir(path) && !isRegular(path) {
		return
	}
	switch l.ruleFor(path).access {
	case hidden: // No approval is meant to lift the rest.
		if _, ok := l.credentialAt(path); ok {
			d.add(&d.files, Denial{What: phrase.New("it writes to %.300s, which is hidden among the credentials", path)})
		}
	case protected:
		d.add(&d.files, Denial{What: phrase.New("it changes %.300s, and git hooks and config are read-only", l.display(path))})
	case readable:
		d.add(&d.files, Denial{What: phrase.New("it writes to %.300s, which is read-only in the sandbox", l.display(path))})
	}
}

// socket records a refused connection, if the machine has a socket by that name.
func (d *denials) socket(path string) {
	if real := realPath(path); isSocket(real) && mayWrite(real) && !containsAny(path+" "+real, incidental...) {
		d.add(&d.files, Denial{What: phrase.New("it connects to the socket %.300s, which the sandbox keeps out of reach", path)})
	}
}

func (d *denials) refused(r *egress.Refusal) { d.add(&d.hosts, connectionDenial(r)) }

// during notes a connection while permit decides about it. One that is cut short by the
// command's end stays noted.
func (d *denials) during(permit egress.Permit) egress.Permit {
	count := func(to egress.Endpoint, change int) {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.unanswered == nil {
			d.unanswered = map[egress.Endpoint]int{}
		}
		if d.unanswered[to] += change; d.unanswered[to] == 0 {
			delete(d.unanswered, to)
		}
	}
	return func(ctx context.Context, to egress.Endpoint, listed bool) error {
		if listed {
			return permit(ctx, to, listed)
		}
		count(to, 1)
		err := permit(ctx, to, listed)
		if err == nil || ctx.Err() == nil {
			count(to, -1)
		}
		return err
	}
}

// mayWrite asks the host, whose answer covers modes and read-only mounts.
func mayWrite(path string) bool { return unix.Access(path, unix.W_OK) == nil }

func isRegular(path string) bool {
	var stat unix.Stat_t
	return unix.Lstat(path, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFREG
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
