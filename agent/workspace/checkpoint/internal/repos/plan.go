package repos

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/internal/gitfile"
	"reasonix/providers/phrase"
)

// Plan is what is to be done to one repository.
type Plan struct {
	Repo string
	// Files has the new value of each file that changes, and Removes says that the whole folder goes.
	Files   map[string]string
	Removes bool
	// Done is what the plan comes to, and Notes say what it leaves, and why.
	Done  []Change
	Notes []phrase.Phrase

	session *Session
	snap    *snapshot
	since   time.Time
	// added is set once the session reads the vault of a repository that has no snapshot.
	added bool
	// now is what the repository says, and goal what it is to say otherwise.
	now, goal map[Key]string
}

// Plan works out how to make some changes, which began at since, in the repositories as the
// last Look found them. It takes away no commit that someone else has made or that was pushed.
func (s *Session) Plan(changes []Change, since time.Time) (plans []*Plan, err error) {
	for _, p := range s.drafts(changes, since) {
		if err := p.make(changes); err != nil {
			return nil, err
		}
		plans = append(plans, p)
	}
	return plans, nil
}

func (s *Session) drafts(changes []Change, since time.Time) (plans []*Plan) {
	for _, c := range changes {
		if slices.ContainsFunc(plans, func(p *Plan) bool { return p.Repo == c.Repo }) || s.hides(c.Repo) {
			continue
		}
		// A fork in a worktree inherits turns that ran in the main checkout.
		if info, err := os.Lstat(c.Repo); err == nil && !info.IsDir() && s.snapshots[Name(c.Repo)] == nil {
			continue
		}
		// One that is gone has no snapshot if the mirror was dropped since.
		snap := cmp.Or(s.snapshots[Name(c.Repo)], &snapshot{Repo: c.Repo, Own: map[string]string{"": ""}})
		plans = append(plans, &Plan{Repo: c.Repo, Files: map[string]string{}, session: s, snap: snap, since: since, now: snap.Files.facts(), goal: map[Key]string{}})
	}
	return plans
}

func (p *Plan) value(key Key) string {
	if value, ok := p.goal[key]; ok {
		return value
	}
	return p.now[key]
}

func (p *Plan) hash() gitfile.Hash {
	if config := p.value(Key{File: "config"}); config != "" {
		return gitfile.HashOf(config)
	}
	return cmp.Or(p.snap.Hash, gitfile.HashOf(""))
}

func (p *Plan) index(file string) staged {
	admin, _ := split(file)
	return p.session.index(checkout{repo: p.Repo, admin: admin}, p.snap.Hash)
}

func isStaged(key Key) bool { return key.Item != "" && filepath.Base(key.File) == "index" }

func (p *Plan) make(changes []Change) error {
	// held has what is not to move, with the value that it was meant to get.
	held, branches := map[Key]string{}, map[string][]string{}
	for _, c := range changes {
		if c.Repo != p.Repo {
			continue
		}
		if _, known := p.now[c.Key]; !known && isStaged(c.Key) {
			p.now[c.Key] = p.index(c.File).Staged(c.Item)
		}
		admin, rest := split(c.File)
		if _, own := p.snap.Own[admin]; !own && c.role() == position && !isTable(c.File) && p.now[Key{File: admin + "HEAD"}] != "" && p.value(Key{File: "HEAD"}) != "" {
			continue // Someone else works in that checkout.
		}
		if rest == "HEAD" {
			branches[admin] = append(branches[admin], branchOf(c.Before), branchOf(c.After), branchOf(p.now[Key{File: c.File}]))
		}
		_, isHeld := held[c.Key]
		switch at := p.value(c.Key); {
		case c.File == objectsFile:
			p.goal[c.Key] = c.After
		case c.File == stashLog:
			p.goal[c.Key] = restash(at, c.Before, c.After)
		case c.role() == diary:
			p.goal[c.Key] = withLines(at, c.After)
		case isHeld || at != c.Before && at != c.After:
			held[c.Key] = c.After
		default:
			p.goal[c.Key] = c.After
		}
	}
	p.hold(held, branches)
	maps.DeleteFunc(p.goal, func(key Key, value string) bool { return value == p.now[key] })
	for _, key := range slices.SortedFunc(maps.Keys(p.goal), byKey) {
		p.Done = append(p.Done, Change{Repo: p.Repo, Key: key, Before: p.now[key], After: p.goal[key]})
	}
	return p.spell()
}

// hold takes out of the goal what must stay, and all that cannot go back without it.
func (p *Plan) hold(held map[Key]string, branches map[string][]string) {
	why := map[Key]phrase.Phrase{}
	for key, wanted := range held {
		if delete(p.goal, key); wanted == p.now[key] {
			delete(held, key)
		} else {
			why[key] = phrase.New("it has changed since")
		}
	}
	elsewhere := p.snap.Files.elsewhere(p.snap.Own)
	for key, value := range p.goal {
		switch moves := isRef(key.File) && key.role() == single && value != p.now[key]; {
		case isTable(key.File) && p.now[Key{File: "HEAD"}] != "" && p.value(Key{File: "HEAD"}) != "" && strings.Contains(p.now[Key{File: "config"}], "[remote"):
			why[key] = phrase.New("a reftable does not show what was pushed")
		case !moves:
			continue
		case slices.Contains(elsewhere, key.File) && p.now[key] != "" && p.value(Key{File: "HEAD"}) != "":
			why[key] = phrase.New("another worktree is on it")
		case gitfile.ID(value) != "" && !p.objects().Has(gitfile.ID(value)) && p.value(Key{File: alternates}) == "":
			why[key], value = phrase.New("its commits are gone"), ""
		case p.pushed(p.now[key], value):
			why[key] = phrase.New("it was pushed")
		default:
			continue
		}
		held[key] = value
	}
	for admin, names := range branches {
		member := func(key Key) bool {
			own, _ := split(key.File)
			return key.role() == position && (own == admin || isTable(key.File)) || slices.Contains(names, key.File)
		}
		if !slices.ContainsFunc(slices.Collect(maps.Keys(held)), func(key Key) bool { return member(key) && !isStaged(key) }) {
			continue
		}
		for key, value := range p.goal {
			// A branch that was deleted can come back wherever the checkout stands.
			if _, isHeld := held[key]; member(key) && !isHeld && value != p.now[key] && (!isRef(key.File) || p.now[key] != "") {
				held[key] = value
			}
		}
	}
	if p.value(Key{File: "HEAD"}) == "" && p.now[Key{File: "HEAD"}] != "" && p.holdsOthersWork(held) {
		clear(p.goal)
		p.Notes = append(p.Notes, phrase.New("The repository %s stays, because it has been worked in since.", p.Repo))
		return
	}
	p.explain(held, why)
}

// holdsOthersWork reports whether removing the repository would take more than the changes made.
func (p *Plan) holdsOthersWork(held map[Key]string) bool {
	for key := range p.now {
		if _, isHeld := held[key]; isHeld && key.role() != minor || (isRef(key.File) || key.File == stashLog) && key.role() == single && p.value(key) != "" {
			return true
		}
	}
	return false
}

func (p *Plan) explain(held map[Key]string, why map[Key]phrase.Phrase) {
	said := map[string]bool{"": true}
	for _, key := range slices.SortedFunc(maps.Keys(held), byKey) {
		delete(p.goal, key)
		name := Change{Key: key, Before: "changed"}.name()
		if key.Item == tip && !slices.ContainsFunc(slices.Collect(maps.Keys(why)), func(k Key) bool { return isRef(k.File) }) {
			name = "HEAD"
		}
		if reason, ok := why[key]; ok && !said[name] {
			said[name], p.Notes = true, append(p.Notes, phrase.New("In git, %s stays as it is: %s.", name, reason))
		}
		if isRef(key.File) && key.role() == single {
			if branch := p.rescue(key.File, held[key], p.now[key]); branch != "" {
				p.Notes = append(p.Notes, phrase.New("The commits that %s had are on the branch %s.", name, shortName(branch)))
			}
		}
	}
}

// rescue gives a branch of its own to the commits that a ref had and now lacks, if there are any.
func (p *Plan) rescue(ref, had, now string) (branch string) {
	if gitfile.ID(had) == "" || !p.objects().Shares(had, now, []string{had}) {
		return ""
	}
	branch = "refs/heads/restored/" + strings.ReplaceAll(shortName(ref), "/", "-") + "-" + had[:7]
	if p.now[Key{File: branch}] == "" {
		p.goal[Key{File: branch}] = had
	}
	return branch
}

func (p *Plan) objects() *gitfile.Objects {
	if _, known := p.session.snapshots[Name(p.Repo)]; !known && !p.added {
		p.session.vaults.of(p.session.workspace, p.Repo).AddTo(p.session.everything(), p.hash())
		p.added = true
	}
	return p.session.everything()
}

// pushed reports whether moving a ref would drop a commit that was pushed since the changes
// began. What came from the remote meanwhile is none of ours to keep.
func (p *Plan) pushed(from, to string) bool {
	var tips []string
	for key, value := range p.now {
		if !strings.HasPrefix(key.File, "refs/remotes/") {
			continue
		}
		moves := gitfile.ParseLog(p.snap.Files.text("logs/" + key.File))
		if len(moves) == 0 && p.value(key) != "" && strings.Contains(strings.ToLower(p.now[Key{File: "config"}]), "logallrefupdates = false") {
			tips = append(tips, value)
		}
		for _, move := range moves {
			if move.At >= p.since.Unix() && strings.Contains(move.Why, "by push") {
				tips = append(tips, move.To)
			}
		}
	}
	return len(tips) > 0 && p.objects().Shares(from, to, tips)
}

// withLines returns a log with the lines of another that it lacks.
func withLines(log, other string) string {
	if other == "" {
		return log
	}
	moves := gitfile.ParseLog(other[1:])
	known := map[gitfile.Move]bool{}
	for _, move := range moves {
		known[move] = true
	}
	moves = append(moves, slices.DeleteFunc(gitfile.ParseLog(log[min(1, len(log)):]), func(move gitfile.Move) bool { return known[move] })...)
	slices.SortStableFunc(moves, func(a, b gitfile.Move) int { return cmp.Compare(a.At, b.At) })
	var lines strings.Builder
	for _, move := range moves {
		lines.WriteString(move.String())
	}
	return plain + lines.String()
}

// Rescue returns the plans that only give branches to the commits and stashes which some
// changes put out of reach.
func (s *Session) Rescue(changes []Change) []*Plan {
	s.load()
	plans := s.drafts(changes, time.Time{})
	for _, p := range plans {
		for _, c := range changes {
			if c.Repo != p.Repo || c.role() != single {
			} else if c.File == stashLog {
				for _, stash := range gitfile.ParseLog(c.Before) {
					if !strings.Contains(p.now[c.Key], stash.To) {
						p.rescue("stash", stash.To, "")
					}
				}
			} else if isRef(c.File) {
				p.rescue(c.File, c.Before, p.now[c.Key])
			}
		}
		for key, commit := range p.goal {
			p.Files[key.File] = plain + commit + "\n"
		}
	}
	return plans
}

// unlocked refuses to write a file that git is at work on.
func (p *Plan) unlocked() error {
	for name := range p.Files {
		lock := filepath.Join(p.Repo, name+".lock")
		if _, err := os.Lstat(lock); err == nil {
			return refusal.Conflict.Errorf("nothing was restored, because git is at work; wait for it, or remove %s if it has crashed", lock)
		}
	}
	return nil
}
