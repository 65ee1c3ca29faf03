package sandbox

import (
	"cmp"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// gitConfig is the little that the sandbox needs from git's config files. Asking
// git would cost as much as the command itself, and would run it unconfined.
type gitConfig struct {
	// files lists what git reads, or would if it existed, whatever the
	// condition of an include.
	files []string
	// hooksPaths has every value of core.hooksPath.
	hooksPaths []string
	worktree   string
}

// maxConfigFiles ends a chain of includes.
const maxConfigFiles = 32

func userGitConfigs() []string {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil
	}
	return []string{
		cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
	}
}

func userGit() (user gitConfig) {
	for _, path := range userGitConfigs() {
		user.read(path)
	}
	return user
}

func (c *gitConfig) read(path string) {
	if slices.Contains(c.files, path) || len(c.files) == maxConfigFiles {
		return
	}
	c.files = append(c.files, path)
	for key, value := range gitSettings(readSmall(path)) {
		switch key {
		case "core.hookspath":
			c.hooksPaths = append(c.hooksPaths, value)
		case "core.worktree":
			c.worktree = value
		case "include.path", "includeif.path":
			c.read(relativeTo(filepath.Dir(path), value))
		}
	}
}

// gitSettings yields each "section.key", in lower case and without a subsection,
// with its value unless that is empty.
func gitSettings(text string) iter.Seq2[string, string] {
	return func(yield func(key, value string) bool) {
		section := ""
		text = strings.NewReplacer("\ufeff", "", "\\\r\n", "", "\\\n", "").Replace(text)
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if header, ok := strings.CutPrefix(line, "["); ok {
				header, line, _ = strings.Cut(header, "]")
				section, _, _ = strings.Cut(header, " ")
			}
			key, raw, _ := strings.Cut(line, "=")
			if value := gitValue(raw); value != "" && !yield(strings.ToLower(section+"."+strings.TrimSpace(key)), value) {
				return
			}
		}
	}
}

// gitValue drops the quotes, escapes and comment of a value.
func gitValue(raw string) string {
	var value []byte
	quoted := false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '\\' && i+1 < len(raw):
			i++
			value = append(value, raw[i])
		case c == '"':
			quoted = !quoted
		case (c == '#' || c == ';') && !quoted:
			i = len(raw)
		default:
			value = append(value, c)
		}
	}
	return strings.TrimSpace(string(value))
}

// relativeTo reads a path as git does in its files.
func relativeTo(dir, path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[2:])
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// readSmall returns the trimmed start of a regular file, or "". A command may
// have put anything at the path, such as a FIFO or an endless file.
func readSmall(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := openExact(realPath(path))
	if err != nil {
		return ""
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, 1<<20))
	return strings.TrimSpace(string(text))
}
