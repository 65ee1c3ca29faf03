// Package review is what a person does with a conversation's work: looks at the files
// and the changes, undoes, rewinds and retries them, commits, and merges a worktree.
// It keeps no state; the log, the checkpoints and git have all of it.
package review

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/kept"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/agent/workspace/git"
	"reasonix/providers/phrase"
	"reasonix/tools/sandbox"
)

// Scope says which changes to review. The zero value is those of the whole
// conversation that have not been undone.
type Scope struct {
	// Turn is the Turn of one TurnEnd event.
	Turn int
	// WorkingTree is whatever differs from git's HEAD, whoever changed it.
	WorkingTree bool
}

func (scope Scope) turns(c *conversation.Conversation) []int {
	v := c.Log.View()
	if scope.Turn == 0 {
		return v.Standing()
	}
	if slices.Contains(v.Edits, scope.Turn) {
		return []int{scope.Turn}
	}
	return nil
}

// Review is the changed files of a Scope, without those that the rules conceal.
type Review struct {
	checkpoint.Review
	// Branch is the working tree's.
	Branch string
	// Restored names the files that are again as they were before the change.
	Restored []string
}

// Changes returns the changes in a scope. With paths, it holds only those files.
func Changes(ctx context.Context, c *conversation.Conversation, scope Scope, paths ...string) (*Review, error) {
	s, err := c.Setup()
	if err != nil {
		return nil, err
	}
	r, found := &Review{}, &checkpoint.Review{}
	if scope.WorkingTree {
		var repo *git.Repo
		if repo, err = s.Repo(); err != nil {
			return nil, err
		}
		if found, err = repo.Review(ctx, paths...); err == nil && len(paths) == 0 {
			r.Branch, err = repo.Branch(ctx)
		}
	} else if turns := scope.turns(c); len(turns) > 0 {
		found, err = c.Tracker().Review(turns, paths...)
	}
	if err != nil {
		return nil, refusal.Conflict.Mark(err)
	}
	r.Review = *found
	r.Files = slices.DeleteFunc(r.Files, withholds(s))
	b := s.Reader()
	for _, file := range r.Files {
		if !scope.WorkingTree && isRestored(b, file) {
			r.Restored = append(r.Restored, file.Path)
		}
	}
	return r, nil
}

// withholds picks the changes that would show a concealed file, also by its old name.
func withholds(s *workspace.Setup) func(checkpoint.Diff) bool {
	conceals := s.Concealer()
	return func(d checkpoint.Diff) bool {
		return conceals(filepath.Join(s.Work, d.Path)) || d.From != "" && conceals(filepath.Join(s.Work, d.From))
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
func Revert(ctx context.Context, c *conversation.Conversation, scope Scope, path string, on Conflicts) error {
	return whileIdle(c, func() error {
		review, err := Changes(ctx, c, scope, path)
		if err != nil {
			return err
		}
		if len(review.Files) == 0 {
			return refusal.Conflict.Errorf("%s has no such change to revert", path)
		}
		before := "before you changed it"
		switch {
		case scope.WorkingTree:
			before = "in the last commit"
			err = inRepo(ctx, c, []string{filepath.Join(c.Dir(), path)}, func(repo *git.Repo) error {
				return repo.Revert(ctx, c.Workspace.Home.Kept, c.About(kept.Files, phrase.New("Reverted %s to the last commit", path)), path)
			})
		case scope.Turn != 0:
			before = "before one of your turns"
			fallthrough
		default:
			revert := func(ctx context.Context, r checkpoint.Request) (*event.Changes, error) {
				return c.Tracker().Revert(ctx, r, path)
			}
			var changes *event.Changes
			if changes, err = rewrite(ctx, c, revert, on.request(c, phrase.New("Reverted %s", path), scope.turns(c)...)); err == nil && len(changes.Uncovered) > 0 {
				before += ". " + strings.Join(changes.Uncovered, "; ")
			}
		}
		if err != nil {
			return err
		}
		return c.Log.Tell("revert", "The user reverted "+path+". It is as it was "+before+".")
	})
}

// whileIdle makes a change that starts no turn.
func whileIdle(c *conversation.Conversation, change func() error) error {
	return c.WhileIdle(func() ([]event.User, error) { return nil, change() })
}

// inRepo changes a repository, and the files of its working tree at some real paths.
func inRepo(ctx context.Context, c *conversation.Conversation, files []string, change func(*git.Repo) error) error {
	s, err := c.Setup()
	if err != nil {
		return err
	}
	repo, err := s.Repo()
	if err != nil {
		return err
	}
	defer c.Tracker().Declare(ctx, files...)()
	return c.Workspace.AsAgent(s.Work, func() error { return refusal.Conflict.Mark(change(repo)) })
}
