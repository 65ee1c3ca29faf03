package sandbox

import (
	"cmp"
	"os"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"reasonix/tools/sandbox/internal/remount"
)

// coverInterval is how soon a cover is put back that has moved away with its file, of
// which the kernel says nothing.
const coverInterval = 250 * time.Millisecond

// covers keeps the mounts on a running command's hidden and protected paths. The kernel
// lifts one when its file is replaced from outside, as git and most editors save.
type covers struct {
	rules []rule
	// protected has the paths of the read-only files among them.
	protected map[string]bool

	mu sync.Mutex
	// proc is the folder of the sandbox's first process, while it runs.
	proc string
	// changes tells of a change to the mounts since it was last asked.
	changes *os.File
	// missing has the rules whose paths were not there. Their return changes no mount.
	missing []rule
}

func (k *covers) add(r rule) {
	if r.access == hidden || r.access == protected {
		k.rules = append(k.rules, r)
		k.protected[r.path] = r.access == protected && !r.folder
	}
}

// keepCovers returns when done is closed. It ends a command that cannot be kept from a path.
func (c *Cmd) keepCovers(k *covers, first int, done <-chan struct{}) {
	process, _ := os.FindProcess(first)
	defer process.Release()
	proc := "/proc/" + strconv.Itoa(first)
	k.follow(proc)
	defer k.follow("")
	var news *os.File
	defer func() { news.Close() }()
	// Most commands are over before the first look.
	for pause := 20 * time.Millisecond; ; {
		select {
		case <-done:
			return
		case <-time.After(pause):
		}
		if news == nil {
			if news = openMounts(proc); news == nil {
				continue
			}
		}
		if path := k.mend(true); path != "" {
			c.exposed.Store(new(c.layout.display(path)))
			process.Kill()
			return
		}
		pause = 0
		changed(news, coverInterval)
	}
}

func (k *covers) follow(proc string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.changes.Close()
	k.proc, k.changes = proc, nil
}

// openMounts returns the table of a sandbox's mounts, or nil until that stands.
func openMounts(proc string) *os.File {
	own, err := os.Readlink(proc + "/ns/mnt")
	if inner, _ := os.Readlink(proc + "/root/proc/1/ns/mnt"); err != nil || inner != own {
		return nil
	}
	// With os.Open, the runtime's poller would take the news.
	fd, err := unix.Open(proc+"/mountinfo", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), "mountinfo")
}

func changed(mounts *os.File, wait time.Duration) bool {
	n, _ := unix.Poll([]unix.PollFd{{Fd: int32(mounts.Fd()), Events: unix.POLLPRI}}, int(wait.Milliseconds()))
	return n != 0
}

// mend puts back the covers that are missing, and returns the path of one that it could not.
// Unless told to look anyway, it does so only after a change to the mounts.
func (k *covers) mend(anyway bool) (exposed string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	rules := k.rules
	if k.proc == "" {
		return ""
	} else if k.changes == nil {
		k.changes = openMounts(k.proc)
	} else if !changed(k.changes, 0) && !anyway {
		rules = k.missing
	}
	if k.changes == nil || len(rules) == 0 {
		return ""
	}
	root, err := unix.Open(k.proc+"/root", unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(root)
	k.missing = nil
	for _, r := range rules {
		if err := k.cover(root, r); err == unix.ENOENT {
			k.missing = append(k.missing, r)
		} else if err != nil {
			exposed = cmp.Or(exposed, r.path)
		}
	}
	return exposed
}

func (k *covers) cover(root int, r rule) error {
	find := func(path string) (int, error) {
		return unix.Openat2(root, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_SYMLINKS})
	}
	target, err := find(r.path)
	if err != nil {
		return unix.ENOENT
	}
	defer unix.Close(target)
	var stat unix.Statx_t
	if unix.Statx(target, "", unix.AT_EMPTY_PATH, unix.STATX_TYPE, &stat) != nil || stat.Attributes_mask&^stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT == 0 {
		return nil
	}
	source := target
	switch kind := stat.Mode & unix.S_IFMT; {
	case kind != unix.S_IFREG && kind != unix.S_IFDIR:
		return nil
	case r.access == hidden && kind == unix.S_IFDIR:
		source = remount.Empty
	case r.access == hidden:
		if source, err = find(os.DevNull); err != nil {
			return err
		}
		defer unix.Close(source)
	}
	namespace, err := unix.Open(k.proc+"/ns/mnt", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil // The command has ended.
	}
	defer unix.Close(namespace)
	return remount.ReadOnly(namespace, source, target)
}
