package sandbox

import (
	"context"
	"maps"
	"net"
	"slices"

	"reasonix/tools/egress"
)

// CommandWith is Command for a program that comes with variables of its own. Confined, it
// gets them only inside, for Cmd.Env is also the backend's, which LD_PRELOAD would steer.
// Its name is then looked up inside too.
func (b *Boundary) CommandWith(ctx context.Context, env map[string]string, name string, args ...string) (*Cmd, error) {
	var entries []string
	for _, variable := range slices.Sorted(maps.Keys(env)) {
		entries = append(entries, variable+"="+env[variable])
	}
	if b.ConfinesCommands() {
		// env alone would take a name with = in it for one more variable.
		return b.Command(ctx, "/usr/bin/env", slices.Concat([]string{"--"}, entries, []string{"/bin/sh", "-c", `exec "$@"`, "sh", name}, args)...)
	}
	cmd, err := b.Command(ctx, name, args...)
	if err == nil {
		cmd.Env = append(cmd.Env, entries...)
	}
	return cmd, err
}

// Dial connects as a command inside b could, for a client that runs in this process. It needs Net.
func (b *Boundary) Dial(ctx context.Context, address string, permit egress.Permit) (net.Conn, error) {
	to, err := egress.Parse(address, 0)
	if err != nil {
		return nil, err
	}
	door := egress.Door{Route: b.Net.route, Loopback: b.Net, Shut: !b.Online, Listed: b.Lists, Permit: permit, Refused: func(*egress.Refusal) {}}
	return door.Dial(ctx, to)
}
