package slash

import (
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/review"
	"reasonix/providers/phrase"
)

// The commands that act on the work.

func retry(in invocation) (receipt, error) { return receipt{Started: true}, review.Retry(in.ctx, in.c) }

func undo(in invocation) (receipt, error) {
	return restored(review.Undo(in.ctx, in.c, review.Restore{Spare: in.args == "spare"}))
}

func redo(in invocation) (receipt, error) {
	return restored(review.Redo(in.ctx, in.c, review.Restore{Spare: in.args == "spare"}))
}

func restored(changes *event.Changes, err error) (receipt, error) {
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
