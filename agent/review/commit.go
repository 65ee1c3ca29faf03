package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/checkout"
	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/agent/workspace/errand"
	"reasonix/agent/workspace/git"
	"reasonix/providers/phrase"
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
	chosen, err := committable(ctx, s, paths)
	if err != nil {
		return "", err
	}
	changes, err := chosen.repo.Describe(ctx, commitDescription, newJudge(s).shown, chosen.paths...)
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

// Committed is a commit, with a word on the files that it left out for their secrets.
type Committed struct {
	git.Commit
	LeftOut phrase.Phrase
}

// Commit records the working tree's changes, or those to some paths, and tells the
// model. An empty message stands for a suggested one.
func Commit(ctx context.Context, c *conversation.Conversation, message string, paths ...string) (commit Committed, err error) {
	err = c.WhileGitWorks(func() error {
		s, err := c.Setup()
		if err != nil {
			return err
		}
		chosen, err := committable(ctx, s, paths)
		if err != nil {
			return err
		}
		paths, commit.LeftOut = chosen.paths, leftOut(chosen.left)
		if strings.TrimSpace(message) == "" {
			if message, err = SuggestCommit(ctx, c, paths...); err != nil {
				return err
			}
		}
		if err := inRepo(ctx, c, nil, func(repo *git.Repo) error {
			hands, putAway, err := checkout.Of(c).Hands(ctx)
			if err != nil {
				return err
			}
			defer putAway()
			// A closed tab must not kill git while it holds the index.
			commit.Commit, err = repo.With(hands).Commit(errand.Steady(ctx), message, paths...)
			return err
		}); err != nil {
			return err
		}
		return c.Log.Tell("commit", fmt.Sprintf("The user made the commit %s: %s", commit.Hash, commit.Subject))
	})
	return commit, err
}

// Committing is Commit as an act, whose hooks can show their progress and ask. It fills in made.
func Committing(c *conversation.Conversation, message string, paths []string, made *Committed) checkout.Act {
	return checkout.Act{Title: phrase.New("Committing"), Do: func(ctx context.Context) (_ errand.Outcome, err error) {
		*made, err = Commit(ctx, c, message, paths...)
		return errand.Outcome{Says: phrase.New("Committed %s: %s", made.Hash, made.Subject)}, err
	}}
}

// Unticked says, for each file of a review that a commit should leave out, why.
func Unticked(ctx context.Context, c *conversation.Conversation, r *Review) (map[string]phrase.Phrase, error) {
	s, err := c.Setup()
	if err != nil {
		return nil, err
	}
	var listed []string
	for _, file := range r.Files {
		listed = append(listed, file.Path)
	}
	// The review itself lacks the content of the files that came once it was full.
	_, changed, err := uncommitted(ctx, s, listed)
	reasons := map[string]phrase.Phrase{}
	for _, file := range changed {
		reasons[file.path] = file.against
	}
	return reasons, err
}

// selection is what a commit is to hold.
type selection struct {
	repo  *git.Repo
	paths []string
	// left names the files that stay out for their secrets, with the reasons.
	left []phrase.Phrase
}

// committable narrows paths to the files that a Review shows: what is concealed goes
// neither to the model nor into a commit. No paths means all but those that add a secret.
func committable(ctx context.Context, s *workspace.Setup, paths []string) (chosen selection, err error) {
	var changed []verdict
	if chosen.repo, changed, err = uncommitted(ctx, s, paths); err != nil {
		return chosen, err
	}
	for _, file := range slices.DeleteFunc(changed, func(v verdict) bool { return v.withheld }) {
		if len(paths) == 0 && !file.against.IsZero() {
			chosen.left = append(chosen.left, file.says())
		} else {
			chosen.paths = append(chosen.paths, file.path)
		}
	}
	switch {
	case len(chosen.paths) == 0 && chosen.left != nil:
		return chosen, refusal.Conflict.Errorf("%w. %s", errNothingToCommit, leftOut(chosen.left))
	case len(chosen.paths) == 0:
		return chosen, errNothingToCommit
	}
	return chosen, nil
}

// verdict is a changed file, with any reason against committing it.
type verdict struct {
	path     string
	withheld bool
	against  phrase.Phrase
}

func (v verdict) says() phrase.Phrase { return phrase.New("%s (%s)", v.path, v.against) }

// uncommitted judges all of the working tree's changes, or those to some paths.
func uncommitted(ctx context.Context, s *workspace.Setup, paths []string) (repo *git.Repo, changed []verdict, err error) {
	if repo, err = s.Repo(); err != nil {
		return nil, nil, err
	}
	secrets, withheld := newJudge(s), withholds(s)
	err = repo.Inspect(ctx, func(file checkpoint.Diff) {
		changed = append(changed, verdict{file.Path, withheld(file), secrets.against(file)})
	}, paths...)
	return repo, changed, refusal.Conflict.Mark(err)
}

func leftOut(files []phrase.Phrase) (says phrase.Phrase) {
	if len(files) == 0 {
		return says
	}
	return phrase.New("Left out: %s. Add such a file to .gitignore, or tick it in the commit dialog to commit it all the same.", phrase.Join(", ", files...))
}

// InRepository reports whether the conversation works in a git repository.
func InRepository(c *conversation.Conversation) bool {
	s, err := c.Setup()
	if err == nil {
		_, err = s.Repo()
	}
	return err == nil
}
