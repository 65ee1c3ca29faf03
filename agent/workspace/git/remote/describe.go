package remote

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"reasonix/agent/workspace/git/courier"
)

const (
	// shownCommits is how many of an Update's commits are named.
	shownCommits = 20
	// lookTime bounds the look at a remote that checks a count.
	lookTime = 30 * time.Second
)

// tips has the commit of each of a remote's branches, by its ref there.
type tips map[string]string

// ask has a push approved. The remote may not be reached before a yes, so commits are counted from
// tracking refs. Commands can write those: if the remote turns out to lack more, it asks again.
func (w pusher) ask(ctx context.Context, s *courier.Satchel, m peer, addresses []string, updates []Update, o pushOptions) error {
	push, err := w.describe(ctx, s, m, addresses, o)
	if err != nil {
		return err
	}
	var tracked tips
	if push.Origin != Given {
		out, err := w.repo.Run(ctx, "", "for-each-ref", "--format=%(objectname) %(refname)", "refs/remotes/"+m.name+"/")
		if err != nil {
			return err
		}
		tracked = parseTips(strings.ReplaceAll(out, " refs/remotes/"+m.name+"/", " refs/heads/"))
	}
	if push.Updates, err = tracked.count(ctx, s, updates); err != nil {
		return err
	} else if err := w.approve(ctx, push); err != nil {
		return err
	}
	if len(tracked) == 0 || o.dryRun || !slices.ContainsFunc(updates, func(u Update) bool { return u.Object != "" }) {
		return nil
	}
	for _, address := range addresses {
		if more := recount(ctx, s, address, tracked, push.Updates); more != nil {
			push.Updates, push.Recounted = more, true
			if err := w.approve(ctx, push); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w pusher) describe(ctx context.Context, s *courier.Satchel, m peer, addresses []string, o pushOptions) (push Push, err error) {
	for _, address := range addresses {
		push.Addresses = append(push.Addresses, courier.Address(address))
	}
	for _, flag := range o.passed {
		if option, ok := strings.CutPrefix(flag, "--push-option="); ok {
			push.Options = append(push.Options, option)
		}
	}
	common, err := w.repo.place(ctx, "--git-common-dir")
	if err != nil {
		return push, err
	}
	switch stored := peerOf(s.Settings, m.name); {
	case m.name == "" || !slices.Equal(stored.addresses(true), m.addresses(true)):
		push.Origin = Given
	case agentAdded(s.Settings, m.name):
		push.Origin = AddedByAgent
	case w.repo.Boundary.MayHaveConfigured(common):
		push.Origin = OpenRepository
	}
	return push, nil
}

func parseTips(listing string) tips {
	found := tips{}
	for line := range strings.Lines(listing) {
		if fields := strings.Fields(line); len(fields) == 2 && isObject(fields[0]) {
			found[fields[1]] = fields[0]
		}
	}
	return found
}

// count reads the commits in the Satchel, where no setting of a command's can disguise them.
func (t tips) count(ctx context.Context, s *courier.Satchel, updates []Update) (_ []Update, err error) {
	var not strings.Builder
	for object := range maps.Values(t) {
		not.WriteString("^" + object + "\n")
	}
	list := func(revisions string, args ...string) string {
		out, failure := s.Git(ctx, courier.Run{Input: revisions}, append(args, "--ignore-missing", "--stdin")...)
		err = cmp.Or(err, failure)
		return strings.TrimSpace(out)
	}
	updates = slices.Clone(updates)
	for i := range updates {
		u := &updates[i]
		if u.Object == "" {
			continue
		}
		u.Count, _ = strconv.Atoi(list(u.Object+"\n"+not.String(), "rev-list", "--count"))
		revisions, most := u.Object+"\n"+not.String(), shownCommits
		if u.Count == 0 { // The tip still says what the ref will be.
			revisions, most = u.Object+"\n", 1
		}
		u.Commits = strings.Split(list(revisions, "log", "--no-show-signature", "--format=%h %s", "--max-count="+strconv.Itoa(most)), "\n")
		if old := t[u.Ref]; old != "" && u.Force {
			u.Dropped, _ = strconv.Atoi(list(old+"\n^"+u.Object+"\n", "rev-list", "--count"))
		}
	}
	return updates, err
}

// recount returns the updates as the remote's own branches have them, if any then has more commits
// than were shown. It asks for no password, and so learns nothing of a remote that needs one typed.
func recount(ctx context.Context, s *courier.Satchel, address string, tracked tips, shown []Update) []Update {
	ctx, cancel := context.WithTimeout(ctx, lookTime)
	defer cancel()
	const looked = "reasonix-look"
	s.Tell("remote."+looked+".url", address)
	out, err := s.Git(ctx, courier.Run{}, "ls-remote", "--heads", looked)
	if err != nil {
		return nil
	}
	actual := parseTips(out)
	more := func() []Update {
		counted, err := actual.count(ctx, s, shown)
		if err != nil || slices.EqualFunc(counted, shown, func(now, before Update) bool { return now.Count <= before.Count }) {
			return nil
		}
		return counted
	}
	counted := more()
	// A branch that has moved on since the last fetch shows what it holds only once it is here.
	var moved, known strings.Builder
	for ref, object := range tracked {
		known.WriteString("update refs/known/" + ref + " " + object + "\n")
		if now := actual[ref]; now != "" && now != object {
			moved.WriteString(ref + "\n")
		}
	}
	if counted == nil || moved.Len() == 0 {
		return counted
	}
	s.Git(ctx, courier.Run{Input: known.String()}, "update-ref", "--stdin") // At worst more is fetched.
	if _, err := s.Git(ctx, courier.Run{Input: moved.String()}, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--stdin", looked); err != nil {
		return counted
	}
	return more()
}
