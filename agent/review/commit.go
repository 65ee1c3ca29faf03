package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/git"
)

const commitPrompt = "Write the git commit message for these changes, in the language and style of the recent subjects. " +
	"Give one imperative line of at most 72 characters and, only if the reason is not plain, a blank line and a short paragraph. " +
	"Reply with the message alone."

// commitDescription is how many characters of the changes the model gets.
const commitDescription = 24_000

var errNothingToCommit = refusal.Conflict.Errorf("there is nothing to commit")

// SuggestCommit asks the model for a message for what Commit would record.
func SuggestCommit(ctx context.Context, c *conversation.Conversation, paths ...string) (string, error) {
	s, err := c.Setup()
	if err != nil {
		return "", err
	}
	repo, paths, err := committable(ctx, s, paths)
	if err != nil {
		return "", err
	}
	changes, err := repo.Describe(ctx, commitDescription, paths...)
	if err != nil {
		return "", refusal.Conflict.Mark(err)
	}
	message, err := c.Account.Aside(ctx, s.Config, event.ForCommit, commitPrompt, changes)
	if err != nil {
		return "", refusal.Conflict.Errorf("no message could be suggested, so write one yourself: %w", err)
	}
	if fenced, ok := strings.CutPrefix(message, "```"); ok {
		_, fenced, _ = strings.Cut(fenced, "\n")
		message = strings.TrimSpace(strings.TrimSuffix(fenced, "```"))
	}
	if message == "" {
		return "", refusal.Conflict.Errorf("the model suggested no message; write one yourself")
	}
	return message, nil
}

// Commit records the working tree's changes, or those to some paths, and tells the
// model. An empty message stands for a suggested one.
func Commit(ctx context.Context, c *conversation.Conversation, message string, paths ...string) (commit git.Commit, err error) {
	err = whileIdle(c, func() error {
		s, err := c.Setup()
		if err != nil {
			return err
		}
		if _, paths, err = committable(ctx, s, paths); err != nil {
			return err
		}
		if strings.TrimSpace(message) == "" {
			if message, err = SuggestCommit(ctx, c, paths...); err != nil {
				return err
			}
		}
		if err := inRepo(c, func(repo *git.Repo) error {
			// A closed tab must not kill git while it holds the index.
			commit, err = repo.Commit(context.WithoutCancel(ctx), message, paths...)
			return err
		}); err != nil {
			return err
		}
		return c.Log.Tell("commit", fmt.Sprintf("The user made the commit %s: %s", commit.Hash, commit.Subject))
	})
	return commit, err
}

// committable narrows paths, where none means all, to the files that a Review
// shows: what is concealed goes neither to the model nor into a commit.
func committable(ctx context.Context, s *workspace.Setup, paths []string) (*git.Repo, []string, error) {
	repo, err := s.Repo()
	if err != nil {
		return nil, nil, err
	}
	review, err := repo.Review(ctx, paths...)
	if err != nil {
		return nil, nil, refusal.Conflict.Mark(err)
	}
	changed := len(review.Files)
	shown := slices.DeleteFunc(review.Files, withholds(s))
	if len(shown) == 0 {
		return nil, nil, errNothingToCommit
	}
	if len(shown) < changed {
		paths = nil
		for _, file := range shown {
			paths = append(paths, file.Path)
		}
	}
	return repo, paths, nil
}

// InRepository reports whether the conversation works in a git repository.
func InRepository(c *conversation.Conversation) bool {
	s, err := c.Setup()
	if err == nil {
		_, err = s.Repo()
	}
	return err == nil
}
