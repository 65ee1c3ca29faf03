package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/git/courier"
	"reasonix/providers/phrase"
)

// Remote is one of a repository's, as a person is shown it.
type Remote struct {
	Name         string          `json:"name"`
	Address      courier.Address `json:"-"`
	AddedByAgent bool            `json:"addedByAgent"`
}

// Named returns a remote, if there is one by that name, with its address for a push or a fetch.
func Named(settings courier.Settings, name string, push bool) (Remote, bool) {
	m := peerOf(settings, name)
	if m.name == "" || len(m.addresses(push)) == 0 {
		return Remote{}, false
	}
	return Remote{name, courier.Address(m.addresses(push)[0]), agentAdded(settings, name)}, true
}

// Of returns the remote to which a branch is pushed, if there is one.
func Of(settings courier.Settings, branch string) (Remote, bool) {
	if found, ok := Named(settings, pushRemote(settings, branch), true); ok {
		return found, true
	}
	return Named(settings, "origin", true) // The branch may track a local one.
}

// Destination is the ref that a branch is pushed to at a remote.
func Destination(settings courier.Settings, branch string, to Remote) string {
	own := "refs/heads/" + branch
	if way := settings.Get("push.default"); (way == "upstream" || way == "tracking") && settings.Get("branch."+branch+".remote") == to.Name {
		return cmp.Or(settings.Get("branch."+branch+".merge"), own)
	}
	return own
}

// ErrNone is for a repository that has nowhere to push or fetch.
var ErrNone = refusal.Conflict.Errorf("the repository has no remote; add one first")

// confirm stops a person from reaching an address of the agent's without having seen it.
func confirm(ctx context.Context, p courier.Person, to Remote) error {
	if !to.AddedByAgent {
		return nil
	} else if p.Ask == nil {
		return courier.ErrDeclined
	}
	_, err := p.Ask(ctx, courier.Question{Kind: courier.Confirm, Text: phrase.New("The agent added the remote %s, at %s. Use it?", to.Name, to.Address.String())})
	return err
}

// PushBranch pushes a branch for the user, never by force, and has it track what it was pushed
// to. It returns that, as remote/branch.
func (r Repo) PushBranch(ctx context.Context, p courier.Person, branch string) (string, error) {
	settings, err := r.Settings(ctx)
	if err != nil {
		return "", err
	}
	to, ok := Of(settings, branch)
	if !ok {
		return "", ErrNone
	} else if err := confirm(ctx, p, to); err != nil {
		return "", err
	}
	own, ref := "refs/heads/"+branch, Destination(settings, branch, to)
	tracked, trackedRef := settings.Get("branch."+branch+".remote"), settings.Get("branch."+branch+".merge")
	var said courier.Tail
	var out io.Writer = &said
	if p.Progress != nil {
		out = io.MultiWriter(out, p.Progress)
	}
	words := []string{to.Name, own + ":" + ref}
	err = pusher{repo: r, person: p, stdout: out, stderr: out}.push(ctx, pushOptions{words: words})
	if errors.Is(err, errInside) {
		err = r.Stream(ctx, "", out, out, append([]string{"push", "--"}, words...)...)
	}
	if err != nil {
		return "", errors.Join(err, saying(said.String()))
	}
	// A branch that takes from one remote and gives to another goes on doing so.
	if tracked == "" || tracked == "." || tracked == to.Name && trackedRef != ref {
		err = r.Track(context.WithoutCancel(ctx), p, branch, to.Name, ref)
	}
	return to.Name + "/" + strings.TrimPrefix(ref, "refs/heads/"), err
}

func saying(text string) error {
	if text == "" {
		return nil
	}
	return errors.New(text)
}

// Fetch brings a remote's branches and tags up to date, for the user. The courier fetches them
// into a Satchel, and git in the sandbox from there. It returns the refs that the remote
// offered, if the courier saw them.
func (r Repo) Fetch(ctx context.Context, p courier.Person, name string) (offered []string, err error) {
	settings, err := r.Settings(ctx)
	if err != nil {
		return nil, err
	}
	from, ok := Named(settings, name, false)
	if !ok {
		return nil, ErrNone
	} else if err := confirm(ctx, p, from); err != nil {
		return nil, err
	}
	fetch := []string{"fetch", "--quiet", "--no-recurse-submodules", "--no-write-fetch-head"}
	s, err := r.satchel(ctx, p)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	addresses, err := r.aim(ctx, s, peerOf(settings, name), false)
	if err != nil {
		return nil, err
	} else if r.inside(ctx, p, addresses) {
		_, err := r.Run(ctx, "", append(fetch, "--", name)...)
		return nil, err
	}
	// These tell the remote what it need not send.
	known, err := r.Run(ctx, "", "for-each-ref", "--format=update refs/known/%(refname) %(objectname)", "refs/heads", "refs/remotes")
	if err == nil {
		_, err = s.Git(ctx, courier.Run{Input: known}, "update-ref", "--stdin")
	}
	if err != nil {
		return nil, err
	}
	refspecs := settings.All("remote." + name + ".fetch")
	if refspecs == nil {
		refspecs = []string{"+refs/heads/*:refs/remotes/" + name + "/*"}
	}
	args := append(slices.Clone(fetch), "--progress", "--", abroad)
	for _, refspec := range refspecs {
		if source, _, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":"); strings.HasPrefix(source, "^") {
			args = append(args, source)
		} else {
			args = append(args, "+"+source+":"+source)
		}
	}
	if _, err := s.Git(ctx, courier.Run{Asks: true, Loud: true}, args...); err != nil {
		return nil, err
	}
	if settings.On("remote." + name + ".prune") {
		fetch = append(fetch, "--prune")
	}
	if settings.Get("remote."+name+".tagopt") == "--no-tags" {
		fetch = append(fetch, "--no-tags")
	}
	if _, err := r.seeing(s.Dir).Run(ctx, "", slices.Concat(fetch, []string{"--no-prune-tags", "--", s.Dir}, refspecs)...); err != nil {
		return nil, err
	}
	out, err := s.Git(ctx, courier.Run{}, "for-each-ref", "--format=%(refname)")
	return slices.DeleteFunc(strings.Fields(out), func(ref string) bool { return strings.HasPrefix(ref, "refs/known/") }), err
}

// AddOrigin gives a repository that has no remote the user's.
func (r Repo) AddOrigin(ctx context.Context, p courier.Person, address courier.Address) error {
	settings, err := r.Settings(ctx)
	if err != nil {
		return err
	} else if settings.Remotes() != nil {
		return refusal.Conflict.Errorf("the repository has a remote already")
	}
	common, err := r.place(ctx, "--git-common-dir")
	if err = cmp.Or(Check(address), err); err != nil {
		return err
	}
	return r.Boundary.EditGitConfig(filepath.Join(common, "config"), func(old string) (string, error) {
		return p.Set(ctx, old, courier.Setting{Key: "remote.origin.url", Value: address.String()}, courier.Setting{Key: "remote.origin.fetch", Value: "+refs/heads/*:refs/remotes/origin/*"})
	})
}

// Check refuses what a person has typed if it cannot be a repository's address.
func Check(address courier.Address) error {
	path, local := address.Path()
	if _, far := address.URL(); strings.ContainsAny(string(address), "\r\n\x00") || !far && !(local && filepath.IsAbs(path)) {
		return refusal.Invalid.Errorf("%.200q is not the address of a repository; give one such as https://host/owner/name.git or git@host:owner/name.git", address.String())
	}
	return nil
}

// Signer returns the git.Hands.Sign of a person.
func Signer(p courier.Person) func(context.Context, git.Runner, string) (string, error) {
	return func(ctx context.Context, g git.Runner, commit string) (string, error) {
		s, err := Repo{g}.satchel(ctx, p)
		if err != nil {
			return "", err
		}
		defer s.Close()
		text, err := s.Sign(ctx, commit)
		if err != nil {
			return "", err
		}
		signed, err := g.Run(ctx, text, "hash-object", "-t", "commit", "-w", "--stdin")
		if signed = strings.TrimSpace(signed); err == nil && !isObject(signed) {
			err = fmt.Errorf("git hash-object: %.100q", signed)
		}
		return signed, err
	}
}
