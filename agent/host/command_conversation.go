package host

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/tools/disk/document"
)

// The commands that act on the conversation itself.
func init() {
	command("new", "", "Start a new conversation with the same settings", func(in invocation) (Receipt, error) {
		s := in.settings()
		return opened(in.host.Create(New{Workspace: in.header.Workspace, Preset: s.Preset, Model: s.Model, Effort: s.Effort}))
	})
	command("fork", "", "Carry on in a copy of this conversation", func(in invocation) (Receipt, error) { return opened(in.Fork(0)) })
	command("clear", "", "Empty this conversation's context, and keep the files", func(in invocation) (Receipt, error) {
		return Receipt{Text: "The context is empty."}, in.clear()
	})
	command("retry", "", "Undo the last turn and send its message again, or take up work that broke off", func(in invocation) (Receipt, error) {
		return Receipt{Started: true}, in.Retry(in.ctx)
	})
	command("undo", "[spare]", "Restore the files that the last turn changed", func(in invocation) (Receipt, error) {
		return restored(in.Undo(in.ctx, Restore{Spare: in.args == "spare"}))
	})
	command("redo", "[spare]", "Make the undone changes again", func(in invocation) (Receipt, error) {
		return restored(in.Redo(in.ctx, Restore{Spare: in.args == "spare"}))
	})
	command("compact", "[what to keep]", "Summarise the history to free the context", func(in invocation) (Receipt, error) {
		return in.chore(func(t *turn) error { return in.agent.Compact(t.ctx, in.args) })
	})
	command("reload", "", "Pin the current instructions, skills and tools, at the cost of the cache", func(in invocation) (Receipt, error) {
		return in.chore(func(t *turn) error {
			if err := in.repin(t); err != nil {
				return err
			}
			return in.log.Append(event.Notice{Level: event.Info, Text: "The instructions, skills and tools were reloaded."})
		})
	})
	command("rename", "TITLE", "Give this conversation a title", func(in invocation) (Receipt, error) {
		return Receipt{}, in.SetLabel(LabelChange{Title: &in.args})
	})
	command("help", "", "List the commands", func(in invocation) (Receipt, error) {
		var lines []string
		for _, c := range in.host.Commands(in.header.Workspace) {
			lines = append(lines, fmt.Sprintf("- %s %s", codeSpan("/"+c.Name+" "+c.Usage), document.OneLine(c.Description)))
		}
		return Receipt{Text: strings.Join(lines, "\n") + "\n\n`@path` brings in a file or folder, and `@server:uri` an MCP resource."}, nil
	})
	command("status", "", "Show the model, permissions, context and cost", status)
	command("think", "", "Show the model's latest reasoning", func(in invocation) (Receipt, error) {
		for _, e := range slices.Backward(event.Visible(in.Events())) {
			if e, _ := e.Payload.(event.Assistant); e.Reasoning != "" {
				return Receipt{Text: e.Reasoning}, nil
			}
		}
		return Receipt{Text: "The model has shown no reasoning yet. `/effort high` asks for more."}, nil
	})
	command("sessions", "[ID]", "List this workspace's conversations, or open one", sessions)
}

func opened(c *Conversation, err error) (Receipt, error) {
	if err != nil {
		return Receipt{}, err
	}
	defer c.Release()
	return Receipt{Open: c.id}, nil
}

func restored(changes *event.Changes, err error) (Receipt, error) {
	if err != nil {
		return Receipt{}, err
	}
	return Receipt{Text: "Restored: " + codeSpan(describeChanges(changes))}, nil
}

// chore starts a turn that no message began.
func (c *Conversation) chore(work func(*turn) error) (Receipt, error) {
	return Receipt{Started: true}, c.idle(func(view) error {
		c.mu.Lock()
		defer c.mu.Unlock()
		if err := c.recover(); err != nil {
			return err
		}
		return c.begin(work, nil)
	})
}

func status(in invocation) (Receipt, error) {
	s, sandbox := in.State(), in.host.Sandbox()
	cost := dollars(s.Totals.CostUSD)
	if s.Totals.Unpriced > 0 {
		cost = fmt.Sprintf("unknown (%s, and %d requests without a price)", cost, s.Totals.Unpriced)
	}
	context := fmt.Sprintf("%d tokens", s.Context.Used)
	if s.Context.Window > 0 {
		context += fmt.Sprintf(" of %d (%d%%)", s.Context.Window, 100*s.Context.Used/s.Context.Window)
	}
	return Receipt{Text: strings.Join([]string{
		"- Conversation: " + codeSpan(s.ID),
		"- Folder: " + codeSpan(s.Dir),
		fmt.Sprintf("- Model: %s, effort %s", codeSpan(s.Model), cmp.Or(s.Effort, "auto")),
		fmt.Sprintf("- Permissions: %s, enforcement %s, %d grants", s.Preset, sandbox.Enforcement, len(s.Grants)),
		fmt.Sprintf("- Mode: %s", s.Mode),
		"- Context: " + context,
		fmt.Sprintf("- Usage: %d requests, %d tokens in, %d out, %.0f%% cache hits", s.Totals.Requests, s.Totals.Prompt, s.Totals.Completion, 100*s.Totals.HitRate()),
		"- Cost: " + cost,
	}, "\n")}, nil
}

func sessions(in invocation) (Receipt, error) {
	if in.args != "" {
		return opened(in.host.Get(in.args))
	}
	var lines []string
	for _, s := range in.host.List() {
		if s.Workspace == in.header.Workspace && s.Messages > 0 && !s.Archived && len(lines) < maxListed {
			lines = append(lines, fmt.Sprintf("- %s %s", codeSpan(s.ID), codeSpan(s.Title)))
		}
	}
	return Receipt{Text: cmp.Or(strings.Join(lines, "\n"), "There are no conversations here yet.")}, nil
}
