package ports

import (
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// OfFamilies returns what the Families of some leaders listen on.
func OfFamilies(leaders []int) Listeners {
	table, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var all []Process
	for _, row := range table {
		session, _ := unix.Getsid(int(row.Proc.P_pid))
		all = append(all, Process{int(row.Proc.P_pid), int(row.Eproc.Ppid), session})
	}
	var members []string
	for _, member := range Families(leaders, all) {
		members = append(members, strconv.Itoa(member))
	}
	// It fails whenever one of the processes has no such socket.
	listing, _ := exec.Command("/usr/sbin/lsof", "-nP", "-a", "-iTCP", "-sTCP:LISTEN", "-Ftn", "-p", strings.Join(members, ",")).Output()
	return FromLsof(string(listing))
}
