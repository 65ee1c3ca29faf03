package remote

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/git/courier"
	"reasonix/agent/workspace/git/internal/relay"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
	"reasonix/tools/script"
)

//go:embed desk.sh
var deskScript string

// Intercept puts a git first on a command's PATH that sends pushes to the command's Desk. The
// folder is the courier's. A push by any other way stays in the sandbox, with no credentials.
func Intercept(dir string, made *sandbox.Arrangement) error {
	path := os.Getenv("PATH")
	for _, entry := range made.Env {
		if value, ok := strings.CutPrefix(entry, "PATH="); ok {
			path = value
		}
	}
	for _, folder := range filepath.SplitList(path) {
		next, err := exec.LookPath(filepath.Join(folder, "git"))
		if err != nil || !filepath.IsAbs(next) {
			continue
		}
		bin := filepath.Join(dir, "bin")
		relayed, err := courier.Install(bin, "relay", relay.Script)
		if err != nil {
			return err
		}
		own := filepath.Join(bin, fmt.Sprintf("%.8x", sha256.Sum256([]byte(next))))
		made.Readable = append(made.Readable, bin)
		made.Env = append(made.Env, "PATH="+own+string(filepath.ListSeparator)+path)
		_, err = courier.Install(own, "git", strings.Replace(deskScript, "#SETTINGS", "git="+script.Quote(next)+" relay="+script.Quote(relayed), 1))
		return err
	}
	return nil
}

// Desk makes the pushes of one command.
type Desk struct {
	// Boundary and Permit are the command's, and so its hooks'.
	Boundary *sandbox.Boundary
	Permit   egress.Permit
	Person   courier.Person
	// Approve is asked before anything leaves the machine.
	Approve func(context.Context, Push) error
}

// Serve answers one git push.
func (d Desk) Serve(ctx context.Context, conn net.Conn) { relay.Serve(ctx, conn, d.answer) }

func (d Desk) answer(ctx context.Context, call relay.Request) int {
	at := git.Subcommand(call.Args)
	if at == len(call.Args) || call.Args[at] != "push" {
		return relay.Declined
	}
	options, err := parsePush(call.Args[at+1:])
	if err != nil {
		return relay.Declined
	}
	caller := &Repo{git.Runner{Boundary: d.Boundary, Permit: d.Permit}}
	r := Repo{caller.Writing(d.Boundary.Writable...)}
	r.Lead = append([]string{"-C", call.Dir}, call.Args[:at]...)
	r.Boundary.Secrets.Arrange = nil // What follows shows no file.
	for _, entry := range call.Env {
		name, _, _ := strings.Cut(entry, "=")
		if name == "GIT_DIR" || name == "GIT_WORK_TREE" {
			r.Env = append(r.Env, entry)
		}
		// The hook has a way out of its own.
		if name != sandbox.DeskVariable && !strings.HasSuffix(strings.ToUpper(name), "_PROXY") && !strings.HasPrefix(name, "-") && name != entry {
			caller.Env = append(caller.Env, entry)
		}
	}
	d.Person.Progress = call.Stderr
	err = pusher{r, d.Person, caller, d.Approve, call.Stdout, call.Stderr}.push(ctx, options)
	if _, said := errors.AsType[*reported](err); said {
		return 1
	} else if errors.Is(err, errInside) {
		return relay.Declined
	} else if err != nil {
		fmt.Fprintln(call.Stderr, cmp.Or(ctx.Err(), err))
		return 1
	}
	return 0
}
