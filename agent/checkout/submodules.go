package checkout

import (
	"context"
	"maps"
	"path"
	"slices"

	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/git/courier"
	"reasonix/agent/workspace/git/remote"
	"reasonix/providers/phrase"
)

// Shift makes a move that has been prepared elsewhere, and says which submodules it left stale.
func (k Checkout) Shift(ctx context.Context, hands git.Hands, m git.Move) (phrase.Phrase, error) {
	l, err := k.look()
	if err != nil {
		return phrase.Phrase{}, err
	}
	l.repo = l.repo.With(hands)
	stale, err := l.shift(ctx, "", m)
	return withRemedy(stale), err
}

// shift makes a move, and takes along the submodules that stood where the repository had them. It
// has a sentence for each that is left at another commit. The repository's own path is within.
func (l look) shift(ctx context.Context, within string, m git.Move) (stale []phrase.Phrase, err error) {
	before := l.repo.Pins(ctx)
	// Undoing a job that runs meanwhile must spare this.
	defer l.Workspace.Tracker("", l.Dir()).Declare(ctx, m.Files...)()
	if err := m.Do(ctx); err != nil {
		return nil, err
	}
	// A move that has been made is reported whole, also after Stop.
	steady := context.WithoutCancel(ctx)
	after := l.repo.Pins(steady)
	for _, name := range slices.Sorted(maps.Keys(after)) {
		var why error
		var deeper []phrase.Phrase
		switch sub, at := l.repo.Submodule(steady, name); {
		case at == after[name], sub == nil && before[name] != "":
		case sub == nil:
			why = phrase.Errorf("it is new here")
		case at != before[name]:
			why = phrase.Errorf("it is at another commit than the repository recorded")
		default:
			deeper, why = l.update(ctx, sub, path.Join(within, name), after[name])
		}
		if stale = append(stale, deeper...); why != nil {
			stale = append(stale, phrase.New("The submodule %s was not updated: %s.", path.Join(within, name), phrase.Of(why)))
		}
	}
	return stale, nil
}

// update brings one of the repository's submodules to a commit.
func (l look) update(ctx context.Context, sub *git.Repo, within, commit string) ([]phrase.Phrase, error) {
	outer, err := l.remote().Settings(ctx)
	if err != nil {
		return nil, err
	}
	l.repo = sub
	own, err := l.remote().Settings(ctx)
	if err != nil {
		return nil, err
	}
	// The agent can make a repository with any remote, but cannot name that in the outer one's config.
	from, ok := remote.Of(own, "")
	from, _ = remote.Named(own, from.Name, false)
	if !ok || !slices.ContainsFunc(outer, func(e courier.Setting) bool {
		section, _, name := e.Parts()
		return section == "submodule" && name == "url" && courier.Address(e.Value) == from.Address
	}) {
		return nil, phrase.Errorf("its remote is not the one that git submodule init set up")
	}
	if !sub.Has(ctx, commit) {
		if _, err := l.remote().Fetch(ctx, l.person(ctx), from.Name); err != nil {
			return nil, err
		} else if !sub.Has(ctx, commit) {
			return nil, phrase.Errorf("no branch of its remote has the commit %.12s", commit)
		}
	}
	if err := l.remote().FetchLarge(ctx, l.person(ctx), from.Name, commit); err != nil {
		return nil, err
	}
	m, err := sub.Detach(ctx, commit)
	if err != nil {
		return nil, err
	}
	return l.shift(ctx, within, m)
}

// withRemedy makes one text of what shift has said.
func withRemedy(stale []phrase.Phrase) (says phrase.Phrase) {
	if len(stale) == 0 {
		return says
	}
	return phrase.Join(" ", append(stale, phrase.New("To get the recorded commits, run git submodule update --init --recursive in a terminal."))...)
}
