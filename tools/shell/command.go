package shell

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"reasonix/tools"
	"reasonix/tools/script"
)

// maxTimeout is the longest that a call may hold up its turn, unless the user's own limit is longer.
const maxTimeout = 10 * time.Minute

// command is a script with where and how long it may run.
type command struct {
	text string
	// dir is the folder by the name that tools know it, or "" for the workspace.
	dir string
	// timeout is zero for none.
	timeout time.Duration
}

// String is what rules judge and people read.
func (c command) String() string { return script.In(c.dir, c.text) }

// script runs nothing if the folder has gone, and leaves CDPATH no say.
func (c command) script() string {
	dir := filepath.ToSlash(c.dir)
	if dir == "" {
		return c.text
	} else if !path.IsAbs(dir) && !filepath.IsAbs(dir) {
		dir = "./" + dir
	}
	return "cd " + script.Quote(dir) + " || exit; " + c.text
}

// plan checks a call's folder against its boundary, and settles its time.
func (s *Session) plan(call *tools.Call, args bashArgs) (command, error) {
	if args.Timeout < 0 {
		return command{}, fmt.Errorf("timeout is %g; give a number of seconds, or leave it out", args.Timeout)
	}
	const year = 365 * 24 * 3600
	c := command{text: args.Command, timeout: time.Duration(min(args.Timeout, year) * float64(time.Second))}
	if usual := s.options.Timeout; !args.Background && usual > 0 {
		c.timeout = min(cmp.Or(c.timeout, usual), max(usual, maxTimeout))
	}
	if args.Workdir == "" {
		return c, nil
	}
	dir, err := call.Boundary.Resolve(args.Workdir)
	if err != nil {
		return c, fmt.Errorf("not run: workdir %w", err)
	}
	if info, err := os.Stat(dir.Real); err != nil || !info.IsDir() {
		return c, fmt.Errorf("not run: workdir %s is not a folder that exists; it starts at the workspace, whatever an earlier command did", dir.Display)
	}
	if dir.Display != "." {
		c.dir = dir.Display
	}
	call.Detail.Path = dir.Display
	return c, nil
}
