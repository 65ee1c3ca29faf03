package sandbox

import (
	"os"
	"runtime"
	"slices"
	"strings"
)

// scratch is a folder in memory that each command on Linux has to itself. It
// lets compilers and here-documents work where nothing may be written.
const scratch = "/dev/shm"

// Environ is this process's environment without the named variables.
func Environ(without []string) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(without, func(secret string) bool { return samePath(secret, name) })
	})
}

// environ returns a command's environment. Of two entries the later one counts.
func (l *layout) environ(argv []string) []string {
	drop := l.of.SecretEnv
	if l.confines() {
		drop = slices.Concat(drop, serviceEnv)
	}
	env := l.inheritance(drop)
	switch {
	case !l.confines():
		return env
	case l.of.ReadOnly() && runtime.GOOS == "linux":
		return append(env, scratchEnv(scratch)...)
	case l.of.ReadOnly():
		return env
	case l.privateTmp:
		env = append(env, "TMPDIR="+hostTmp)
	case l.tmp != "":
		env = append(env, "TMPDIR="+l.tmp)
	}
	return append(env, l.cacheEnv(argv, env)...)
}

// confines reports whether the system holds commands to the layout.
func (l *layout) confines() bool { return l.of.ConfinesCommands() }

// scratchEnv points a command that may write nothing else at a folder for passing files.
func scratchEnv(dir string) []string {
	return []string{"TMPDIR=" + dir, "XDG_CACHE_HOME=" + dir + "/cache", "GOCACHE=" + dir + "/cache/go-build", "npm_config_cache=" + dir + "/cache/npm"}
}

// lookUp returns a variable's value in an environment, where the last entry counts.
func lookUp(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func extended(env []string, name, words string) string {
	return name + "=" + strings.TrimSpace(lookUp(env, name)+" "+words)
}
