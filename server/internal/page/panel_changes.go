package page

import (
	"io"
	"net/http"
	"slices"
	"strings"

	"reasonix/agent/checkout"
	"reasonix/agent/conversation"
	"reasonix/agent/refusal"
	"reasonix/agent/review"
	"reasonix/web/branch"
	"reasonix/web/panel"
	"reasonix/web/ui"
)

func scopeOf(r *http.Request) review.Scope {
	return review.Scope{Turn: number(r.FormValue("turn")), WorkingTree: r.FormValue("scope") == "git"}
}

// changesOf gathers what the query asks for. With no scope and no turn, that is the
// latest turn that changed files, even if it still runs.
func changesOf(r *http.Request, c *conversation.Conversation, paths ...string) *panel.Changes {
	changes := &panel.Changes{Place: placeOf(r, c), State: c.State(), Scope: scopeOf(r), InRepository: review.InRepository(c)}
	if layout, err := r.Cookie("reasonix_diff"); err == nil {
		changes.Split = layout.Value == "split"
	}
	turns, edits := panel.TurnsOf(c.Events())
	changes.Turns = turns
	if r.FormValue("scope") == "" && changes.Scope.Turn == 0 {
		if changes.Edits = edits; len(edits) > 0 || len(turns) == 0 {
			return changes
		}
		changes.Scope.Turn = turns[0].ID
	}
	review, err := review.Changes(r.Context(), c, changes.Scope, paths...)
	if changes.Problem = err; err == nil {
		changes.Review = *review
	}
	return changes
}

func getChanges(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	// What is taken in causes a refresh, and a job that keeps writing would make that endless.
	if !placeOf(r, c).Refresh {
		review.TakeInJobs(c)
	}
	return render(w, r, changesOf(r, c).View())
}

func getDiff(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	path := r.FormValue("path")
	changes := changesOf(r, c, path)
	if changes.Problem != nil {
		return changes.Problem
	}
	files := changes.Files()
	at := slices.IndexFunc(files, func(f panel.Change) bool { return f.Path == path })
	if at < 0 {
		return done(w) // the next refresh takes the file off the list
	}
	return render(w, r, changes.Diff(files[at], max(number(r.FormValue("skip")), 0)))
}

func getCommit(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	changes, err := review.Changes(r.Context(), c, review.Scope{WorkingTree: true})
	if err != nil {
		return err
	}
	if len(changes.Files) == 0 && r.FormValue("within") != "" {
		return refusal.Conflict.Errorf("Nothing to commit")
	} else if len(changes.Files) == 0 {
		return render(w, r, ui.Toast(ui.T(r.Context(), "Nothing to commit")))
	}
	unticked, err := review.Unticked(r.Context(), c, changes)
	if err != nil {
		return err
	}
	return render(w, r, placeOf(r, c).Commit(changes, unticked))
}

// ticked returns the files that the commit form names. To the host, none is all.
func ticked(r *http.Request) ([]string, error) {
	if err := readForm(r); err != nil {
		return nil, err
	}
	if len(r.Form["path"]) == 0 {
		return nil, refusal.Invalid.Errorf("Tick at least one file.")
	}
	return r.Form["path"], nil
}

func postCommit(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	paths, err := ticked(r)
	if err != nil {
		return err
	}
	after := branch.Close
	if r.FormValue("within") != "" {
		after = branch.Return
	}
	return perform(w, r, checkout.Of(c), review.Committing(c, strings.ReplaceAll(r.FormValue("message"), "\r\n", "\n"), paths, &review.Committed{}), after)
}

func postSuggest(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	paths, err := ticked(r)
	if err != nil {
		return err
	}
	message, err := review.SuggestCommit(r.Context(), c, paths...)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	io.WriteString(w, message)
	return nil
}

func revert(r *http.Request, c *conversation.Conversation) error {
	return undecided(review.Revert(r.Context(), c, scopeOf(r), r.FormValue("path"), conflicts(r)))
}
