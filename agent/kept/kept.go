// Package kept is the one door through which Reasonix overwrites or removes what is a
// person's. It first keeps what is there, for 30 days, and can put it back.
//
//	entries/ID   one action: a line that sums it up, then a line with all that it keeps
//	pending/ID   the same, written before the change and removed after it
//	objects/     the content of files and links, named by its SHA-256
//	lock         shared by actions; erasing takes it alone
//
// A Store holds nothing in memory, so any number of processes may share the folder.
package kept

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

const (
	// Lifetime is how long an entry stays.
	Lifetime = 30 * 24 * time.Hour
	// MaxFile is the size of the largest file that is kept, but for git's own.
	MaxFile = 1 << 30

	entriesDir = "entries"
	pendingDir = "pending"
	objectsDir = "objects"
)

// Store is the folder of all that is kept. It touches no file until it is used.
type Store struct {
	Dir string
	// Git runs git on a repository's own folder. Only actions with Repos need it.
	Git func(ctx context.Context, gitDir, input string, args ...string) (string, error)
	// AsAgent, if set, is told of the folders that a restore is about to write in, since
	// what comes back may be the agent's work.
	AsAgent func(folders []string) (release func(), err error)
	// Prepare, if set, is told of the paths that a restore is about to write.
	Prepare func(ctx context.Context, about About, paths []string) (done func(), err error)
	// Sound, if set, judges a file that a restore has put together by line.
	Sound func(path, text string) bool
	// Tell, if set, hears of every new entry.
	Tell func(Entry)
}

// Kind says what an action was about, for the surfaces. The values are stored.
type Kind string

// The kinds.
const (
	Files        Kind = "files"
	Worktree     Kind = "worktree"
	Conversation Kind = "conversation"
	Memory       Kind = "memory"
	Profile      Kind = "profile"
	Automation   Kind = "automation"
	Setting      Kind = "setting"
)

// About says what an action was, and where.
type About struct {
	Kind Kind `json:"kind"`
	// Why names the action, as in "Reverted main.go".
	Why phrase.Phrase `json:"why"`
	// Workspace and Conversation are empty where the action had none. The host leaves a
	// notice with Restore in that conversation.
	Workspace    string `json:"workspace,omitempty"`
	Conversation string `json:"conversation,omitempty"`
	// Folder is where the conversation worked, if that is a worktree.
	Folder string `json:"folder,omitempty"`
}

// Action is a change that is about to be made.
type Action struct {
	About
	// Paths are all that the change may write or remove; a folder stands for its whole
	// tree. Each is absolute, and no link is followed on the way to it. They need not exist.
	Paths []string
	// Alone are like Paths, but a folder stands only for itself.
	Alone []string
	// Always makes an entry even of a change that only adds, so that it too can be taken back.
	Always bool
	// Skip picks, below Paths, what is neither kept nor restored.
	Skip func(path string) bool
	// Repos are the refs that the change may move or delete. A HEAD or an index goes in Paths.
	Repos []Repo
	// Passing picks the paths and refs that are kept only to take back a change that is cut
	// short, since the finished one loses nothing of them.
	Passing func(name string) bool
	// Plain picks the paths that are kept like any other but are not worth showing, such as
	// the unchanged files of a checkout.
	Plain func(path string) bool
	// ByLine says that the files each hold many things, as settings do. A restore then takes
	// back only this action's lines, and leaves later edits where it can. An action that only
	// adds lines leaves no entry.
	ByLine bool
}

// Entry sums up what one action replaced or removed. Its ID is empty if that was nothing.
type Entry struct {
	Format int       `json:"format"`
	ID     string    `json:"id"`
	At     time.Time `json:"at"`
	About
	// Paths are the first of the action's that changed, as Name gives them, and More
	// counts the rest.
	Paths []string `json:"paths"`
	More  int      `json:"more,omitempty"`
	Refs  []string `json:"refs,omitempty"`
	// Size is that of the files, without git's.
	Size int64 `json:"size"`
	// Cut says that the action stopped half-way and was not taken back.
	Cut bool `json:"cut,omitempty"`
}

// Notice tells a person of the entry, beside a way to restore it.
func (e Entry) Notice() phrase.Phrase {
	return phrase.New("%s. What was there is kept for 30 days.", e.Why)
}

// Remedy is Notice with the command that restores, for surfaces that have no button.
func (e Entry) Remedy() phrase.Phrase {
	return phrase.New("%s To bring it back: `reasonix kept restore %s`", e.Notice(), e.ID)
}

// Version is a file or link that is no longer on disk, or never was.
type Version struct {
	Path    string
	Mode    fs.FileMode
	Content []byte
}

// Name gives a path from the folder that the action took place in, if it lies there.
func (a About) Name(path string) string {
	for _, base := range []string{a.Folder, a.Workspace} {
		if name, err := filepath.Rel(base, path); base != "" && err == nil && name != "." && filepath.IsLocal(name) {
			return filepath.ToSlash(name)
		}
	}
	return path
}

type observer struct{}

// Observed has hear called with each entry that is made under a context. That is how a
// surface learns what to offer for restoring, whichever action it ran.
func Observed(ctx context.Context, hear func(Entry)) context.Context {
	return context.WithValue(ctx, observer{}, hear)
}

func (s *Store) announce(ctx context.Context, e Entry) {
	hear, _ := ctx.Value(observer{}).(func(Entry))
	for _, tell := range []func(Entry){s.Tell, hear} {
		if tell != nil && e.ID != "" {
			tell(e)
		}
	}
}

func (s *Store) path(name ...string) string {
	return filepath.Join(append([]string{s.Dir}, name...)...)
}

// lock takes the store, by one of Flock's methods.
func (s *Store) lock(ctx context.Context, try func(*flock.Flock, context.Context, time.Duration) (bool, error)) (*flock.Flock, error) {
	for _, dir := range []string{entriesDir, pendingDir, objectsDir} {
		if err := os.MkdirAll(s.path(dir), 0o700); err != nil {
			return nil, disk.Explain(err)
		}
	}
	lock := flock.New(s.path("lock"))
	_, err := try(lock, ctx, 20*time.Millisecond)
	return lock, disk.Explain(err)
}

// share keeps objects from being swept while an entry that needs them is being made or read.
func (s *Store) share(ctx context.Context) (*flock.Flock, error) {
	return s.lock(ctx, (*flock.Flock).TryRLockContext)
}
