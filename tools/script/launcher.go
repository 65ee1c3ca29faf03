package script

import (
	"slices"
	"strings"
)

// launcher describes a program whose arguments are another command.
type launcher struct {
	// valued are its options that take the next word as their value.
	valued string
	// operands is how many words stand between the options and the command.
	operands int
	// assigns is set if it takes NAME=value before the command. To any other, a word
	// with = in it is the command.
	assigns bool
}

func launcherFor(program string) (l launcher, ok bool) {
	switch program {
	case "builtin", "busybox", "command", "nohup", "setsid", "unbuffer", "caffeinate", "fakeroot":
	case "env":
		l.assigns, l.valued = true, "-u -C -a --unset --chdir --argv0"
	case "sudo", "doas":
		l.assigns, l.valued = true, "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot --role --type"
	case "exec":
		l.valued = "-a"
	case "time":
		l.valued = "-f -o --format --output"
	case "nice", "ionice":
		l.valued = "-n -c --adjustment --class --classdata"
	case "stdbuf":
		l.valued = "-i -o -e --input --output --error"
	case "strace", "ltrace":
		l.valued = "-e -o -s -u -E -P"
	case "unshare":
		l.valued = "-S -G -R -w --setuid --setgid --root --wd"
	case "npx", "bunx", "uvx":
		l.valued = "-p --package --from --with"
	case "watch":
		l.valued = "-n --interval"
	case "xargs", "parallel":
		l.valued = "-a -d -E -I -j -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars --jobs"
	case "timeout":
		l.operands, l.valued = 1, "-k -s --kill-after --signal"
	case "flock":
		l.operands, l.valued = 1, "-w -E --timeout --wait --conflict-exit-code"
	case "chroot", "chrt", "taskset":
		l.operands = 1
	default:
		return l, false
	}
	return l, true
}

// command returns what follows a launcher's own arguments.
func (l launcher) command(args []string) Command {
	valued := strings.Fields(l.valued)
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "-"):
			if takesValue(arg, valued) {
				i++
			}
		case l.operands > 0:
			l.operands--
		case !l.assigns || !strings.Contains(arg, "="):
			return args[i:]
		}
	}
	return nil
}

// takesValue also reads groups: the value of -Eu is next, that of -uroot is not.
func takesValue(option string, valued []string) bool {
	if strings.HasPrefix(option, "--") {
		return slices.Contains(valued, option)
	}
	first := strings.IndexFunc(option[1:], func(letter rune) bool { return slices.Contains(valued, "-"+string(letter)) })
	return first >= 0 && first == len(option)-2
}

func isShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh"}, program)
}

// isStream reports whether a path is a pipe, whose content no file holds.
func isStream(path string) bool {
	return path == "-" || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

// RunsAnything reports whether the program's arguments decide what code runs.
func (c Command) RunsAnything() bool {
	const interpreters = `eval source . trap alias su runuser script find ssh python pypy node nodejs deno perl ruby php lua
		awk gawk rscript osascript pwsh powershell cmd`
	program := c.Program()
	_, launches := launcherFor(program)
	names := strings.Fields(interpreters)
	return launches || isShell(program) || slices.Contains(names, program) || slices.Contains(names, strings.TrimRight(program, "0123456789."))
}

// run records a command and whatever it would start. Input gives its stdin.
func (r reader) run(c Command, input func() string) {
	if len(c) == 0 {
		return
	}
	r.Runs = append(r.Runs, c)
	if !c.RunsAnything() {
		return
	}
	r.depth++
	if *r.budget--; r.depth > maxDepth || *r.budget < 0 {
		r.Runs = append(r.Runs, Command{Unknown})
		return
	}
	switch program, args := c.Program(), c[1:]; {
	case isShell(program), program == "source", program == ".":
		r.shell(args, input)
	case program == "eval":
		r.read(strings.TrimPrefix(strings.Join(args, " "), "-- "))
	case program == "trap":
		if action := (launcher{}).command(args); len(action) > 1 {
			r.read(action[0])
		}
	case program == "alias":
		for _, definition := range args {
			_, body, _ := strings.Cut(definition, "=")
			r.read(body)
		}
	case program == "find":
		r.find(args, input)
	default:
		r.launch(program, args, input)
	}
}

func (r reader) launch(program string, args []string, input func() string) {
	switch program {
	case "su", "runuser", "script", "flock", "npx":
		r.read(optionValue(args, "c", "--command"))
	case "env":
		if text := optionValue(args, "S", "--split-string"); text != "" {
			r.read("env " + text)
		}
	case "command":
		if len(args) > 0 && strings.EqualFold(args[0], "-v") {
			return
		}
	}
	l, ok := launcherFor(program)
	switch inner := l.command(args); {
	case !ok || len(inner) == 0:
	case program == "watch", program == "parallel":
		r.read(strings.Join(inner, " "))
	case program == "xargs":
		r.run(append(slices.Clone(inner), Unknown), input)
	default:
		r.run(inner, input)
	}
}

// optionValue finds the value in -c X, -lc X, -cX, --long X or --long=X.
func optionValue(args []string, letter, long string) string {
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, long+"="); ok {
			return value
		}
		_, value, found := strings.Cut(arg, letter)
		switch found = found && IsOption(arg) && arg[1] != '-'; {
		case found && value != "":
			return value
		case (found || arg == long) && i+1 < len(args):
			return args[i+1]
		}
	}
	return ""
}

func (r reader) shell(args []string, input func() string) {
	letters := ""
	for len(args) > 0 && (IsOption(args[0]) || strings.HasPrefix(args[0], "+")) {
		option, skip := args[0], 1
		if !strings.HasPrefix(option, "--") {
			letters += option
			skip += strings.Count(strings.ToLower(option), "o")
		} else if option == "--rcfile" || option == "--init-file" {
			skip++
		} else if option == "--version" || option == "--help" {
			return
		}
		args = args[min(skip, len(args)):]
	}
	switch {
	case strings.Contains(letters, "c") && len(args) > 0:
		r.read(args[0])
	case len(args) == 0 || strings.Contains(letters, "s") || isStream(args[0]):
		r.read(input())
	}
}

func (r reader) find(args []string, input func() string) {
	for i := 0; i < len(args); i++ {
		if slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, args[i]) {
			start := i + 1
			for i < len(args) && args[i] != ";" && args[i] != "+" {
				i++
			}
			r.run(args[start:i], input)
		}
	}
}
