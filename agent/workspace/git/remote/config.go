package remote

import (
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"reasonix/agent/workspace/git/courier"
	"reasonix/providers/phrase"
)

// addedBy is the key that marks a remote as the agent's. It is kept in the config itself, where
// it lasts as long as the remote does, and where commands cannot take it away.
const addedBy = "addedby"

var errNotHarmless = phrase.Errorf("the change to git's config could make git run a program, or alters a remote of the user's")

// Amend judges the text that a command would give a repository's config, and returns what
// may be written. Only the author's name and address, what branches track, and the agent's
// own remotes can change.
func Amend(ctx context.Context, p courier.Person, tree, old, proposed string) (string, error) {
	before, err := p.Parse(ctx, old)
	if err != nil {
		return "", err
	}
	after, err := p.Parse(ctx, proposed)
	if err != nil {
		return "", err
	}
	agents := func(remote string) bool {
		return !slices.Contains(before.Remotes(), remote) || agentAdded(before, remote)
	}
	open := func(e courier.Setting) bool {
		section, name, _ := e.Parts()
		return e.Key == "user.name" || e.Key == "user.email" || name != "" && (section == "branch" || section == "remote" && agents(name))
	}
	if !slices.Equal(slices.DeleteFunc(slices.Clone(before), open), slices.DeleteFunc(slices.Clone(after), open)) {
		return "", errNotHarmless
	}
	for _, e := range after {
		if !slices.Contains(before, e) && (!harmless(e, before, after) || plantedRemote(p, tree, e)) {
			return "", errNotHarmless
		}
	}
	var marks []courier.Setting
	for _, remote := range after.Remotes() {
		if agents(remote) && !agentAdded(after, remote) {
			marks = append(marks, courier.Setting{Key: "remote." + remote + "." + addedBy, Value: "reasonix"})
		}
	}
	if marks == nil {
		return proposed, nil
	}
	return p.Set(ctx, proposed, marks...)
}

func agentAdded(settings courier.Settings, remote string) bool {
	return settings.All("remote."+remote+"."+addedBy) != nil
}

// harmless judges a new entry under a key that may change.
func harmless(e courier.Setting, before, after courier.Settings) bool {
	section, subject, name := e.Parts()
	if section == "remote" {
		// A name that looks like an address would capture the user's pushes to that address.
		if plain, _ := regexp.MatchString(`^\w[\w.-]*$`, subject); !plain {
			return false
		}
	}
	switch section + "." + name {
	case "user.name", "user.email", "branch.merge", "branch.description", "branch.rebase", "remote.tagopt", "remote." + addedBy:
		return true
	case "branch.remote", "branch.pushremote":
		return e.Value == "." || slices.Contains(after.Remotes(), e.Value)
	case "remote.url", "remote.pushurl":
		_, local := courier.Address(e.Value).Path()
		u, far := courier.Address(e.Value).URL()
		return local && !strings.HasPrefix(e.Value, "-") || far && slices.Contains([]string{"https", "http", "ssh", "git"}, u.Scheme)
	case "remote.fetch":
		// While git renames a remote, the refs are still to go under its old name.
		_, to, _ := strings.Cut(e.Value, ":")
		return strings.HasPrefix(to, "refs/remotes/"+subject+"/") || moved(e, before)
	}
	return section == "branch" && moved(e, before)
}

// moved reports whether an entry was there under the name of another branch, or of another
// of the agent's remotes.
func moved(e courier.Setting, before courier.Settings) bool {
	section, _, name := e.Parts()
	return slices.ContainsFunc(before, func(old courier.Setting) bool {
		oldSection, subject, oldName := old.Parts()
		return oldSection == section && oldName == name && old.Value == e.Value && (section == "branch" || agentAdded(before, subject))
	})
}

// plantedRemote reports whether an entry names a repository whose hooks the agent could write.
// The user's own git would run them on a push.
func plantedRemote(p courier.Person, tree string, e courier.Setting) bool {
	section, _, name := e.Parts()
	path, local := courier.Address(e.Value).Path()
	if section != "remote" || name != "url" && name != "pushurl" || !local {
		return false
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(tree, path)
	}
	return strings.HasPrefix(e.Value, "~") || p.Boundary.Plantable(path)
}

// Settings are the repository's, as git in the sandbox reads them.
func (r Repo) Settings(ctx context.Context) (courier.Settings, error) {
	out, err := r.Run(ctx, "", courier.ListSettings...)
	return courier.ParseSettings(out), err
}

// Track has a branch follow one of a remote's.
func (r Repo) Track(ctx context.Context, p courier.Person, branch, remote, ref string) error {
	common, err := r.place(ctx, "--git-common-dir")
	if err != nil {
		return err
	}
	return r.Boundary.EditGitConfig(filepath.Join(common, "config"), func(old string) (string, error) {
		proposed, err := p.Set(ctx, old, courier.Setting{Key: "branch." + branch + ".remote", Value: remote}, courier.Setting{Key: "branch." + branch + ".merge", Value: ref})
		if err != nil {
			return "", err
		}
		return Amend(ctx, p, filepath.Dir(common), old, proposed)
	})
}
