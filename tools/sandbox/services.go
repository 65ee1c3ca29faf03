package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"reasonix/tools/disk"
)

// serviceEnv names the variables that lead to the sockets of the host's services.
// Commands do not get them, and do without those services.
var serviceEnv = []string{"DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS", "GPG_AGENT_INFO", "TMUX", "XDG_RUNTIME_DIR"}

// triedEnv names more of them, which commands do get: a try at the hidden socket is a
// recorded denial, where a missing variable would leave no trace.
var triedEnv = []string{"SSH_AUTH_SOCK", "DOCKER_HOST", "CONTAINER_HOST"}

// homeSockets are where services listen inside the user's home, which may be the
// workspace.
var homeSockets = []string{".docker/run", ".docker/desktop", ".ssh/agent", ".1password/agent.sock", ".gnupg/S.gpg-agent", ".gnupg/S.gpg-agent.ssh"}

// keptInRun is what some systems keep under /run that programs need.
var keptInRun = []string{"/run/current-system", "/run/booted-system", "/run/opengl-driver", "/run/media"}

// addServices hides the places where the host's services take orders. A
// read-only mount does not stop a connection to a socket.
func (l *layout) addServices() {
	if runtime.GOOS == "linux" {
		l.hide("/run")
		l.hide("/var/run")
		l.reveal(realPath("/etc/resolv.conf"))
		for _, path := range keptInRun {
			if disk.Exists(path) {
				l.reveal(path)
			}
		}
	}
	for _, name := range slices.Concat(serviceEnv, triedEnv) {
		value := os.Getenv(name)
		value = strings.TrimPrefix(strings.TrimPrefix(value, "unix://"), "unix:path=")
		if path, _, _ := strings.Cut(value, ","); filepath.IsAbs(path) && isSocket(realPath(path)) {
			l.hide(path)
		}
	}
	if home, err := os.UserHomeDir(); err == nil {
		for _, name := range homeSockets {
			l.hide(filepath.Join(home, name))
		}
		if os.Getenv("SSH_AUTH_SOCK") != "" {
			l.revealPublicKeys(filepath.Join(home, ".ssh"))
		}
	}
}

// revealPublicKeys lets a signature get as far as the agent, whose refusal is recorded.
// Git names the key to sign with by its public half.
func (l *layout) revealPublicKeys(dir string) {
	dir = realPath(dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if _, credential := l.credentialAt(path); !credential || filepath.Ext(path) != ".pub" || !entry.Type().IsRegular() {
			continue
		}
		key := strings.TrimSpace(readSmall(path))
		if kind, _, _ := strings.Cut(key, "-"); slices.Contains([]string{"ssh", "ecdsa", "sk"}, kind) && !strings.Contains(key, "\n") {
			l.reveal(path)
		}
	}
}

// hide adds a rule for a path that exists and is in sight.
func (l *layout) hide(path string) {
	if !disk.Exists(path) {
		return
	}
	if real := realPath(path); l.ruleFor(real).access != hidden {
		l.add(rule{path: real, access: hidden})
	}
}

func isSocket(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Type() == os.ModeSocket
}
