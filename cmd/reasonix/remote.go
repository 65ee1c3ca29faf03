package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/server/remote"
	"reasonix/server/remote/bootstrap"
)

func remoteCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "remote [USER@]HOST [DIR]", Short: "Work on another machine over SSH"}
	flags := cmd.PersistentFlags()
	r := &remoting{flags: flags}
	flags.StringVarP(&r.ssh.Port, "port", "p", "", "the host's SSH `port`")
	flags.StringArrayVarP(&r.ssh.Identities, "identity", "i", nil, "try the private key in this `file` first")
	flags.StringVarP(&r.ssh.ConfigFile, "ssh-config", "F", "", "read this `file` in place of ~/.ssh/config")
	flags.IntVar(&r.tunnel.LocalPort, "local-port", 0, "serve the page on this local `port`, in place of the folder's usual one")
	flags.StringVar(&r.tunnel.Binary, "binary", "", "upload this `file`, for a host with another system or processor")
	flags.BoolVar(&r.open, "open", false, "open the page in a browser (the default in a terminal on a desktop)")
	flags.BoolVar(&r.noOpen, "no-open", false, "do not open a browser")
	flags.BoolVar(&r.all, "all", false, "with stop: stop the servers of every folder")
	cmd.RunE = r.run
	cmd.AddCommand(
		&cobra.Command{Use: "connect [USER@]HOST [DIR]", Short: "Start or reach the folder's server, and bring its page here (the default)", RunE: r.run},
		&cobra.Command{Use: "status [USER@]HOST [DIR]", Short: "List the servers that run there", RunE: r.run},
		&cobra.Command{Use: "stop [USER@]HOST [DIR]", Short: "Stop the folder's server, or the only one", RunE: r.run},
	)
	return cmd
}

// remoting is one run of `reasonix remote`.
type remoting struct {
	flags             *pflag.FlagSet
	ssh               remote.Options
	tunnel            bootstrap.Tunnel
	open, noOpen, all bool
}

func (r *remoting) run(cmd *cobra.Command, args []string) (err error) {
	ctx, verb := cmd.Context(), cmd.Name()
	switch {
	case len(args) == 0:
		return cmdline.Usagef("name the host, as in: %s user@host", cmd.CommandPath())
	case len(args) > 2:
		return cmdline.Usagef("give one host and one folder; quote a folder that has spaces")
	case r.all && (verb != "stop" || len(args) > 1):
		return cmdline.Usagef("--all goes with stop, in place of a folder")
	case r.tunnel.LocalPort < 0 || r.tunnel.LocalPort > 65535:
		return cmdline.Usagef("--local-port must be a number from 1 to 65535")
	case len(args) == 2:
		r.tunnel.Dir = args[1]
	}
	r.ssh.Prompts = terminalPrompts()
	if r.tunnel.Dialer, err = remote.NewDialer(args[0], r.ssh); err != nil {
		return cmdline.Usagef("%w", err)
	}
	if verb != "status" && verb != "stop" {
		return r.connect(ctx)
	}
	client, err := r.tunnel.Dialer.Dial(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	host, err := bootstrap.Survey(ctx, client, r.tunnel.Dir)
	if err != nil {
		return err
	}
	for _, problem := range host.Skipped {
		warn("%s", problem)
	}
	if verb == "stop" {
		return r.stop(ctx, host)
	}
	return r.status(host)
}

func (r *remoting) connect(ctx context.Context) error {
	t, connected := &r.tunnel, false
	if !r.flags.Changed("open") {
		r.open = onDesktop()
	}
	t.Version, t.Tell = buildVersion(), r.ssh.Tell
	t.Ready = func(addr string, s bootstrap.Server) {
		link := loginLink("http://"+addr+"/", s.Token)
		t.Tell(fmt.Sprintf("Working in %s on %s. Ctrl+C disconnects, and the server keeps working.", s.Dir, t.Dialer))
		fmt.Println("Reasonix is at", link)
		if connected = true; r.open && !r.noOpen {
			go openUnseen(link)
		}
	}
	switch err := t.Run(ctx); {
	case errors.Is(err, bootstrap.ErrStopped):
		t.Tell("The server was stopped.")
	case connected && ctx.Err() != nil:
		t.Tell("Disconnected. The server keeps running until `reasonix remote stop`.")
	default:
		return err
	}
	return nil
}

// chosen are the servers that the command line means: the named folder's, or all.
func (r *remoting) chosen(host *bootstrap.Host) []bootstrap.Server {
	servers := slices.DeleteFunc(slices.Clone(host.Servers), func(s bootstrap.Server) bool { return r.tunnel.Dir != "" && s.Dir != host.Dir })
	if len(servers) == 0 && r.tunnel.Dir != "" {
		fmt.Printf("No server is running in %s on %s.\n", printable(host.Dir), r.tunnel.Dialer)
	} else if len(servers) == 0 {
		fmt.Printf("No server is running on %s.\n", r.tunnel.Dialer)
	}
	return servers
}

func (r *remoting) status(host *bootstrap.Host) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, s := range r.chosen(host) {
		fmt.Fprint(table, printable(fmt.Sprintf("%s\trunning\tpid %d\t%s\t%s\n", s.Dir, s.PID, s.Addr, s.Version)))
	}
	return table.Flush()
}

func (r *remoting) stop(ctx context.Context, host *bootstrap.Host) error {
	servers := r.chosen(host)
	if len(servers) > 1 && !r.all {
		r.status(host)
		return cmdline.Usagef("several servers are running; name the folder of one, or give --all")
	}
	for _, s := range servers {
		if err := host.Stop(ctx, s); err != nil {
			return err
		}
		fmt.Printf("Stopped the server in %s.\n", printable(s.Dir))
	}
	return nil
}
