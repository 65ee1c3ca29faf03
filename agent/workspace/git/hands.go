package git

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"reasonix/agent/workspace/git/courier"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

// Hands are what a person's act has beyond a look at the repository. Its hooks are the
// agent's writing as likely as not, so they get what a command gets, and no more.
type Hands struct {
	// Tmp is the hooks' /tmp. Net, Hosts and Permit are their way out, if Online.
	Tmp    string
	Net    *sandbox.Network
	Online bool
	Hosts  func() egress.List
	Permit egress.Permit
	// Progress, if set, gets what they print.
	Progress io.Writer
	// Sign returns a commit like the given one that has the user's signature. It is nil unless
	// they sign their commits.
	Sign func(ctx context.Context, g Runner, commit string) (string, error)
}

// With returns the repository for a person's act.
func (r *Repo) With(h Hands) *Repo {
	other := r.writing(r.boundary.Writable...)
	b := other.boundary
	other.hands, b.Tmp, b.Net, b.Online, b.Hosts = h, h.Tmp, h.Net, h.Online, h.Hosts
	return other
}

// hooked runs a command whose hooks may take long, and have something to say meanwhile.
func (r *Repo) hooked(ctx context.Context, args ...string) error {
	var said courier.Tail
	var out io.Writer = &said
	if r.hands.Progress != nil {
		out = io.MultiWriter(out, r.hands.Progress)
	} else {
		// Nobody is watching who could stop it.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	err := r.Runner().Stream(ctx, "", out, out, args...)
	if Failed(err) {
		return fmt.Errorf("git %s: %s (%w)", args[Subcommand(args)], document.Clip(said.String(), 4000), err)
	}
	return err
}

// record runs git commit, and has the result signed outside, where no hook can ask for a
// signature of its own.
func (r *Repo) record(ctx context.Context, flags ...string) error {
	if r.hands.Sign != nil {
		flags = append([]string{"--no-gpg-sign"}, flags...)
	}
	before, err := r.head(ctx)
	if err != nil {
		return err
	}
	steady := context.WithoutCancel(ctx)
	if err = r.hooked(ctx, slices.Concat(r.identity(ctx), []string{"commit", "--quiet"}, flags)...); err != nil && !Failed(err) {
		// Stop may have come during the hook that follows the commit.
		if after, _ := r.head(steady); after != "" && after != before {
			err = nil
		}
	}
	if err != nil || r.hands.Sign == nil {
		return err
	}
	out, err := r.line(steady, "rev-list", "--parents", "--max-count=1", "HEAD", "--")
	if err != nil {
		return err
	}
	commits := strings.Fields(out)
	signed, err := r.hands.Sign(ctx, r.Runner(), commits[0])
	if err == nil {
		_, err = r.run(steady, "", "update-ref", "-m", "sign", "HEAD", signed, commits[0])
		return err
	}
	// As with git itself, what cannot be signed is not committed.
	undo := []string{"update-ref", "-d", "HEAD", commits[0]}
	if len(commits) > 1 {
		undo = []string{"update-ref", "-m", "not signed", "HEAD", commits[1], commits[0]}
	}
	if len(commits) <= 2 {
		if _, failure := r.run(steady, "", undo...); failure == nil {
			return phrase.Errorf("nothing was committed, because signing failed: %w", err)
		}
	}
	return phrase.Errorf("the commit was made, but has no signature; sign it with git commit --amend -S: %w", err)
}
