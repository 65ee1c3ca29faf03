// Package sandbox enforces what tools can reach. One Boundary describes it;
// commands get it from the operating system (bubblewrap on Linux, Seatbelt on
// macOS) and file tools, which run inside the server, get it from this package.
package sandbox

import (
	"context"
	"runtime"
	"sync"

	"reasonix/tools/egress"
)

// Boundary is what one tool call may touch. All paths are absolute. Where lists
// overlap, the longest path wins, and Hidden wins a tie. A Boundary is safe for
// concurrent use; to change one that has been used, copy it.
type Boundary struct {
	// Unconfined is full access: only Workspace, Sealed, Tmp and SecretEnv apply.
	Unconfined bool
	// Workspace is where commands start and relative paths are resolved. It is
	// writable only if Writable lists it.
	Workspace string
	// Writable lists what may be changed, less the hooks and config of the git
	// repositories there. It is empty under the read-only preset.
	Writable []string
	// Hidden lists files and folders that can be neither read nor changed.
	Hidden []string
	// Sealed lists what lies in Hidden, and stays out of file tools' reach under full access.
	Sealed []string
	// Readable lists what may be read although it lies under a Hidden folder.
	Readable []string
	// Frozen, if set, returns paths that may not be changed for the time being.
	Frozen func() []string
	// Tmp is the conversation's own folder, which confined tools see as /tmp.
	Tmp string
	// Cache is the folder for package managers' downloads and build caches.
	Cache string
	// Net is the private network that commands share. Without one, each has a loopback to
	// itself and no way out.
	Net *Network
	// Online is whether connections may leave Net at all. Those to Hosts, which may be nil,
	// then need no asking. Granted is what a person has allowed besides.
	Online  bool
	Hosts   func() egress.List
	Granted egress.List
	// MaxTasks bounds a command's processes and threads on Linux. Zero is the default.
	MaxTasks int
	// SecretEnv names the variables that commands do not inherit.
	SecretEnv []string
	// Secrets is what else is withheld.
	Secrets Secrets
	// Amend, if set, is given the text that a command's git would leave in the read-only config of
	// the repository at tree. It returns what to write there, or else refuses the change.
	Amend func(ctx context.Context, tree, old, proposed string) (string, error)
	// Configured, if set, is a folder of notes on the repositories that commands have given remotes
	// while their config was open to them.
	Configured string
	// Widen returns the boundary of a wider preset, for the approved retry of a
	// command that this one denied. If it is nil, or returns nil, there is none.
	Widen func(preset string) *Boundary

	// latest is the layout of the last Resolve, which nothing changes.
	latest *layout
}

// latestMu guards every Boundary's latest. It lies outside them, since a copy reads all fields.
var latestMu sync.RWMutex

func (b *Boundary) clone() *Boundary {
	latestMu.RLock()
	defer latestMu.RUnlock()
	other := *b
	other.latest = nil
	return &other
}

// resurvey looks at the disk, and remembers what it saw.
func (b *Boundary) resurvey() *layout {
	l := b.survey()
	latestMu.Lock()
	defer latestMu.Unlock()
	b.latest = l
	return l
}

// ReadOnly reports whether b lets nothing be changed, not even Tmp.
func (b *Boundary) ReadOnly() bool { return !b.Unconfined && len(b.Writable) == 0 }

// Lists reports whether an endpoint is among the Hosts.
func (b *Boundary) Lists(to egress.Endpoint) bool { return b.Hosts != nil && b.Hosts().Covers(to) }

// ConfinesCommands reports whether the system holds commands to b. Windows never does.
func (b *Boundary) ConfinesCommands() bool { return !b.Unconfined && runtime.GOOS != "windows" }
