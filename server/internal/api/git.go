package api

import (
	"net/http"

	"reasonix/agent/checkout"
	"reasonix/agent/conversation"
	"reasonix/agent/i18n"
	"reasonix/agent/refusal"
	"reasonix/agent/review"
	"reasonix/agent/workspace/errand"
	"reasonix/agent/workspace/git"
	"reasonix/agent/workspace/git/courier"
	"reasonix/agent/workspace/git/forge"
	"reasonix/server/internal/reply"
)

func standing(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	s, err := checkout.Of(c).Standing(r.Context())
	return reply.OK(w, s, err)
}

// await waits for an errand, which goes on if the client hangs up. Its questions are at /errands.
func await(r *http.Request, e *errand.Errand, err error) (errand.Outcome, error) {
	if err != nil {
		return errand.Outcome{}, err
	}
	select {
	case <-e.Done():
		state := e.Report()
		return state.Outcome, state.Err
	case <-r.Context().Done():
		return errand.Outcome{}, r.Context().Err()
	}
}

func perform(r *http.Request, k checkout.Checkout, act checkout.Act) (errand.Outcome, error) {
	e, err := k.Start(act)
	return await(r, e, err)
}

// acting makes the handler of an act, which answers with how the branch then stands, and what came of it in words.
func acting(act func(checkout.Checkout) checkout.Act) sessionHandler {
	return naming(func(k checkout.Checkout, _ string) checkout.Act { return act(k) })
}

// naming is acting for an act on a branch.
func naming(act func(checkout.Checkout, string) checkout.Act) sessionHandler {
	return reply.Taking(func(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, body struct{ Name string }) error {
		outcome, err := perform(r, checkout.Of(c), act(checkout.Of(c), body.Name))
		if err != nil {
			return err
		}
		s, err := checkout.Of(c).Standing(r.Context())
		return reply.OK(w, struct {
			git.Standing
			Says string `json:"says"`
		}{s, outcome.Says.String()}, err)
	})
}

type committing struct {
	Message string
	Paths   []string
}

func commit(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, body committing) error {
	var made review.Committed
	if _, err := perform(r, checkout.Of(c), review.Committing(c, body.Message, body.Paths, &made)); err != nil {
		return err
	}
	s, err := checkout.Of(c).Standing(r.Context())
	return reply.OK(w, struct {
		git.Standing
		Commit  git.Commit `json:"commit"`
		LeftOut string     `json:"leftOut,omitempty"`
	}{s, made.Commit, made.LeftOut.String()}, err)
}

func abortMerge(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, checkout.Of(c).AbortMerge(uninterrupted(r)))
}

func proposal(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	p, err := checkout.Of(c).Proposal(r.Context())
	if err == nil {
		err = refusal.Conflict.Mark(p.Problem)
	}
	return reply.OK(w, p, err)
}

func propose(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, draft forge.Draft) error {
	if _, err := perform(r, checkout.Of(c), checkout.Of(c).Propose(draft)); err != nil {
		return err
	}
	return proposal(w, r, c)
}

func sendFeedback(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	text, err := checkout.Of(c).Feedback(r.Context(), i18n.English)
	if err == nil {
		_, err = c.Submit(r.Context(), conversation.Input{Text: text}, "")
	}
	return reply.Done(w, err)
}

func (a api) addWorkspace(w http.ResponseWriter, r *http.Request) (err error) {
	var body struct {
		Path, Clone string
		Init        bool
	}
	if err := reply.Decode(r, &body); err != nil {
		return err
	}
	var outcome errand.Outcome
	if body.Clone == "" && !body.Init {
		outcome.Workspace, err = a.host.AddWorkspace(body.Path)
	} else {
		e, failure := checkout.In(a.host.Shared, a.host.Workspace("")).Found(body.Path, body.Clone, a.host.AddWorkspace)
		outcome, err = await(r, e, failure)
	}
	if err == nil {
		reply.JSON(w, http.StatusCreated, struct {
			Path string `json:"path"`
		}{outcome.Workspace})
	}
	return err
}

func (a api) errands(w http.ResponseWriter, _ *http.Request) error {
	type question struct {
		ID   string       `json:"id"`
		Kind courier.Kind `json:"kind"`
		Text string       `json:"text"`
	}
	type running struct {
		ID       string   `json:"id"`
		Title    string   `json:"title"`
		Progress string   `json:"progress"`
		Question question `json:"question,omitzero"`
	}
	var list []running
	for _, s := range a.host.Errands.Running() {
		list = append(list, running{s.ID, s.Title.String(), s.Progress, question{s.Question.ID, s.Question.Kind, s.Question.Text.String()}})
	}
	return reply.List(w, "errands", list)
}

func (a api) answerErrand(w http.ResponseWriter, r *http.Request) error {
	var body struct {
		Question, Text string
		Decline        bool
	}
	e, err := a.host.Errands.Get(r.PathValue("errand"))
	if err == nil {
		err = reply.Decode(r, &body)
	}
	if err == nil {
		err = e.Answer(body.Question, body.Text, !body.Decline)
	}
	return reply.Done(w, err)
}

func (a api) stopErrand(w http.ResponseWriter, r *http.Request) error {
	e, err := a.host.Errands.Get(r.PathValue("errand"))
	if err == nil {
		e.Stop()
	}
	return reply.Done(w, err)
}
