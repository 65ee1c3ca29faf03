package ledger

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/agent/workspace/checkpoint/internal/repos"
)

const (
	// heartbeat is how often a running claim is touched, so that the time of a crash is
	// known afterwards.
	heartbeat = 250 * time.Millisecond
	// clockSlack allows for the coarse clock that files are stamped by.
	clockSlack = int64(20 * time.Millisecond)
	// Running is the To of a claim that has not ended.
	Running = math.MaxInt64
)

// Claim says that a tool or a person may be changing files, or may have since the last look.
type Claim struct {
	Name string `json:"-"`
	// Key is the turn's, or empty for a person.
	Key string `json:"key,omitempty"`
	// Staked, From and To are in Unix nanoseconds. From is zero if a look came just before,
	// so that no clock need be trusted. Otherwise Since is when the last one was.
	Staked int64 `json:"staked,omitempty"`
	Since  int64 `json:"since,omitempty"`
	From   int64 `json:"from,omitempty"`
	To     int64 `json:"to"`
	// Targets are paths that it is known to write, and Removes those that it removes with all in
	// them. Only says that it does nothing else, and Brief that it does not linger either, so
	// that nobody has the time to save the same file. Mentions are names that it speaks of.
	Targets  []Path `json:"targets,omitempty"`
	Removes  []Path `json:"removes,omitempty"`
	Brief    bool   `json:"brief,omitempty"`
	Only     bool   `json:"only,omitempty"`
	Mentions []Path `json:"mentions,omitempty"`
	// Late is set on a job once its turn has ended.
	Late bool `json:"late,omitempty"`
}

// How well a claim explains a change.
const (
	unexplained = iota
	duringJob
	duringCommand
	mentioned
	targeted
)

// explains judges a change at a time. An unknown time is a deletion's, and an early one
// that of a file in a renamed folder.
func (c *Claim) explains(changed string, gone bool, at int64) int {
	leadsTo := func(target Path) bool { return strings.HasPrefix(string(target)+"/", changed+"/") }
	within := func(target Path) bool { return strings.HasPrefix(changed+"/", string(target)+"/") }
	switch {
	case at >= c.Since && (at < c.From-clockSlack || at > c.To):
		return unexplained
	case slices.ContainsFunc(c.Targets, leadsTo), gone && (slices.ContainsFunc(c.Removes, within) || strings.HasSuffix(changed, ".git") && slices.ContainsFunc(c.Removes, leadsTo)):
		return targeted
	case c.Only:
		return unexplained
	case c.Late:
		return duringJob
	case slices.Contains(c.Mentions, Path(path.Base(changed))):
		return mentioned
	}
	return duringCommand
}

// Stake writes a claim, and names it if it is new.
func (l Ledger) Stake(c *Claim) error {
	c.Name = cmp.Or(c.Name, cmp.Or(c.Key, "person")+"."+rand.Text()[:8])
	data, err := json.Marshal(c)
	if err = errors.Join(err, os.MkdirAll(string(l), 0o700)); err != nil {
		return err
	}
	// Truncating would make some file systems flush; the decoder ignores a tail.
	file, err := os.OpenFile(l.File(c.Name, ClaimExt), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// Life is held by the process of a running claim.
func (l Ledger) Life(name string) *flock.Flock { return flock.New(l.File(name, ".lock")) }

// Release removes a claim.
func (l Ledger) Release(name string) {
	os.Remove(l.File(name, ClaimExt))
	os.Remove(l.Life(name).Path())
}

// Hold stakes a running claim, and shows that its process lives until end is called.
func (l Ledger) Hold(c *Claim) (end func(), err error) {
	c.Staked, c.To = time.Now().UnixNano(), Running
	if err := l.Stake(c); err != nil {
		return nil, err
	}
	life, file, ended := l.Life(c.Name), l.File(c.Name, ClaimExt), make(chan struct{})
	if err := life.Lock(); err != nil {
		return nil, err
	}
	go func() {
		for beats := time.Tick(heartbeat); ; {
			select {
			case now := <-beats:
				os.Chtimes(file, now, now)
			case <-ended:
				return
			}
		}
	}()
	return func() { close(ended); life.Close() }, nil
}

// Claims returns them all, the one named first and then the latest. One whose process has
// died ended with its last heartbeat.
func (l Ledger) Claims(first string) (claims []*Claim) {
	for _, name := range l.Names(ClaimExt) {
		c := &Claim{Name: name}
		data, err := os.ReadFile(l.File(name, ClaimExt))
		if err != nil || json.NewDecoder(bytes.NewReader(data)).Decode(c) != nil {
			l.Release(name)
			continue
		}
		if c.To == Running && name != first {
			life := l.Life(name)
			if dead, _ := life.TryLock(); dead {
				if info, err := os.Stat(l.File(name, ClaimExt)); err == nil {
					c.To = info.ModTime().Add(heartbeat).UnixNano() + clockSlack
				}
			}
			life.Close()
		}
		claims = append(claims, c)
	}
	rank := func(c *Claim) int64 {
		if c.Name == first {
			return Running
		}
		return c.Staked
	}
	slices.SortFunc(claims, func(a, b *Claim) int { return cmp.Compare(rank(b), rank(a)) })
	return claims
}

// Attribution enters changes in the journals of the claims that explain them best. Of equal
// claims the first has it. What none explains is a person's.
type Attribution struct {
	Ledger    Ledger
	Workspace string
	Claims    []*Claim
}

func (a Attribution) owner(changed string, gone bool, at int64, journals map[string][]Line) (owner *Claim, best int) {
	var rivals []*Claim
	for _, c := range a.Claims {
		if rank := c.explains(changed, gone, at); rank > best {
			owner, best, rivals = c, rank, nil
		} else if rank == best && rank > duringJob && c.Key != "" && owner.Key != "" && conversationOf(c.Key) != conversationOf(owner.Key) {
			rivals = append(rivals, c)
		}
	}
	if owner != nil && journals[owner.Key] == nil {
		journals[owner.Key] = []Line{{Began: owner.Staked}}
	}
	for _, rival := range rivals {
		journals[rival.Key], journals[owner.Key] = append(journals[rival.Key], Line{Note: "overlap"}), append(journals[owner.Key], Line{Note: "overlap"})
		best = min(best, mentioned)
	}
	return owner, best
}

func conversationOf(key string) string { return strings.TrimSuffix(key, path.Ext(key)) }

// Files takes in changes to files.
func (a Attribution) Files(changes []mirror.Change) error {
	journals, now := map[string][]Line{}, time.Now().UnixNano()
	for _, change := range changes {
		changed := Path(change.Path)
		if owner, rank := a.owner(change.Path, !change.After.Exists, change.At, journals); owner != nil {
			s := &Step{Path: changed, Before: change.Before, After: change.After, At: now, Sure: rank == targeted && owner.Brief, Aside: rank == duringJob}
			if journals[owner.Key] = append(journals[owner.Key], Line{Step: s}); change.Converted {
				journals[owner.Key] = append(journals[owner.Key], Line{Converted: changed})
			}
			continue
		}
		for _, c := range a.Claims {
			if !c.Only && !c.Late && change.After.Gap == 0 {
				journals[c.Key] = append(journals[c.Key], Line{Foreign: changed})
			}
		}
	}
	return a.enter(journals)
}

// Git takes in the changes of one repository.
func (a Attribution) Git(changes []repos.Change) error {
	journals := map[string][]Line{}
	repo, _ := filepath.Rel(a.Workspace, changes[0].Repo)
	if slices.ContainsFunc(a.Claims, func(c *Claim) bool { return c.Key == "" && c.To == Running }) {
		return nil
	}
	// A server that runs for hours makes no commits. The person beside it does.
	if owner, rank := a.owner(filepath.ToSlash(repo), true, changes[0].At, journals); rank > duringJob {
		for i := range changes {
			journals[owner.Key] = append(journals[owner.Key], Line{Git: &changes[i]})
		}
	}
	return a.enter(journals)
}

func (a Attribution) enter(journals map[string][]Line) (err error) {
	for key, lines := range journals {
		if key != "" {
			err = errors.Join(err, a.Ledger.add(key, lines...))
		}
	}
	return err
}
