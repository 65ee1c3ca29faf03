package ports

import (
	"slices"
	"testing"
)

func TestFromNetstat(t *testing.T) {
	const table = `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.50000        127.0.0.1.5432         ESTABLISHED
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp6       0      0  ::1.6379               *.*                    LISTEN
tcp46      0      0  *.8080                 *.*                    LISTEN
`
	if got := FromNetstat(table); !slices.Equal(got, []uint16{5432, 6379, 8080}) {
		t.Errorf("got %v", got)
	}
}
