package checkout

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"reasonix/agent/kept"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/git/courier"
	"reasonix/agent/workspace/git/remote"
	"reasonix/providers/phrase"
)

// asRefusal takes whatever git would not do for a conflict with the repository's state.
func asRefusal(err error) error {
	if errors.Is(err, refusal.Invalid) || errors.Is(err, refusal.NotFound) {
		return err
	}
	return refusal.Conflict.Mark(err)
}

// Standing is how the branch stands to its upstream.
func (k Checkout) Standing(ctx context.Context) (git.Standing, error) {
	l, err := k.look()
	if err != nil {
		return git.Standing{}, err
	}
	s, err := l.repo.Standing(ctx)
	return s, asRefusal(err)
}

// Overview is all that a person needs to choose what to do.
type Overview struct {
	git.Standing
	// Remote is where the branch is pushed. It has no name if there is none.
	Remote   remote.Remote
	Branches []git.Branch
	// Marked are the Conflicts that still have their markers.
	Marked []string
}

// Overview reaches no other machine.
func (k Checkout) Overview(ctx context.Context) (o Overview, err error) {
	l, err := k.look()
	if err != nil {
		return o, err
	}
	settings, err := l.remote().Settings(ctx)
	if err == nil {
		o.Standing, err = l.repo.Standing(ctx)
	}
	if err == nil {
		o.Branches, err = l.repo.Branches(ctx)
	}
	o.Remote, _ = remote.Of(settings, o.Branch)
	o.Marked = slices.DeleteFunc(slices.Clone(o.Conflicts), func(name string) bool { return !l.repo.Marked(name) })
	return o, asRefusal(err)
}

// branch returns the current one, with the repository's settings.
func (l look) branch(ctx context.Context) (string, courier.Settings, error) {
	branch, err := l.repo.Branch(ctx)
	if err == nil && branch == "" {
		err = refusal.Conflict.Errorf("the checkout is on no branch; create one, or switch to one")
	}
	if err != nil {
		return "", nil, err
	}
	settings, err := l.remote().Settings(ctx)
	return branch, settings, err
}

// Switch goes to the branch of a name. If only a remote has it, given with or without the remote's
// name, a branch is made that tracks that. If nobody has it, it is made here, and takes the
// uncommitted changes along.
func (k Checkout) Switch(name string) Act {
	name = strings.TrimSpace(name)
	return k.act(phrase.New("Switching to %s", name), func(ctx context.Context, l look) (phrase.Phrase, error) {
		branches, err := l.repo.Branches(ctx)
		settings, failure := l.remote().Settings(ctx)
		if err = cmp.Or(err, failure); err != nil {
			return phrase.Phrase{}, err
		}
		has := func(name string, remote bool) bool {
			return slices.Contains(branches, git.Branch{Name: name, Remote: remote})
		}
		name, from, tracked := name, "HEAD", ""
		for _, r := range settings.Remotes() {
			if short := strings.TrimPrefix(name, r+"/"); !has(name, false) && has(r+"/"+short, true) {
				name, from, tracked = short, "refs/remotes/"+r+"/"+short, r
				break
			}
		}
		if has(name, false) {
			from, tracked = "", ""
		}
		if from != "HEAD" {
			if err := l.fetchLarge(ctx, cmp.Or(from, "refs/heads/"+name)); err != nil {
				return phrase.Phrase{}, err
			}
		}
		return l.move(ctx, func() (git.Move, error) { return l.repo.Switch(ctx, name, from) }, func() (phrase.Phrase, error) {
			if from == "HEAD" {
				return created(name), nil
			} else if tracked != "" {
				err = l.remote().Track(ctx, l.person(ctx), name, tracked, "refs/heads/"+name)
			}
			return phrase.New("Switched to %s.", name), err
		})
	})
}

func created(name string) phrase.Phrase {
	return phrase.New("Created the branch %s, and switched to it.", name)
}

// Create makes a branch here, which takes the uncommitted changes along. It refuses a name that a
// branch has, be it a remote's, which the new one would later be pushed onto.
func (k Checkout) Create(ctx context.Context, name string) (Act, error) {
	name = strings.TrimSpace(name)
	o, err := k.Overview(ctx)
	if err != nil {
		return Act{}, err
	}
	if name != "" && name == o.Branch {
		return Act{}, refusal.Of("name", refusal.Conflict.Errorf("you are on the branch %s already; choose another name", name))
	}
	for _, b := range o.Branches {
		if _, short, _ := strings.Cut(b.Name, "/"); b.Name == name || b.Remote && short == name {
			return Act{}, refusal.Of("name", refusal.Conflict.Errorf("the branch %s exists already; choose another name, or switch to it", b.Name))
		}
	}
	return k.act(phrase.New("Creating the branch %s", name), func(ctx context.Context, l look) (phrase.Phrase, error) {
		return l.move(ctx, func() (git.Move, error) { return l.repo.Switch(ctx, name, "HEAD") }, func() (phrase.Phrase, error) { return created(name), nil })
	}), nil
}

// Push sends the current branch, and has it track what it was pushed to.
func (k Checkout) Push() Act {
	return k.act(phrase.New("Pushing"), func(ctx context.Context, l look) (says phrase.Phrase, err error) {
		branch, _, err := l.branch(ctx)
		if err != nil {
			return says, err
		}
		if commits, err := l.repo.Recent(ctx); err != nil || len(commits) == 0 {
			return says, cmp.Or(err, refusal.Conflict.Errorf("the branch has no commit yet; commit first"))
		}
		to, err := l.remote().PushBranch(ctx, l.person(ctx), branch)
		if err != nil && (strings.Contains(err.Error(), "(fetch first)") || strings.Contains(err.Error(), "(non-fast-forward)")) {
			err = phrase.Errorf("the remote has commits that this branch lacks, so nothing was pushed; pull first")
		}
		return phrase.New("Pushed to %s.", to), err
	})
}

// source is the remote that a branch takes from.
func source(settings courier.Settings, branch string) string {
	to, _ := remote.Of(settings, branch)
	if name := settings.Get("branch." + branch + ".remote"); slices.Contains(settings.Remotes(), name) {
		return name
	}
	return to.Name
}

// Fetch learns what the remote has, and changes no file.
func (k Checkout) Fetch() Act {
	return k.act(phrase.New("Fetching"), func(ctx context.Context, l look) (says phrase.Phrase, err error) {
		branch, err := l.repo.Branch(ctx)
		settings, failure := l.remote().Settings(ctx)
		if err = cmp.Or(err, failure); err != nil {
			return says, err
		}
		from := source(settings, branch)
		_, err = l.remote().Fetch(ctx, l.person(ctx), from)
		return phrase.New("Fetched from %s.", from), err
	})
}

// Pull fetches, and joins the upstream as the user's settings for git pull say.
func (k Checkout) Pull() Act {
	return k.act(phrase.New("Pulling"), func(ctx context.Context, l look) (says phrase.Phrase, err error) {
		branch, settings, err := l.branch(ctx)
		if err != nil {
			return says, err
		}
		from := source(settings, branch)
		offered, err := l.remote().Fetch(ctx, l.person(ctx), from)
		if err != nil {
			return says, err
		}
		ref, err := l.remote().Line(ctx, "rev-parse", "--symbolic-full-name", "@{upstream}")
		if git.Failed(err) {
			return says, refusal.Conflict.Errorf("%s tracks no branch of a remote; push it first, or merge a branch by name", branch)
		} else if err != nil {
			return says, err
		}
		// The tracking ref outlasts a branch that was deleted there, as when its pull request is merged.
		if theirs := settings.Get("branch." + branch + ".merge"); strings.HasPrefix(ref, "refs/remotes/") && offered != nil && !slices.Contains(offered, theirs) {
			return says, refusal.Conflict.Errorf("%s no longer has the branch %s; switch to another, or push it again", from, strings.TrimPrefix(theirs, "refs/heads/"))
		}
		return l.join(ctx, ref, wayOf(settings, branch))
	})
}

// wayOf reads the settings that steer git pull.
func wayOf(settings courier.Settings, branch string) git.Way {
	rebases := "branch." + branch + ".rebase"
	if settings.Get(rebases) == "" {
		rebases = "pull.rebase"
	}
	switch {
	case settings.Get("pull.ff") == "only":
		return git.NotAtAll
	case settings.Get(rebases) == "merges", settings.Get(rebases) == "m":
		return git.ByRebaseWithMerges
	case settings.On(rebases):
		return git.ByRebase
	case settings.Get("pull.ff") != "" && !settings.On("pull.ff"):
		return git.AlwaysByMerge
	}
	return git.ByMerge
}

// Merge joins a branch, local or a remote's, to the current one.
func (k Checkout) Merge(name string) Act {
	return k.act(phrase.New("Merging %s", name), func(ctx context.Context, l look) (says phrase.Phrase, err error) {
		branches, err := l.repo.Branches(ctx)
		i := slices.IndexFunc(branches, func(b git.Branch) bool { return b.Name == strings.TrimSpace(name) })
		if i < 0 {
			return says, cmp.Or(err, refusal.NotFound.Errorf("there is no branch %q; fetch, or choose another", name))
		}
		return l.join(ctx, branches[i].Ref(), git.ByMerge)
	})
}

func (l look) join(ctx context.Context, ref string, way git.Way) (phrase.Phrase, error) {
	name := strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/")
	if err := l.fetchLarge(ctx, ref); err != nil {
		return phrase.Phrase{}, err
	}
	before, _ := l.repo.Recent(ctx) // If that fails, so will the move.
	return l.move(ctx, func() (git.Move, error) { return l.repo.Join(ctx, ref, way) }, func() (phrase.Phrase, error) {
		s, err := l.repo.Standing(ctx)
		if after, _ := l.repo.Recent(ctx); s.Merging {
			return phrase.New("Began to merge %s, which conflicts in: %s.", name, strings.Join(s.Conflicts[:min(len(s.Conflicts), 20)], ", ")), err
		} else if slices.Equal(before, after) {
			return phrase.New("Already up to date with %s.", name), err
		}
		return phrase.New("Brought in the commits of %s.", name), err
	})
}

// fetchLarge gets what Git LFS has of a ref, from the remote that the ref came from.
func (l look) fetchLarge(ctx context.Context, ref string) error {
	settings, err := l.remote().Settings(ctx)
	if err != nil {
		return err
	}
	from := source(settings, strings.TrimPrefix(ref, "refs/heads/"))
	for _, name := range settings.Remotes() {
		if strings.HasPrefix(ref, "refs/remotes/"+name+"/") {
			from = name
		}
	}
	return l.remote().FetchLarge(ctx, l.person(ctx), from, ref)
}

// FinishMerge commits a merge whose conflicts have been resolved in the files.
func (k Checkout) FinishMerge() Act {
	return k.act(phrase.New("Finishing the merge"), func(ctx context.Context, l look) (phrase.Phrase, error) {
		var commit git.Commit
		finish := git.Move{Do: func(ctx context.Context) (err error) {
			commit, err = l.repo.FinishMerge(ctx)
			return err
		}}
		return l.move(ctx, func() (git.Move, error) { return finish, nil }, func() (phrase.Phrase, error) {
			return phrase.New("Finished the merge as %s.", commit.Hash), nil
		})
	})
}

// AbortMerge goes back to before the merge, and keeps the files as they were. It is quick, and no
// errand, so that the request hears of what was kept.
func (k Checkout) AbortMerge(ctx context.Context) error {
	l, err := k.look()
	if err != nil {
		return err
	}
	says := phrase.New("Aborted the merge")
	about := kept.About{Kind: kept.Files, Why: says, Workspace: k.Workspace.Dir}
	if k.Conversation != nil {
		about = k.Conversation.About(kept.Files, says)
	}
	return asRefusal(k.Workspace.AsAgent(k.Top(), func() error {
		_, err := l.move(ctx, func() (git.Move, error) { return l.repo.AbortMerge(ctx, k.Workspace.Home.Kept, about) }, func() (phrase.Phrase, error) { return says, nil })
		return err
	}))
}

// AddOrigin gives a repository without a remote its first.
func (k Checkout) AddOrigin(address string) Act {
	return k.act(phrase.New("Adding the remote"), func(ctx context.Context, l look) (phrase.Phrase, error) {
		return phrase.New("Added the remote."), l.remote().AddOrigin(ctx, l.person(ctx), courier.Address(strings.TrimSpace(address)))
	})
}
