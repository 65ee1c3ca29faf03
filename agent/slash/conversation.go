package slash

import (
	"cmp"
	"slices"

	"reasonix/agent/conversation"
	"reasonix/agent/conversation/turn"
	"reasonix/agent/log/event"
	"reasonix/agent/review"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
	"reasonix/tools/sandbox"
)

// The commands that act on the conversation itself.

func startNew(in invocation) (receipt, error) {
	s := in.c.Log.Settings()
	return in.moveTo(in.c.Host.Create(conversation.New{Workspace: in.c.Workspace.Dir, Preset: s.Preset, Model: s.Model, Effort: s.Effort}))
}

func fork(in invocation) (receipt, error) { return in.moveTo(in.c.Fork(0)) }

func opened(c *conversation.Conversation, err error) (receipt, error) {
	if err != nil {
		return receipt{}, err
	}
	defer c.Release()
	return receipt{Open: c.ID()}, nil
}

func sessions(in invocation) (receipt, error) {
	if in.args != "" {
		return opened(in.c.Host.Get(in.args))
	}
	var list listing
	for _, s := range in.c.Catalog.In(in.c.Log.Header.Workspace) {
		if s.Messages > 0 && !s.Archived && len(list) < maxListed {
			list.add(code(s.ID), code(s.Title))
		}
	}
	return say(list.or(phrase.New("There are no conversations here yet."))), nil
}

func rename(in invocation) (receipt, error) {
	return receipt{}, in.c.SetLabel(conversation.LabelChange{Title: &in.args})
}

func clearContext(in invocation) (receipt, error) {
	return say(phrase.New("The context is empty.")), review.Clear(in.c)
}

func compact(in invocation) (receipt, error) {
	return receipt{Started: true}, in.c.Begin(func(t *turn.Turn) error { return t.Compact(in.args) })
}

func reload(in invocation) (receipt, error) {
	return receipt{Started: true}, in.c.Begin((*turn.Turn).Reload)
}

func help(in invocation) (receipt, error) {
	var list listing
	for _, c := range Commands(in.c.Workspace) {
		list.add(code("/"+c.Name+" "+c.Usage), c.Phrase.Map(document.OneLine))
	}
	return say(paragraphs(list.phrase(), phrase.New("`@path` brings in a file or folder, and `@server:uri` an MCP resource."))), nil
}

func think(in invocation) (receipt, error) {
	for _, e := range slices.Backward(event.Visible(in.c.Events())) {
		if reply, _ := e.Payload.(event.Assistant); reply.Reasoning != "" {
			return receipt{Text: reply.Reasoning}, nil
		}
	}
	return say(phrase.New("The model has shown no reasoning yet. `/effort high` asks for more.")), nil
}

func status(in invocation) (receipt, error) {
	s := in.c.State()
	context := phrase.New("Context: %d tokens", s.Context.Used)
	if s.Context.Window > 0 {
		context = phrase.New("Context: %d tokens of %d (%d%%)", s.Context.Used, s.Context.Window, 100*s.Context.Used/s.Context.Window)
	}
	var list listing
	list.add(phrase.New("Conversation: %s", code(s.ID)))
	list.add(phrase.New("Folder: %s", code(s.Dir)))
	list.add(phrase.New("Model: %s, effort %s", code(s.Model), cmp.Or(s.Effort, "auto")))
	list.add(phrase.New("Permissions: %s, enforcement %s, %d grants", s.Preset, sandbox.Probe().Enforcement, len(s.Grants)))
	list.add(phrase.New("Mode: %s", s.Mode))
	list.add(context)
	list.add(phrase.New("Usage: %d requests, %d tokens in, %d out, %.0f%% cache hits", s.Totals.Requests, s.Totals.Prompt, s.Totals.Completion, 100*s.Totals.HitRate()))
	list.add(phrase.New("Cost: %s", costOf(s.Totals)))
	return say(list.phrase()), nil
}
