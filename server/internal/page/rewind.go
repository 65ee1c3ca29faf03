package page

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/a-h/templ"
	"github.com/go-chi/chi/v5"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/agent/review"
	"reasonix/agent/slash"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/server/internal/reply"
	"reasonix/web"
	"reasonix/web/ui"
)

func messageSeq(r *http.Request) int { return number(chi.URLParam(r, "seq")) }

func rewind(r *http.Request, c *conversation.Conversation) (conversation.Input, error) {
	message, err := review.Rewind(r.Context(), c, review.Point{Seq: messageSeq(r), Files: r.FormValue("files") != "", Conflicts: conflicts(r)})
	return message, undecided(err)
}

func getRewind(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return render(w, r, web.Rewind(here(r), len(c.EditsFrom(messageSeq(r)))))
}

func postRewind(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	message, err := rewind(r, c)
	return renderOr(w, r, handBack(r, c, message), err)
}

func getResend(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	events, seq := c.Events(), messageSeq(r)
	if seq < 1 || seq > len(events) || !event.Is[event.User](events[seq-1]) {
		return refusal.Invalid.Errorf("event %d is not one of your messages", seq)
	}
	return render(w, r, web.Resend(here(r), events[seq-1].Payload.(event.User), len(c.EditsFrom(seq))))
}

func postResend(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	if err := readForm(r); err != nil {
		return err
	}
	message, err := rewind(r, c)
	if err != nil {
		return err
	}
	message.Text = typed(r)
	// The old message is gone by now, so new words that are refused go to the composer.
	switch receipt, err := slash.Send(r.Context(), c, message); {
	case err != nil:
		return render(w, r, handBack(r, c, message), ui.Toast(ui.Cause(r.Context(), err)))
	case receipt.Blocked:
		return render(w, r, handBack(r, c, message))
	default:
		return render(w, r, web.Receipt(receipt))
	}
}

// postFork copies the conversation through a turn's end, as it was before a rewind, or whole.
func postFork(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	before := number(r.FormValue("before"))
	if through := number(r.FormValue("through")); through > 0 {
		visible := event.Shown(c.Events())
		if i := slices.IndexFunc(visible, func(e event.Event) bool { return e.Seq > through && event.Is[event.User](e) }); i >= 0 {
			before = visible[i].Seq
		}
	}
	if later := len(c.EditsFrom(before)); later > 0 && r.FormValue("before")+r.FormValue("files") == "" && fromScript(r) && review.InRepository(c) {
		return render(w, r, web.Fork(here(r), r.FormValue("through"), later))
	}
	fork, err := review.Fork(r.Context(), c, before, r.FormValue("files") == "worktree")
	if err != nil {
		return err
	}
	defer fork.Release()
	return redirect(w, r, "/s/"+fork.ID())
}

// restoring undoes or redoes a turn.
func restoring(restore func(context.Context, *conversation.Conversation, review.Restore) (*event.Changes, error)) conversationHandler {
	return func(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
		_, err := restore(r.Context(), c, review.Restore{Turn: number(r.FormValue("turn")), Conflicts: conflicts(r)})
		return reply.Done(w, undecided(err))
	}
}

// choice is a conflict that a person can settle in a dialog, which sends the request again.
type choice struct{ *checkpoint.ConflictError }

func undecided(err error) error {
	if conflict, ok := errors.AsType[*checkpoint.ConflictError](err); ok {
		return choice{conflict}
	}
	return err
}

// conflicts is what was chosen in the dialog that a conflict raises.
func conflicts(r *http.Request) review.Conflicts {
	return review.Conflicts{Spare: r.FormValue("spare") != "", Overwrite: r.FormValue("overwrite") != ""}
}

func retry(r *http.Request, c *conversation.Conversation) error {
	return undecided(review.Retry(r.Context(), c, conflicts(r)))
}

// handBack returns a message to the composer.
func handBack(r *http.Request, c *conversation.Conversation, message conversation.Input) templ.Component {
	return web.HandBack(message.Text, ui.URL(r.Context(), "/ui/s/", c.ID(), "/blobs/"), message.Attachments)
}

func carryOn(_ *http.Request, c *conversation.Conversation) error { return c.CarryOn() }
