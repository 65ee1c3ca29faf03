// Package ports finds the TCP ports on which something listens for the loopback.
package ports

import (
	"strconv"
	"strings"
)

// FromNetstat reads the table of `netstat -an -p tcp` on macOS, which puts a dot before a port.
func FromNetstat(table string) (ports []uint16) {
	for row := range strings.Lines(table) {
		fields := strings.Fields(row)
		if len(fields) < 6 || fields[5] != "LISTEN" {
			continue
		}
		if port, err := strconv.ParseUint(fields[3][strings.LastIndexByte(fields[3], '.')+1:], 10, 16); err == nil {
			ports = append(ports, uint16(port))
		}
	}
	return ports
}
