package host

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/agent/workspace/git"
	"reasonix/tools/sandbox"
)

// Scope says which changes to review. The zero value is those of the whole
// conversation that have not been undone.
type Scope struct {
	// Turn is the Target of one TurnEnd event.
	Turn int
	// WorkingTree is whatever differs from git's HEAD, whoever changed it.
	WorkingTree bool
}

// Review is the changed files of a Scope, without those that the rules conceal.
type Review struct {
	checkpoint.Review
	// Branch is the working tree's.
	Branch string
	// Restored names the files that are again as they were before the change.
	Restored []string
}

// Review returns the changes in a scope. With paths, it holds only those files.
func (c *Conversation) Review(ctx context.Context, scope Scope, paths ...string) (*Review, error) {
	s, err := c.setup()
	if err != nil {
		return nil, err
	}
	r := &Review{}
	if scope.WorkingTree {
		err = r.readWorkingTree(ctx, s, paths)
	} else {
		err = r.readTurns(c, scope, paths)
	}
	if err != nil {
		return nil, err
	}
	b := s.reader()
	r.Files = slices.DeleteFunc(r.Files, s.withholds(b))
	for _, file := range r.Files {
		if !scope.WorkingTree && isRestored(b, file) {
			r.Restored = append(r.Restored, file.Path)
		}
	}
	return r, nil
}

func (r *Review) readWorkingTree(ctx context.Context, s *setup, paths []string) error {
	repo, err := s.repo()
	if err != nil {
		return err
	}
	found, err := repo.Review(ctx, paths...)
	if err != nil {
		return fail(ErrConflict, err)
	}
	r.Review = *found
	if len(paths) == 0 {
		r.Branch, err = repo.Branch(ctx)
	}
	return fail(ErrConflict, err)
}

func (r *Review) readTurns(c *Conversation, scope Scope, paths []string) error {
	c.mu.Lock()
	turns := c.current().turnsOf(scope)
	c.mu.Unlock()
	if len(turns) == 0 {
		return nil
	}
	found, err := c.tracker().Review(turns, paths...)
	if err == nil {
		r.Review = *found
	}
	return fail(ErrConflict, err)
}

func (v *view) turnsOf(scope Scope) []int {
	if scope.Turn == 0 {
		return v.standing()
	}
	if slices.Contains(v.edits, scope.Turn) {
		return []int{scope.Turn}
	}
	return nil
}

func (s *setup) repo() (*git.Repo, error) {
	repo, err := git.Open(s.reader())
	return repo, fail(ErrInvalid, err)
}

// conceals reports whether forbid_read or a rule keeps a file from being read.
func (s *setup) conceals(b *sandbox.Boundary, realPath string) bool {
	return b.Hides(realPath) || s.policy.Conceals(realPath)
}

// withholds picks the changes that would show a concealed file, also by its old name.
func (s *setup) withholds(b *sandbox.Boundary) func(checkpoint.Diff) bool {
	return func(d checkpoint.Diff) bool {
		return s.conceals(b, filepath.Join(s.work, d.Path)) || d.From != "" && s.conceals(b, filepath.Join(s.work, d.From))
	}
}

func isRestored(b *sandbox.Boundary, d checkpoint.Diff) bool {
	file, err := b.OpenReal(filepath.Join(b.Workspace, d.Path))
	if err != nil {
		return d.Status == "added" && errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || d.Omitted || info.Mode() != d.BeforeMode || info.Size() != int64(len(d.Before)) {
		return false
	}
	content, err := io.ReadAll(file)
	return err == nil && d.Status != "added" && bytes.Equal(content, d.Before)
}

// Revert puts one file of a Review back as it was before, and tells the model.
func (c *Conversation) Revert(ctx context.Context, scope Scope, path string) error {
	return c.idle(func(v view) error {
		review, err := c.Review(ctx, scope, path)
		if err != nil {
			return err
		}
		if len(review.Files) == 0 {
			return failf(ErrConflict, "%s has no such change to revert", path)
		}
		before := "before you changed it"
		switch {
		case scope.WorkingTree:
			before = "in the last commit"
			err = c.inRepo(func(repo *git.Repo) error { return repo.Revert(ctx, path) })
		case scope.Turn != 0:
			before = "before one of your turns"
			fallthrough
		default:
			_, err = c.rewrite(ctx, false, func(ctx context.Context, _ checkpoint.OnConflict, turns ...int) (*event.Changes, error) {
				return c.tracker().Revert(ctx, path, turns...)
			}, v.turnsOf(scope)...)
		}
		if err != nil {
			return err
		}
		return c.tell("revert", "The user reverted "+path+". It is as it was "+before+".")
	})
}

// inRepo changes the working tree or its repository.
func (c *Conversation) inRepo(change func(*git.Repo) error) error {
	s, err := c.setup()
	if err != nil {
		return err
	}
	repo, err := s.repo()
	if err != nil {
		return err
	}
	// What git or its hooks write may be the agent's work, and must not pass for the user's.
	release, err := c.host.trust.Writable([]string{s.work})
	if err != nil {
		return err
	}
	defer release()
	return fail(ErrConflict, change(repo))
}
