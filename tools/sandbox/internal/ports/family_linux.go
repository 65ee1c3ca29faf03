package ports

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// inodeAt is the offset of idiag_inode in struct inet_diag_msg.
const inodeAt = 68

// OfFamilies returns what the Families of some leaders listen on.
func OfFamilies(leaders []int) Listeners {
	open := map[string]bool{}
	for _, member := range Families(leaders, processes()) {
		folder := fmt.Sprintf("/proc/%d/fd/", member)
		files, _ := os.ReadDir(folder)
		for _, file := range files {
			target, _ := os.Readlink(folder + file.Name())
			open[target] = true
		}
	}
	found := Listeners{}
	eachListener(unix.Socket, func(ip netip.Addr, port uint16, message []byte) {
		if open[fmt.Sprintf("socket:[%d]", binary.NativeEndian.Uint32(message[inodeAt:]))] {
			found.Add(ip, port)
		}
	})
	return found
}

func processes() (all []Process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// After the name come state, parent, group and session.
		if fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]); len(fields) > 3 {
			parent, _ := strconv.Atoi(string(fields[1]))
			session, _ := strconv.Atoi(string(fields[3]))
			all = append(all, Process{id, parent, session})
		}
	}
	return all
}
