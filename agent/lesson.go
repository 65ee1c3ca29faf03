package agent

import (
	"bytes"
	"cmp"
	"strings"

	"reasonix/agent/internal/schema"
	"reasonix/agent/log/event"
	"reasonix/mcp"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// What a refusal teaches is logged: as a notice, from which the host corrects its
// Model, or as a change to the history.

func (a *Agent) learnBlindness(model Model) error {
	lesson := event.NewNotice(event.Warning, event.CodeNoImages, phrase.New("%s refused images, so it gets the text without them.", model.Ref))
	lesson.Model = model.Ref
	return a.log.Append(lesson)
}

// learnSchema simplifies the tool that was refused, and if it is simple already
// withholds it. Where none is named, it is one of those that servers brought.
func (a *Agent) learnSchema(model Model, refusal *providers.Error) error {
	var intricate, foreign []string
	for _, tool := range a.history.tools {
		fromServer := strings.HasPrefix(tool.Name, mcp.Prefix)
		if tool.Name != refusal.Tool && (refusal.Tool != "" || !fromServer) {
			continue
		}
		if !bytes.Equal(schema.Simplify(tool.Parameters), tool.Parameters) {
			intricate = append(intricate, tool.Name)
		} else if fromServer {
			foreign = append(foreign, tool.Name)
		}
	}
	switch {
	case len(intricate) > 0:
		return a.log.Append(event.Withheld{Part: event.PartSchema, Tools: intricate}, event.NewNotice(event.Warning, "withheld",
			phrase.New("The provider of %s refused a tool's schema, so it gets a simpler one for %s.", model.Ref, strings.Join(intricate, ", "))))
	case len(foreign) > 0:
		names := strings.Join(foreign, ", ")
		return a.log.Append(event.Withheld{Part: event.PartTools, Tools: foreign},
			event.NewNotice(event.Warning, "withheld", phrase.New("The provider of %s refused even the simpler schema, so the model reaches %s through use_capability.", model.Ref, names)),
			event.Note{Code: "withheld", Topic: "withheld " + foreign[0], Text: "These tools can be reached through use_capability: " + names})
	}
	return refusal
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
