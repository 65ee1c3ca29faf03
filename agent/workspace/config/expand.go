package config

import (
	"os"
	"os/user"
	"path/filepath"
	"strings"

	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/providers/phrase"
)

// expandSettings resolves the variables and paths of a layer. The user's file
// never sees the project's .env, which would let a project steer it.
func (l *loader) expandSettings(y *layer) {
	lookup := l.env.user
	if y.project {
		lookup = l.env.public
	}
	path := func(key, written, base string) string {
		expanded, unset := variable.Expand(written, lookup)
		if len(unset) > 0 {
			l.warnAt(y.file, problem(keyPath(key), phrase.New("skips %q, because %s is not set", written, unset[0])))
		}
		if expanded == "" || len(unset) > 0 {
			return ""
		}
		return absolute(expanded, base)
	}
	paths := func(key string, written []string) (list []string) {
		for _, one := range written {
			if p := path(key, one, l.Workspace); p != "" {
				list = append(list, p)
			}
		}
		return list
	}
	box, serve := &y.values.Sandbox, &y.values.Serve
	box.WorkspaceRoot = path("sandbox.workspace_root", box.WorkspaceRoot, l.Workspace)
	box.AllowWrite = paths("sandbox.allow_write", box.AllowWrite)
	box.ForbidRead = paths("sandbox.forbid_read", box.ForbidRead)
	y.values.Skills.Paths = paths("skills.paths", y.values.Skills.Paths)
	y.values.Skills.Excluded = paths("skills.excluded_paths", y.values.Skills.Excluded)
	serve.TLSCert = path("serve.tls_cert", serve.TLSCert, l.Home)
	serve.TLSKey = path("serve.tls_key", serve.TLSKey, l.Home)
	l.env.keepSecret(variable.References(serve.Token)...)
	serve.Token, _ = variable.Expand(serve.Token, lookup)
}

// absolute resolves ~, and a relative path against base or the current folder.
func absolute(path, base string) string {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		path = filepath.Join(userHome(), rest)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

// userHome asks the system when HOME is unset, as it is for some services.
func userHome() string {
	home, err := os.UserHomeDir()
	if err != nil {
		if account, err := user.Current(); err == nil {
			return account.HomeDir
		}
	}
	return home
}
