package config

import (
	"reasonix/agent/workspace/config/internal/bind"
	"reasonix/agent/workspace/config/internal/place"
	"reasonix/agent/workspace/config/internal/variable"
	"reasonix/providers/phrase"
)

// expandSettings resolves the variables and paths of a layer. The user's file
// never sees the project's .env, which would let a project steer it.
func (l *loader) expandSettings(y *layer) *bind.Error {
	lookup := l.env.User
	if y.Project {
		lookup = l.env.Public
	}
	path := func(key, written, base string) string {
		expanded, unset := variable.Expand(written, lookup)
		if len(unset) > 0 {
			l.warnAt(y.File, problem(keyPath(key), phrase.New("skips %q, because %s is not set", written, unset[0])))
		}
		if expanded == "" || len(unset) > 0 {
			return ""
		}
		return place.Absolute(expanded, base)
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
	var err error
	if box.ForbidRead, err = place.Guarded(box.ForbidRead, l.Workspace, true, lookup); err != nil {
		return problem(keyPath("sandbox.forbid_read"), phrase.Of(err))
	}
	if box.AllowRead, err = place.Guarded(box.AllowRead, l.Workspace, false, lookup); err != nil {
		return problem(keyPath("sandbox.allow_read"), phrase.Of(err))
	}
	y.values.Skills.Paths = paths("skills.paths", y.values.Skills.Paths)
	y.values.Skills.Excluded = paths("skills.excluded_paths", y.values.Skills.Excluded)
	serve.TLSCert = path("serve.tls_cert", serve.TLSCert, l.Home)
	serve.TLSKey = path("serve.tls_key", serve.TLSKey, l.Home)
	l.env.KeepSecret(variable.References(serve.Token)...)
	serve.Token, _ = variable.Expand(serve.Token, lookup)
	return nil
}
