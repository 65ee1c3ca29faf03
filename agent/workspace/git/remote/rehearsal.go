package remote

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/git/courier"
)

var (
	//go:embed rehearsal.sh
	rehearsalScript string
	//go:embed pre-push.sh
	hookScript string
)

// pushOptions is what the courier must know of the arguments of git push. What they mean for
// each ref is left to git, in a rehearsal.
type pushOptions struct {
	// flags come before words, the first of which names the remote.
	flags, words []string
	repo         string
	// passed are the flags for the push that is made in earnest.
	passed          []string
	dryRun, deletes bool
}

// parsePush fails for a flag that it does not know, such as one that names a program.
func parsePush(args []string) (o pushOptions, err error) {
	set := pflag.NewFlagSet("push", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	passed := "quiet:q verbose:v porcelain atomic no-atomic dry-run:n ipv4:4 ipv6:6 thin no-thin"
	for _, names := range strings.Fields(passed + " force:f delete:d set-upstream:u all branches mirror tags follow-tags no-follow-tags prune" +
		" verify no-verify progress no-progress force-if-includes no-force-if-includes no-force-with-lease no-recurse-submodules no-signed") {
		name, short, _ := strings.Cut(names, ":")
		set.BoolP(name, short, false, "")
	}
	set.StringP("push-option", "o", "", "")
	set.String("repo", "", "")
	set.String("force-with-lease", "", "")
	set.Lookup("force-with-lease").NoOptDefVal = "true"
	err = set.ParseAll(args, func(flag *pflag.Flag, value string) error {
		spelled := "--" + flag.Name
		if value != flag.NoOptDefVal {
			spelled += "=" + value
		}
		if flag.Name == "repo" {
			o.repo = value
			return nil
		}
		if flag.Name == "push-option" || slices.ContainsFunc(strings.Fields(passed), func(names string) bool { return strings.HasPrefix(names+":", flag.Name+":") }) {
			o.passed = append(o.passed, spelled)
		}
		o.flags = append(o.flags, spelled)
		return nil
	})
	o.words, o.dryRun = set.Args(), slices.Contains(o.flags, "--dry-run")
	o.deletes = slices.Contains(o.flags, "--delete") || slices.ContainsFunc(o.words, func(word string) bool { return strings.HasPrefix(word, ":") })
	return o, err
}

// Update is what a push does to one ref of a remote.
type Update struct {
	// Ref is set to Object, or deleted if that is "".
	Ref, Object string
	// Force is set if it may drop commits that the remote has.
	Force bool
	// Commits are the latest of Count that the remote is not known to have. Dropped counts
	// those that it is known to lose.
	Commits        []string
	Count, Dropped int

	// from is the local ref, and lease the flag that limits the force.
	from, lease string
}

// rehearsal is git push with a stand-in for the remote. Git works out the updates as it would in
// earnest, and runs the pre-push hook, all inside the sandbox and before anything has left it.
type rehearsal struct {
	repo Repo
	// bin is the stand-in's folder.
	bin string
	// settings put the stand-in in place, and words are the remote with the refspecs.
	settings, flags, words []string
}

func (r Repo) rehearse(p courier.Person, m peer, o pushOptions) (*rehearsal, error) {
	script, err := courier.Install(filepath.Join(p.Dir, "bin"), "git-remote-reasonix", rehearsalScript)
	h := &rehearsal{flags: slices.Concat(o.flags, []string{"--dry-run", "--no-progress", "--recurse-submodules=no"}), words: slices.Clone(o.words)}
	if len(h.words) == 0 {
		h.words = []string{m.name}
	}
	if m.name != "" {
		h.settings = []string{"-c", "remote." + m.name + ".vcs=reasonix"}
	} else {
		h.words[0] = "reasonix::" + m.urls[0]
	}
	h.bin = filepath.Dir(script)
	hook, hookErr := courier.Install(filepath.Join(h.bin, "hooks"), "pre-push", hookScript)
	h.settings = append(h.settings, "-c", "core.hooksPath="+filepath.Dir(hook))
	h.repo = r.seeing(h.bin)
	h.repo.Env = append(slices.Clip(r.Env), "PATH="+h.bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	if o.deletes {
		h.repo.Env = append(h.repo.Env, "REASONIX_REHEARSAL_TAGS=1")
	}
	return h, cmp.Or(err, hookErr)
}

func (h *rehearsal) args(flags ...string) []string {
	return slices.Concat(h.settings, []string{"push"}, h.flags, flags, []string{"--"}, h.words)
}

// plan returns the updates, and whether the branches are to track what they are pushed to.
// An update that seems done already is among them, since only the remote knows.
func (h *rehearsal) plan(ctx context.Context) (updates []Update, track bool, err error) {
	repo := h.repo
	repo.Env = append(slices.Clip(repo.Env), "LC_ALL=C", "REASONIX_REHEARSAL_ECHO=1")
	stdout, stderr := &strings.Builder{}, &strings.Builder{}
	err = repo.Stream(ctx, "", stdout, stderr, h.args("--no-verify", "--porcelain", "--verbose")...)
	var asked, said []string
	for line := range strings.Lines(stderr.String()) {
		if request, ok := strings.CutPrefix(line, "rehearsal: "); ok {
			asked = append(asked, strings.TrimSpace(request))
		} else if !strings.HasPrefix(line, "Pushing to ") {
			said = append(said, line)
		}
	}
	for line := range strings.Lines(stdout.String()) {
		track = track || strings.HasPrefix(line, "Would set upstream")
		fields := strings.Split(line, "\t")
		if len(fields) < 3 {
			continue
		}
		cut := strings.LastIndexByte(fields[1], ':')
		u := Update{from: fields[1][:max(cut, 0)], Ref: fields[1][cut+1:]}
		if fields[0] == "!" {
			said = slices.Insert(said, 0, " ! "+u.Ref+" "+fields[2])
		}
		for _, request := range asked {
			if lease, ok := strings.CutPrefix(request, "option cas "); ok && strings.HasPrefix(strings.Trim(lease, `"`), u.Ref+":") {
				u.lease = "--force-with-lease=" + strings.Trim(lease, `"`)
			}
			u.Force = u.Force || u.lease != "" || strings.HasPrefix(request, "push +") && strings.HasSuffix(request, ":"+u.Ref)
		}
		if !slices.ContainsFunc(updates, func(other Update) bool { return other.Ref == u.Ref }) {
			updates = append(updates, u)
		}
	}
	if git.Failed(err) {
		return nil, false, errors.New(strings.ReplaceAll(strings.TrimSpace(strings.Join(said, "")), "reasonix::", ""))
	} else if err != nil {
		return nil, false, err
	}
	return updates, track, h.repo.pin(ctx, updates)
}

// pin settles the objects of some updates, so that what is sent is what was shown.
func (r Repo) pin(ctx context.Context, updates []Update) error {
	var names strings.Builder
	for _, u := range updates {
		names.WriteString(cmp.Or(u.from, ":") + "\n")
	}
	out, err := r.Run(ctx, names.String(), "cat-file", "--batch-check=%(objectname)")
	for i, object := range strings.SplitN(strings.TrimSuffix(out, "\n"), "\n", len(updates)) {
		if err != nil || updates[i].from == "" {
			continue
		}
		if updates[i].Object = object; !isObject(object) {
			return errors.New("git push: " + object)
		}
	}
	return err
}

func isObject(name string) bool {
	return len(name) >= 40 && strings.Trim(name, "0123456789abcdef") == ""
}

// hook runs the pre-push hook, if there is one, with the variables of whoever pushes.
func (h *rehearsal) hook(ctx context.Context, caller *Repo, stdout, stderr io.Writer) error {
	if slices.Contains(h.flags, "--no-verify") {
		return nil
	}
	repo := h.repo
	if caller != nil {
		repo.Boundary = caller.Boundary
		for _, entry := range caller.Env {
			if path, ok := strings.CutPrefix(entry, "PATH="); ok {
				entry = "PATH=" + path + string(filepath.ListSeparator) + h.bin
			}
			repo.Env = append(slices.Clip(repo.Env), entry)
		}
	}
	return repo.Stream(ctx, "", stdout, stderr, h.args("--no-porcelain", "--quiet")...)
}
