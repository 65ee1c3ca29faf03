package sandbox

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"reasonix/tools/egress"
)

// judge decides about the system calls of one command.
type judge struct {
	cmd     *Cmd
	network *Network
	exit    *exit
	covers  *covers
}

func (j *judge) Changing() { j.covers.mend(false) }

func (j *judge) Protects(path string) bool { return j.covers.protected[path] }

func (j *judge) ReadOnly(exe, path string, entry bool) {
	// Go's tools make the folders for their counters on every run.
	config, _ := os.UserConfigDir()
	counters := (filepath.Base(exe) == "go" || strings.Contains(exe, "/pkg/tool/")) && within(filepath.Join(realPath(config), "go"), path)
	if !counters {
		j.cmd.denials.write(j.cmd.layout, j.cmd.layout.onHost(path), entry)
	}
}

func (j *judge) Amend(from, to string) bool { return j.cmd.amend(from, to) }

// Socket allows the sockets that commands made, which can only be where they may write.
func (j *judge) Socket(path string, file os.FileInfo) bool {
	if file != nil && !isMachinesSocket(filepath.Base(path), file) {
		return true
	}
	j.cmd.denials.socket(path)
	return false
}

func isMachinesSocket(name string, file os.FileInfo) bool {
	return slices.ContainsFunc(machineSockets(), func(path string) bool {
		if filepath.Base(path) != name {
			return false
		}
		// A socket that was bound by a relative name could be any of that name.
		info, err := os.Stat(path)
		return !filepath.IsAbs(path) || err == nil && os.SameFile(info, file)
	})
}

func (j *judge) Divert(address netip.AddrPort) (func(net.Conn), unix.Errno) {
	to := j.network.names.Endpoint(address)
	if to.Loopback() {
		switch {
		case to.Port == j.exit.port:
			return nil, 0
		case !slices.Contains(j.network.machinePorts(), to.Port):
			if j.network.isDoor(to.Port) { // another command's, with that one's permissions
				return nil, unix.ECONNREFUSED
			}
			return nil, 0
		case j.network.Side(to.Port) == egress.Inside:
			return nil, 0
		}
	}
	far, err := j.exit.Dial(j.exit.life, to)
	if err != nil {
		return nil, errnoOf(err)
	}
	return func(near net.Conn) {
		if near == nil {
			far.Close()
			return
		}
		egress.Splice(j.exit.life, near, far)
	}, 0
}

func errnoOf(err error) unix.Errno {
	if _, refused := errors.AsType[*egress.Refusal](err); refused {
		return unix.ECONNREFUSED
	} else if errno, ok := errors.AsType[unix.Errno](err); ok {
		return errno
	} else if os.IsTimeout(err) {
		return unix.ETIMEDOUT
	}
	return unix.EHOSTUNREACH
}
