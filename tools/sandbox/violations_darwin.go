package sandbox

import (
	"bufio"
	"context"
	"sync"
	"time"
)

// logDelay is about how long the system takes to report a violation.
const logDelay = 150 * time.Millisecond

var (
	// followed has the running commands by the tag in their profiles.
	followed sync.Map
	reading  sync.Once
)

// readViolations follows the system's log for the life of the process. Only an
// administrator may, and for other users nothing is recorded.
func readViolations() {
	log, err := (&Boundary{Unconfined: true, Workspace: "/"}).Command(context.Background(),
		"/usr/bin/log", "stream", "--style", "ndjson", "--predicate", `processID == 0 AND eventMessage CONTAINS "reasonix-"`)
	if err != nil {
		return
	}
	input, output, err := log.StartPiped()
	if err != nil {
		return
	}
	input.Close()
	go func() {
		defer log.Wait()
		defer output.Close()
		for lines := bufio.NewScanner(output); lines.Scan(); {
			v := parseViolation(lines.Bytes())
			if c, ok := followed.Load(v.tag); ok {
				v.record(c.(*Cmd))
			}
		}
	}()
}

// followViolations records what Seatbelt refuses the command. After a failure, catchUp
// waits for the last of that.
func (c *Cmd) followViolations(tag string) (catchUp func()) {
	if c.layout.of.Net == nil {
		return func() {}
	}
	reading.Do(readViolations)
	followed.Store(tag, c)
	c.atEnd(func() { followed.Delete(tag) })
	return func() { time.Sleep(logDelay) }
}
