// Package remount mounts over a path in a sandbox that is already running. It needs Linux 5.12.
package remount

import (
	"cmp"
	"os"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Empty, as a source, stands for an empty folder.
const Empty = -1

// order is all that the child needs, since it can allocate nothing.
type order struct {
	// user is -1 if the namespace is of this process's own user namespace.
	user, namespace, source, target int
	attributes                      unix.MountAttr
	none                            [1]byte
	tmpfs                           [6]byte
}

// ReadOnly mounts source over target, both descriptors of files in a mount namespace. A
// device on the new mount cannot be opened.
func ReadOnly(namespace, source, target int) error {
	o := &order{user: -1, namespace: namespace, source: source, target: target, attributes: unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV}}
	copy(o.tmpfs[:], "tmpfs")
	user, err := unix.IoctlRetInt(namespace, unix.NS_GET_USERNS)
	if err != nil {
		return err
	}
	owner := os.NewFile(uintptr(user), "user namespace")
	defer owner.Close()
	theirs, _ := owner.Stat()
	if ours, _ := os.Stat("/proc/self/ns/user"); !os.SameFile(ours, theirs) {
		o.user = user
	}
	pid, err := o.start()
	if err != nil {
		return err
	}
	var status unix.WaitStatus
	for err = unix.EINTR; err == unix.EINTR; {
		_, err = unix.Wait4(pid, &status, 0, nil)
	}
	if err == nil && status != 0 {
		err = unix.Errno(cmp.Or(max(status.ExitStatus(), 0), int(unix.EINTR)))
	}
	return err
}

// start blocks signals, whose handlers would need the runtime in the child.
func (o *order) start() (int, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, old unix.Sigset_t
	for i := range all.Val {
		all.Val[i] = ^all.Val[i]
	}
	if err := unix.PthreadSigmask(unix.SIG_SETMASK, &all, &old); err != nil {
		return 0, err
	}
	defer unix.PthreadSigmask(unix.SIG_SETMASK, &old, nil)
	pid, errno := o.fork()
	if errno != 0 {
		return 0, errno
	}
	return int(pid), nil
}

// fork carries the order out in a child that makes only raw system calls. No other way
// has the right to: a process with threads cannot enter a user namespace, and a program
// that is started in one has no capabilities there.
//
//go:nosplit
//go:norace
//go:nocheckptr
func (o *order) fork() (uintptr, syscall.Errno) {
	pid, _, errno := syscall.RawSyscall6(unix.SYS_CLONE, uintptr(unix.SIGCHLD), 0, 0, 0, 0, 0)
	if pid != 0 || errno != 0 {
		return pid, errno
	}
	var mount uintptr
	if o.user >= 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_SETNS, uintptr(o.user), unix.CLONE_NEWUSER, 0, 0, 0, 0)
	}
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_SETNS, uintptr(o.namespace), unix.CLONE_NEWNS, 0, 0, 0, 0)
	}
	none := uintptr(unsafe.Pointer(&o.none))
	if errno == 0 && o.source != Empty {
		mount, _, errno = syscall.RawSyscall6(unix.SYS_OPEN_TREE, uintptr(o.source), none, unix.OPEN_TREE_CLONE|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, 0, 0, 0)
	} else if errno == 0 { // A failure of one step fails the next.
		mount, _, _ = syscall.RawSyscall6(unix.SYS_FSOPEN, uintptr(unsafe.Pointer(&o.tmpfs)), 0, 0, 0, 0, 0)
		syscall.RawSyscall6(unix.SYS_FSCONFIG, mount, unix.FSCONFIG_CMD_CREATE, 0, 0, 0, 0)
		mount, _, errno = syscall.RawSyscall6(unix.SYS_FSMOUNT, mount, 0, 0, 0, 0, 0)
	}
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_MOUNT_SETATTR, mount, none, unix.AT_EMPTY_PATH, uintptr(unsafe.Pointer(&o.attributes)), unix.MOUNT_ATTR_SIZE_VER0, 0)
	}
	if errno == 0 {
		_, _, errno = syscall.RawSyscall6(unix.SYS_MOVE_MOUNT, mount, none, uintptr(o.target), none, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH, 0)
	}
	for {
		syscall.RawSyscall6(unix.SYS_EXIT_GROUP, uintptr(errno), 0, 0, 0, 0, 0)
	}
}
