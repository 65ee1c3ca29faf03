package agent

import (
	"cmp"

	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// What a refusal teaches is logged as a notice, from which the host corrects its Model.

func (a *Agent) learnBlindness(model Model) error {
	lesson := event.NewNotice(event.Warning, event.CodeNoImages, phrase.New("%s refused images, so it gets the text without them.", model.Ref))
	lesson.Model = model.Ref
	return a.log.Append(lesson)
}

// learnWindow corrects the window and the estimate of the prompt, either of which
// may have been wrong. With no figure from the provider, the estimate has to stand
// for the window.
func (a *Agent) learnWindow(model Model, refusal *providers.Error) error {
	h := a.history
	window := min(model.Window, cmp.Or(refusal.Window, h.tokens()))
	h.tokensPerByte = float64(max(cmp.Or(refusal.Prompt, h.tokens()), window+1)) / float64(h.prefixBytes()+h.size)
	switch {
	case h.toTokens(h.prefixBytes()) >= window:
		// Cutting the messages would lose them and gain nothing.
		return a.cramped(refusal)
	case window == model.Window:
		return nil
	}
	lesson := event.NewNotice(event.Warning, event.CodeWindow,
		phrase.New("The prompt was too long for %s. Its window is now taken as %d tokens; set context_window to save the wasted request.", model.Ref, window))
	lesson.Model, lesson.Window = model.Ref, window
	return a.log.Append(lesson)
}

// cramped explains an overflow that compaction cannot cure.
func (a *Agent) cramped(overflow error) error {
	return phrase.Errorf("%w\nCompaction cannot make it fit; the instructions and tools alone take about %d tokens. Give the model a larger window, or start a new conversation",
		overflow, a.history.toTokens(a.history.prefixBytes()))
}
