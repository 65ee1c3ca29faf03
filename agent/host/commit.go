package host

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/git"
)

const commitPrompt = "Write the git commit message for these changes, in the language and style of the recent subjects. " +
	"Give one imperative line of at most 72 characters and, only if the reason is not plain, a blank line and a short paragraph. " +
	"Reply with the message alone."

// commitDescription is how many characters of the changes the model gets.
const commitDescription = 24_000

var errNothingToCommit = failf(ErrConflict, "there is nothing to commit")

func init() {
	command("commit", "[message]", "Commit the working tree's changes, with a suggested message if you give none", func(in invocation) (Receipt, error) {
		message := in.args
		if len(message) > 2 && message[0] == '"' && strings.Index(message[1:], `"`) == len(message)-2 {
			message = message[1 : len(message)-1]
		}
		commit, err := in.Commit(in.ctx, message)
		if err != nil {
			return Receipt{}, err
		}
		return Receipt{Text: fmt.Sprintf("Committed `%s`: %s", commit.Hash, commit.Subject)}, nil
	})
}

// SuggestCommit asks the model for a message for what Commit would record.
func (c *Conversation) SuggestCommit(ctx context.Context, paths ...string) (string, error) {
	s, err := c.setup()
	if err != nil {
		return "", err
	}
	repo, paths, err := s.committable(ctx, paths)
	if err != nil {
		return "", err
	}
	changes, err := repo.Describe(ctx, commitDescription, paths...)
	if err != nil {
		return "", fail(ErrConflict, err)
	}
	message, err := c.aside(ctx, s.cfg, event.ForCommit, commitPrompt, changes)
	if err != nil {
		return "", failf(ErrConflict, "no message could be suggested, so write one yourself: %w", err)
	}
	if fenced, ok := strings.CutPrefix(message, "```"); ok {
		_, fenced, _ = strings.Cut(fenced, "\n")
		message = strings.TrimSpace(strings.TrimSuffix(fenced, "```"))
	}
	if message == "" {
		return "", failf(ErrConflict, "the model suggested no message; write one yourself")
	}
	return message, nil
}

// Commit records the working tree's changes, or those to some paths, and tells the
// model. An empty message stands for a suggested one.
func (c *Conversation) Commit(ctx context.Context, message string, paths ...string) (commit git.Commit, err error) {
	err = c.idle(func(view) error {
		s, err := c.setup()
		if err != nil {
			return err
		}
		if _, paths, err = s.committable(ctx, paths); err != nil {
			return err
		}
		if strings.TrimSpace(message) == "" {
			if message, err = c.SuggestCommit(ctx, paths...); err != nil {
				return err
			}
		}
		if err := c.inRepo(func(repo *git.Repo) error {
			// A closed tab must not kill git while it holds the index.
			commit, err = repo.Commit(context.WithoutCancel(ctx), message, paths...)
			return err
		}); err != nil {
			return err
		}
		return c.tell("commit", fmt.Sprintf("The user made the commit %s: %s", commit.Hash, commit.Subject))
	})
	return commit, err
}

// committable narrows paths, where none means all, to the files that a Review
// shows: what is concealed goes neither to the model nor into a commit.
func (s *setup) committable(ctx context.Context, paths []string) (*git.Repo, []string, error) {
	repo, err := s.repo()
	if err != nil {
		return nil, nil, err
	}
	review, err := repo.Review(ctx, paths...)
	if err != nil {
		return nil, nil, fail(ErrConflict, err)
	}
	changed := len(review.Files)
	shown := slices.DeleteFunc(review.Files, s.withholds(s.reader()))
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
func (c *Conversation) InRepository() bool {
	s, err := c.setup()
	if err == nil {
		_, err = s.repo()
	}
	return err == nil
}
