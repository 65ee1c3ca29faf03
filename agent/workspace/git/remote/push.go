package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/git/courier"
	"reasonix/providers/phrase"
)

// Origin is how an address came to be that of a push.
type Origin int

// The origins.
const (
	// Configured is a remote that the agent did not add through the server.
	Configured Origin = iota
	AddedByAgent
	// OpenRepository is a remote of a repository whose config a command may have written itself.
	OpenRepository
	// Given is an address that only the command names.
	Given
)

// Push is what is about to be sent.
type Push struct {
	Addresses []courier.Address
	Origin    Origin
	Updates   []Update
	// Options are for the remote's hooks.
	Options []string
	// Recounted is set if the push has been approved before, with fewer commits than the remote lacks.
	Recounted bool
}

// errInside is for a push that git can make by itself, in the sandbox.
var errInside = errors.New("the remote is inside the sandbox")

// pusher makes one push, for the agent or for the user. Git plans it and runs the hook in the
// sandbox, and the courier sends exactly those objects to exactly those refs.
type pusher struct {
	repo   Repo
	person courier.Person
	// caller, if set, has the boundary and the variables of the command that pushes.
	caller *Repo
	// approve, if set, may stop the push before anything has left the machine.
	approve        func(context.Context, Push) error
	stdout, stderr io.Writer
}

func (w pusher) push(ctx context.Context, o pushOptions) error {
	r := w.repo
	settings, err := r.Settings(ctx)
	if err != nil {
		return err
	}
	word := o.repo
	if len(o.words) > 0 {
		word = o.words[0]
	} else if word == "" {
		branch, _ := r.Line(ctx, "branch", "--show-current") // Outside a repository, git itself is best at saying so.
		word = pushRemote(settings, branch)
	}
	m := peerOf(settings, word)
	if r.inside(ctx, w.person, m.addresses(true)) {
		return errInside
	}
	h, err := r.rehearse(w.person, m, o)
	if err != nil {
		return err
	}
	updates, track, err := h.plan(ctx)
	if err != nil {
		return err
	} else if len(updates) == 0 {
		fmt.Fprintln(w.stderr, "Everything up-to-date")
		return nil
	}
	s, err := r.satchel(ctx, w.person)
	if err != nil {
		return err
	}
	defer s.Close()
	addresses, err := r.aim(ctx, s, m, true)
	if err != nil {
		return err
	} else if r.inside(ctx, w.person, addresses) {
		return errInside
	}
	if err := h.hook(ctx, w.caller, w.stdout, w.stderr); git.Failed(err) {
		return phrase.Errorf("the pre-push hook failed, so nothing was pushed")
	} else if err != nil {
		return err
	}
	if w.approve != nil {
		if err := w.ask(ctx, s, m, addresses, updates, o); err != nil {
			return err
		}
	}
	if !o.dryRun {
		if err := w.sendLarge(ctx, s, m, updates); err != nil {
			return err
		}
	}
	sent, err := w.send(ctx, s, updates, o)
	if m.name != "" && !o.dryRun {
		// The push has happened, whatever comes of the record of it.
		if err := w.record(context.WithoutCancel(ctx), settings, m.name, sent, track); err != nil {
			fmt.Fprintln(w.stderr, "warning: pushed, but this repository has no record of it:", err)
		}
	}
	return err
}

// send returns the updates that the remote took, which git notes in the Satchel's tracking refs.
func (w pusher) send(ctx context.Context, s *courier.Satchel, updates []Update, o pushOptions) (sent []Update, err error) {
	const noted = "refs/sent/"
	s.Tell("remote."+abroad+".fetch", "+refs/*:"+noted+"*")
	args, refspecs := append([]string{"push", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"}, o.passed...), []string{"--", abroad}
	// A ref that is gone shows a deletion, so it must be there first, with any object.
	empty, err := s.Git(ctx, courier.Run{}, "mktree")
	if err != nil {
		return nil, err
	}
	var refs strings.Builder
	for _, u := range updates {
		refspec := ":" + u.Ref
		if u.Object == "" {
			fmt.Fprintf(&refs, "update %s %s", noted+strings.TrimPrefix(u.Ref, "refs/"), empty)
		} else {
			fmt.Fprintf(&refs, "update %s %s\n", u.Ref, u.Object)
			refspec = u.Ref + refspec
		}
		if u.lease != "" {
			args = append(args, u.lease)
		} else if u.Force {
			refspec = "+" + refspec
		}
		refspecs = append(refspecs, refspec)
	}
	if _, err := s.Git(ctx, courier.Run{Input: refs.String()}, "update-ref", "--stdin"); err != nil {
		return nil, err
	}
	if w.caller == nil {
		args = append(args, "--progress")
	}
	out, err := s.Git(ctx, courier.Run{Asks: true, Loud: true}, slices.Concat(args, refspecs)...)
	io.WriteString(w.stdout, out)
	left, listErr := s.Git(context.WithoutCancel(ctx), courier.Run{}, "for-each-ref", "--format=refs/%(refname:lstrip=2)", noted)
	present := strings.Fields(left)
	sent = slices.DeleteFunc(slices.Clone(updates), func(u Update) bool { return listErr != nil || slices.Contains(present, u.Ref) == (u.Object == "") })
	if git.Failed(err) {
		err = &reported{err}
	}
	return sent, err
}

// reported is a failure whose messages have been passed on already.
type reported struct{ error }

func (r *reported) Unwrap() error { return r.error }

// record does in the repository what git does after a push.
func (w pusher) record(ctx context.Context, settings courier.Settings, remote string, sent []Update, track bool) error {
	var refs strings.Builder
	for _, u := range sent {
		if ref := trackingRef(settings.All("remote."+remote+".fetch"), u.Ref); ref != "" && u.Object == "" {
			fmt.Fprintf(&refs, "delete %s\n", ref)
		} else if ref != "" {
			fmt.Fprintf(&refs, "update %s %s\n", ref, u.Object)
		}
	}
	r := Repo{w.repo.Writing(append(slices.Clone(w.repo.Boundary.Writable), w.repo.Boundary.Workspace)...)}
	if _, err := r.Run(ctx, refs.String(), "update-ref", "-m", "update by push", "--stdin"); err != nil || !track {
		return err
	}
	for _, u := range sent {
		if u.from == "HEAD" {
			u.from, _ = r.Line(ctx, "symbolic-ref", "--quiet", "HEAD")
		}
		if branch, ok := strings.CutPrefix(u.from, "refs/heads/"); ok && strings.HasPrefix(u.Ref, "refs/heads/") {
			if err := r.Track(ctx, w.person, branch, remote, u.Ref); err != nil {
				return err
			}
			fmt.Fprintf(w.stdout, "branch '%s' set up to track '%s/%s'.\n", branch, remote, strings.TrimPrefix(u.Ref, "refs/heads/"))
		}
	}
	return nil
}

// trackingRef returns the ref under refs/remotes to which some refspecs fetch one, or "".
func trackingRef(refspecs []string, ref string) string {
	for _, refspec := range refspecs {
		from, to, _ := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		head, tail, wild := strings.Cut(from, "*")
		middle, starts := strings.CutPrefix(ref, head)
		middle, ends := strings.CutSuffix(middle, tail)
		if starts && ends && (wild || middle == "") && strings.HasPrefix(to, "refs/remotes/") {
			return strings.Replace(to, "*", middle, 1)
		}
	}
	return ""
}
