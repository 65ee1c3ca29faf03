package agent

import (
	"strings"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

// maxNudges is how many empty, cut or garbled replies in a row are asked for again.
const maxNudges = 3

// slump is a run of replies that neither call a tool nor end the turn.
type slump struct {
	nudges, loops int
	// suspects are the results that the first of them answered.
	suspects event.Withheld
}

// whole reports whether a reply without calls can end a turn.
func (r *Reply) whole() bool {
	return strings.TrimSpace(r.Text) != "" && r.Finish == providers.FinishStop && r.garbled == ""
}

// nudge asks the model to make up for a reply that is not whole, or gives up.
func (a *Agent) nudge(s *slump, r *Reply) error {
	if s.nudges++; s.nudges == 1 {
		s.suspects = r.answers
	}
	if r.looped {
		s.loops++
	}
	if s.nudges > maxNudges || s.loops > 1 {
		return a.giveUp(s, r)
	}
	notice, note := phrase.New("The model sent an empty reply, and is asked again."), event.Note{Code: HaltReply, Text: "Your last reply was empty. Carry on with the task, or give your answer."}
	switch {
	case r.looped:
		notice = phrase.New("The model kept repeating itself, so the repeats were dropped and it is asked again.")
		note = event.Note{Code: event.CodeRedo, Text: "Your last reply went round in a loop, and its repeats were removed. Do not continue it. Take the next concrete step, or give your answer."}
	case r.Finish == providers.FinishFiltered:
		notice = phrase.New("The provider's content filter cut the reply short.")
		note = event.Note{Code: event.CodeRedo, Text: "The provider's content filter cut your last reply short, and none of its calls ran. Tell the user briefly where the task stands."}
	case r.garbled != "":
		notice = phrase.New("The model wrote a tool call that cannot be read, and is asked again.")
		note = event.Note{Code: event.CodeRedo, Text: "Your last reply wrote a tool call as text, and it is incomplete or malformed, so it did not run. Make the call properly, in smaller calls if it was long. You wrote: " + tools.Clip(r.garbled, 400, "")}
	case r.Finish == providers.FinishLength && strings.TrimSpace(r.Text) == "":
		notice, note.Text = phrase.New("The model reached its length limit while reasoning, and is asked again."), "Your reasoning hit the length limit before any answer. Think less and take the next step."
	case r.Finish == providers.FinishLength:
		notice, note.Text = phrase.New("The reply reached the length limit, so the model is asked to continue it."), "Your reply was cut at the length limit. Continue from exactly where it stopped, without repeating anything."
	}
	return a.log.Append(event.NewNotice(event.Info, HaltReply, notice), note)
}

func (a *Agent) giveUp(s *slump, r *Reply) error {
	cause := phrase.New("the model sent %d empty replies in a row; send a message to try again, or choose another model", s.nudges)
	switch {
	case r.looped:
		cause = phrase.New("the model kept repeating itself, and was stopped; reword the task, raise agent.temperature, or choose another model")
	case r.Finish == providers.FinishFiltered:
		cause = phrase.New("the model was stopped by its provider's content filter %d times in a row; reword the task, or choose another model", s.nudges)
		// While what set the filter off is in the history, it stops every later reply too.
		if model, err := a.model(); err == nil && len(s.suspects.Events) > 0 {
			if err := a.withhold(model, s.suspects); err != nil {
				return err
			}
		}
	case r.garbled != "":
		cause = phrase.New("the model wrote a tool call that cannot be read %d times in a row; check that the server parses this model's calls, or choose another model", s.nudges)
	case r.Finish == providers.FinishLength:
		cause = phrase.New("the model reached its length limit %d times in a row; ask for less at once, or raise max_output_tokens", s.nudges)
	}
	return &Halt{HaltReply, cause}
}
