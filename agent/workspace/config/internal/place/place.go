// Package place reads paths as people write them in settings.
package place

import (
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/pathglob"
)

// Absolute resolves ~, and a relative path against base or the current folder.
func Absolute(path, base string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		path = filepath.Join(UserHome(), rest)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// UserHome asks the system when HOME is unset, as it is for some services.
func UserHome() string {
	home, err := os.UserHomeDir()
	if err != nil {
		if account, err := user.Current(); err == nil {
			return account.HomeDir
		}
	}
	return home
}

var (
	bareVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$([A-Za-z_]\w*)|%([A-Za-z_]\w*)%`) })
	permission   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z]\w+\(.*\)$`) })
)

// Guarded reads the entries of forbid_read or, without globs, of allow_read. An entry
// that could be taken for a guard and would be none is an error.
func Guarded(entries []string, workspace string, globs bool, lookup func(string) string) (paths []string, err error) {
	for _, written := range entries {
		// Such names as routes/$id.tsx mean what they say.
		literal := Absolute(written, workspace)
		_, missing := os.Lstat(literal)
		path, problem := interpret(strings.TrimSpace(written), workspace, globs, lookup)
		switch {
		case problem.IsZero():
			paths = append(paths, path)
		case missing != nil || written == "":
			return nil, phrase.Errorf("has the entry %q, %s", written, problem)
		}
		if missing == nil && path != literal {
			paths = append(paths, literal)
		}
	}
	return paths, nil
}

func interpret(text, workspace string, globs bool, lookup func(string) string) (path string, problem phrase.Phrase) {
	switch {
	case text == "":
		return "", phrase.New("which is empty; remove it")
	case text[0] == '!':
		return "", phrase.New("but ! makes no exception here; list only the paths that are meant")
	case permission().MatchString(text):
		return "", phrase.New("which is a permission rule; write the path alone")
	case text[0] == '^' || strings.HasSuffix(text, "$") || strings.Contains(text, "|") || runtime.GOOS != "windows" && strings.Contains(strings.NewReplacer(`\[`, "", `\]`, "").Replace(text), `\`):
		return "", phrase.New("which is no path or glob; write it with forward slashes, as in secrets/**/*.pem")
	}
	text, unset := variable.Expand(bareVariable().ReplaceAllString(text, "$${$1$2}"), lookup)
	if len(unset) > 0 {
		return "", phrase.New("but %s is not set; set it, or write the path out", unset[0])
	}
	if text == "" || strings.Contains(text, "$(") || strings.Contains(text, "${") || strings.Contains(text, "`") {
		return "", phrase.New("which only a shell could read; write the path out")
	}
	if name, rest, _ := strings.Cut(strings.TrimPrefix(text, "~"), "/"); text[0] == '~' && name != "" && !os.IsPathSeparator(name[0]) {
		account, err := user.Lookup(name)
		if err != nil {
			return "", phrase.New("but there is no user %s; write the path out", name)
		}
		text = filepath.Join(account.HomeDir, rest)
	}
	wild := strings.ContainsAny(text, "*?{")
	switch name := strings.TrimSuffix(filepath.ToSlash(text), "/"); {
	case wild && !globs:
		return "", phrase.New("but takes no glob; name a file or a folder")
	case pathglob.Check(name) != nil:
		return "", phrase.New("which cannot be used: %v", pathglob.Check(name))
	case wild && !strings.Contains(name, "/"):
		text = "**/" + name // as in .gitignore
	}
	return Absolute(text, workspace), problem
}
