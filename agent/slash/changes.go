package slash

import (
	"context"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/review"
	"reasonix/providers/phrase"
)

// The commands that act on the work.

func retry(in invocation) (receipt, error) {
	r, err := restoreOf(in.args)
	if err != nil {
		return receipt{}, err
	}
	return receipt{Started: true}, review.Retry(in.ctx, in.c, r.Conflicts)
}

func undo(in invocation) (receipt, error) { return restore(in, review.Undo) }
func redo(in invocation) (receipt, error) { return restore(in, review.Redo) }

func restoreOf(args string) (r review.Restore, err error) {
	for _, word := range strings.Fields(strings.ToLower(args)) {
		flag := map[string]*bool{"spare": &r.Spare, "overwrite": &r.Overwrite, "earlier": &r.Earlier}[word]
		if flag == nil {
			return r, refusal.Invalid.Errorf("%q is not known here; use spare, overwrite or earlier", word)
		}
		*flag = true
	}
	return r, nil
}

func restore(in invocation, apply func(context.Context, *conversation.Conversation, review.Restore) (*event.Changes, error)) (receipt, error) {
	r, err := restoreOf(in.args)
	if err != nil {
		return receipt{}, err
	}
	changes, err := apply(in.ctx, in.c, r)
	if err != nil {
		return receipt{}, err
	}
	return say(phrase.New("Restored: %s", code(review.Describe(changes)))), nil
}

func commit(in invocation) (receipt, error) {
	message := in.args
	if len(message) > 2 && message[0] == '"' && strings.Index(message[1:], `"`) == len(message)-2 {
		message = message[1 : len(message)-1]
	}
	made, err := review.Commit(in.ctx, in.c, message)
	return say(phrase.Join("\n\n", phrase.New("Committed `%s`: %s", made.Hash, made.Subject), made.LeftOut)), err
}
