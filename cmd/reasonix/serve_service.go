package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"reasonix/agent/host"
	"reasonix/agent/kept"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/cmd/reasonix/internal/service"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/disk/realpath"
)

// serviceCommand is this command line, made fit to run from any folder.
func (f *serveFlags) serviceCommand(dir string) (command []string, err error) {
	if f.set.Changed("token") || f.set.Changed("password") {
		return nil, cmdline.Usagef("a service's command line is open to every user of the machine; use --token-file, or [serve] password_hash in config.toml")
	}
	// The name that it was called by may be a link that outlasts an upgrade.
	program, err := exec.LookPath(os.Args[0])
	if err != nil {
		program, err = os.Executable()
	}
	absolute := func(path string) string {
		path, _ = filepath.Abs(path)
		return path
	}
	command = []string{absolute(program), "serve", "--no-open", "--dir=" + dir}
	f.set.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		kind, _ := pflag.UnquoteUsage(flag)
		for _, value := range values {
			if value != "" && (kind == "file" || kind == "folder") {
				value = absolute(value)
			}
			if !slices.Contains([]string{"install-service", "open", "no-open", "dir"}, flag.Name) {
				command = append(command, "--"+flag.Name+"="+value)
			}
		}
	})
	return command, err
}

// install hands the server to the system's service manager.
func (s *serving) install(ctx context.Context, h *host.Host, link string) error {
	command, err := s.flags.serviceCommand(h.Dir)
	if err != nil {
		return err
	}
	// A manager's own PATH lacks most of a developer's tools.
	env := []string{"PATH=" + os.Getenv("PATH"), "REASONIX_HOME=" + h.Home.Dir}
	for _, name := range []string{"SHELL", "LANG"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	d, err := service.Define(runtime.GOOS, service.Spec{Command: command, Env: env, Log: h.Home.Path("serve.log")})
	if err != nil {
		return err
	}
	replaced, err := h.Home.Kept.Do(ctx, kept.Action{
		About: kept.About{Kind: kept.Setting, Why: phrase.New("Replaced the service %s", d.Path)}, Paths: []string{realpath.Of(d.Path)},
	}, func() error { return disk.Replace(d.Path, []byte(d.Text), 0o644) })
	if err != nil {
		return err
	}
	fmt.Println("Wrote", d.Path)
	if replaced.ID != "" {
		fmt.Println(replaced.Remedy())
	}
	for _, step := range d.Steps {
		output, err := exec.CommandContext(ctx, step.Command[0], step.Command[1:]...).CombinedOutput()
		if err != nil && !step.Optional {
			return fmt.Errorf("the service was not started, because `%s` failed (%w): %s\nRun this from a login of your own, not through su or sudo, on a machine that has %s",
				strings.Join(step.Command, " "), err, strings.TrimSpace(string(output)), step.Command[0])
		} else if err != nil && step.Remedy != "" {
			fmt.Println(step.Remedy)
		}
	}
	if s.addr.Port != 0 {
		fmt.Println("Reasonix is starting at", link)
	}
	fmt.Printf("It does not get this shell's variables, so keep provider keys in %s.\nIts log: %s\nTo stop it for good: %s\n", h.Home.Path(".env"), d.Logs, d.Remove)
	return nil
}
