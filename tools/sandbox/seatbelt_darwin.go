package sandbox

import (
	"slices"
	"strings"
	"syscall"

	"reasonix/providers/phrase"
)

const (
	backend = "seatbelt"
	// sandboxExec is never looked up on PATH, where a command could plant one.
	sandboxExec    = "/usr/bin/sandbox-exec"
	seatbeltRemedy = "Seatbelt cannot be nested: start Reasonix from an ordinary terminal, not from inside another sandbox."
)

func (c *Cmd) startConfined() error {
	if !exists(sandboxExec) {
		return &startError{phrase.New("%s is missing", sandboxExec), phrase.New("It is part of macOS; repair the system, or run Reasonix in a Linux virtual machine.")}
	}
	c.verify = func() error {
		if problem := string(c.stderr.head); !c.process.ProcessState.Success() && strings.HasPrefix(problem, "sandbox-exec: ") {
			return &startError{phrase.Verbatim(strings.TrimSpace(problem)), phrase.New(seatbeltRemedy)}
		}
		return nil
	}
	return c.startWatched(slices.Concat([]string{sandboxExec}, c.layout.seatbeltArgs(), []string{"--"}, c.argv))
}

// killStrays has only the group to go by: macOS has no /proc to find the rest in.
func killStrays(leader int, _ string) { syscall.Kill(-leader, syscall.SIGKILL) }
