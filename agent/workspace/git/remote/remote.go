// Package remote is git's work with other repositories: push, fetch and clone, for the user
// and for the agent, and the few changes to a repository's config that this needs. Git and its
// hooks run in the sandbox throughout, and hand the courier only what is to be carried.
package remote

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/git/courier"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/egress"
)

// Repo is the repository in which a runner runs git.
type Repo struct{ git.Runner }

const maxShallow = 64 << 20

var errOldGit = phrase.Errorf("this needs git 2.31 or later, and a repository with no line break in its path")

// peer is what a repository's config, or else a command, says of another repository.
type peer struct {
	// name is "" for an address that was given in the place of one.
	name           string
	urls, pushURLs []string
}

func peerOf(settings courier.Settings, word string) peer {
	if !slices.Contains(settings.Remotes(), word) {
		return peer{urls: []string{word}}
	}
	return peer{word, settings.All("remote." + word + ".url"), settings.All("remote." + word + ".pushurl")}
}

// pushRemote is where git pushes a branch unless it is told.
func pushRemote(settings courier.Settings, branch string) string {
	only := ""
	if remotes := settings.Remotes(); len(remotes) == 1 {
		only = remotes[0]
	}
	return cmp.Or(settings.Get("branch."+branch+".pushremote"), settings.Get("remote.pushdefault"), settings.Get("branch."+branch+".remote"), only, "origin")
}

// addresses are those for a push, or else the one for a fetch.
func (m peer) addresses(push bool) []string {
	if !push {
		return m.urls[:min(1, len(m.urls))]
	} else if m.pushURLs != nil {
		return m.pushURLs
	}
	return m.urls
}

// seeing returns the repository with a folder of the courier's in sight.
func (r Repo) seeing(dir string) Repo {
	r.Runner = r.Writing(r.Boundary.Writable...)
	r.Boundary.Readable = append(r.Boundary.Readable, dir)
	return r
}

// place returns the real path of one of the repository's folders, which may lie in /tmp.
func (r Repo) place(ctx context.Context, which string) (string, error) {
	out, err := r.Line(ctx, "rev-parse", "--path-format=absolute", which)
	if err != nil {
		return "", err
	}
	path, err := r.Boundary.Resolve(out)
	return path.Real, err
}

// locate returns the real path of a remote on this machine.
func (r Repo) locate(ctx context.Context, path string) (string, error) {
	if !filepath.IsAbs(path) && !strings.HasPrefix(path, "~") {
		// A bare repository has no top.
		base, err := r.Line(ctx, "rev-parse", "--show-toplevel")
		if err != nil {
			base, err = r.Line(ctx, "rev-parse", "--absolute-git-dir")
		}
		if err != nil {
			return "", err
		}
		path = base + "/" + path
	}
	found, err := r.Boundary.Resolve(path)
	if tmp := r.Boundary.Tmp; err == nil && tmp != "" && realpath.Within(found.Real, realpath.Of(tmp)) && !disk.Exists(found.Real) && !disk.Exists(found.Real+".git") {
		// Commands have a /tmp of their own, and the user's remote may lie in the machine's.
		machine := r.Writing().Boundary
		machine.Tmp = ""
		found, err = machine.Resolve(path)
	}
	return found.Real, err
}

// inside reports whether any of some addresses is of the sandbox's own making: a repository
// that commands can write, or a server that one has started. Git then needs no courier, and
// what it runs there must stay in the sandbox.
func (r Repo) inside(ctx context.Context, p courier.Person, addresses []string) bool {
	return slices.ContainsFunc(addresses, func(address string) bool {
		if path, local := courier.Address(address).Path(); local {
			real, err := r.locate(ctx, path)
			return err == nil && p.Boundary.Plantable(real)
		}
		to, ok := courier.Address(address).Endpoint()
		return ok && to.Loopback() && r.Boundary.Net != nil && r.Boundary.Net.Side(to.Port) == egress.Inside
	})
}

// satchel opens the repository to the courier.
func (r Repo) satchel(ctx context.Context, p courier.Person) (_ *courier.Satchel, err error) {
	var source courier.Source
	out, err := r.Line(ctx, "rev-parse", "--path-format=absolute", "--git-dir", "--git-path", "objects", "--git-path", "shallow", "--show-object-format")
	if err != nil {
		return nil, err
	}
	lines := strings.Split(out, "\n")
	if len(lines) != 4 {
		return nil, errOldGit
	}
	dir, dirErr := r.Boundary.Resolve(lines[0])
	objects, err := r.Boundary.Resolve(lines[1])
	if err = cmp.Or(dirErr, err); err != nil {
		return nil, err
	}
	source.Dir, source.Objects, source.Format = dir.Real, objects.Real, lines[3]
	if file, _, err := r.Boundary.Open(lines[2]); err == nil {
		defer file.Close()
		shallow, _ := io.ReadAll(io.LimitReader(file, maxShallow))
		source.Shallow = string(shallow)
	}
	return p.Open(ctx, source)
}

// abroad is the name of the one remote of a Satchel.
const abroad = "reasonix-remote"

// aim gives a Satchel its remote, and returns the addresses that git will use once the user's
// settings have rewritten them.
func (r Repo) aim(ctx context.Context, s *courier.Satchel, m peer, push bool) ([]string, error) {
	if err := s.Adopt(ctx, courier.Transport); err != nil {
		return nil, err
	}
	// A line break would pass for a second address in what git lists.
	if strings.ContainsAny(strings.Join(slices.Concat(m.urls, m.pushURLs), ""), "\r\n") {
		return nil, phrase.Errorf("the remote's address has a line break in it")
	}
	s.Tell("remote."+abroad+".url", m.urls...)
	s.Tell("remote."+abroad+".pushurl", m.pushURLs...)
	out, err := s.Git(ctx, courier.Run{}, "remote", "--verbose")
	if err != nil {
		return nil, err
	}
	var addresses []string
	way, key := " (fetch)\n", ".url"
	if push {
		way, key = " (push)\n", ".pushurl"
	}
	moved := false
	for line := range strings.Lines(out) {
		if !strings.HasPrefix(line, abroad+"\t") || !strings.HasSuffix(line, way) {
			continue
		}
		address := line[len(abroad)+1 : len(line)-len(way)]
		if path, local := courier.Address(address).Path(); local {
			if address, err = r.locate(ctx, path); err != nil {
				return nil, err
			}
			moved = true
		}
		addresses = append(addresses, address)
	}
	if addresses == nil {
		return nil, phrase.Errorf("the remote has no address; give it one with git remote set-url")
	} else if moved {
		s.Tell("remote."+abroad+key, addresses...)
	}
	return addresses, nil
}
