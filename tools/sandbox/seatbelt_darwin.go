package sandbox

import (
	"crypto/rand"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/egress"
)

const (
	backend = "seatbelt"
	// sandboxExec is never looked up on PATH, where a command could plant one.
	sandboxExec    = "/usr/bin/sandbox-exec"
	seatbeltRemedy = "Seatbelt cannot be nested: start Reasonix from an ordinary terminal, not from inside another sandbox."
)

func (c *Cmd) startConfined() error {
	if !disk.Exists(sandboxExec) {
		return &startError{phrase.New("%s is missing", sandboxExec), phrase.New("It is part of macOS; repair the system, or run Reasonix in a Linux virtual machine.")}
	}
	// Apple may change what a profile means, so none is relied on before it has been tried.
	if c.ctx.Value(trial{}) == nil {
		if status := Probe(); status.Enforcement != Full {
			return &startError{status.ProblemPhrase, status.RemedyPhrase}
		}
	}
	view, environ, err := c.joinNetwork()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	tag := "reasonix-" + rand.Text()
	catchUp := c.followViolations(tag)
	c.verify = func(result error) error {
		if result == nil {
			return nil
		} else if problem := string(c.stderr.head); strings.HasPrefix(problem, "sandbox-exec: ") {
			return &startError{phrase.Verbatim(strings.TrimSpace(problem)), phrase.New(seatbeltRemedy)}
		}
		catchUp()
		return nil
	}
	return c.startWatched(slices.Concat([]string{sandboxExec}, c.layout.seatbeltArgs(view, tag), []string{"--"}, c.argv), environ)
}

// joinNetwork gives the command its proxy and its scratch folders. One with no network has
// neither a loopback nor a way out.
func (c *Cmd) joinNetwork() (view loopbackView, environ func([]string) []string, err error) {
	n, alone := c.layout.of.Net, c.layout.of.Net == nil
	if alone {
		n = NewNetwork()
		c.atEnd(n.Close)
	}
	listener, err := net.Listen("tcp", egress.Localhost+":0")
	if err != nil {
		return view, nil, err
	}
	e := c.openExit(n, listener)
	view, folders, err := n.join(c, e.port)
	if alone {
		view = loopbackView{}
	}
	for _, dir := range folders {
		c.layout.add(rule{dir, writable, true})
	}
	return view, func(env []string) []string {
		if env = e.environ(env, false); len(folders) == 0 {
			return env
		} else if c.layout.of.ReadOnly() {
			env = append(env, scratchEnv(folders[0])...)
		}
		return append(env, "DIRHELPER_USER_DIR_SUFFIX="+filepath.Base(folders[0]))
	}, err
}

// terminate has only the group to go by: macOS has no /proc to find the rest in.
func terminate(leader int, _ string) {
	syscall.Kill(-leader, syscall.SIGTERM)
	awaitGrace(func() bool { return syscall.Kill(-leader, 0) != nil })
	syscall.Kill(-leader, syscall.SIGKILL)
}

// dieFirst does nothing: macOS ends the largest process by itself.
func dieFirst(int) {}
