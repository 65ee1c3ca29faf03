package turn

import (
	"fmt"
	"slices"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

const codeSetUp = "set-up"

// setUpWorktree runs the project's set-up command in a new worktree, before the model's first
// step there. The agent may have written it, so it takes the way of the agent's own commands.
func (t *Turn) setUpWorktree() error {
	command, tree := strings.TrimSpace(t.setup.Config.Worktree.Setup), t.Log.Worktree()
	if command == "" || tree == nil || t.role != nil || t.Gate.Preset() == permission.ReadOnly {
		return nil
	}
	// A fork inherits the note about another worktree.
	start := "The project's set-up command was run in " + tree.Workspace + ": "
	if slices.ContainsFunc(t.Events(), func(e event.Event) bool {
		note, ok := e.Payload.(event.Note)
		return ok && note.Code == codeSetUp && strings.HasPrefix(note.Text, start)
	}) {
		return nil
	}
	t.Copying(phrase.New("Setting up the worktree: %s", command))
	defer t.Copying(phrase.Phrase{})
	k := t.newCall("")
	defer k.settle()
	output, err := k.attempt(func() (string, error) { return t.shell().SetUp(t.ctx, &k.Call, command) })
	if t.ctx.Err() != nil {
		return t.ctx.Err()
	}
	said, notice := "It succeeded.", event.NewNotice(event.Info, codeSetUp, phrase.New("The worktree was set up with: %s", command))
	if err != nil {
		said = t.setup.Mask(withError(output, err))
		notice = event.NewNotice(event.Warning, codeSetUp, phrase.New("The worktree's set-up command failed, and the agent is told: %s", tools.Clip(said, 600, "")))
	}
	return t.Log.Append(notice, event.Note{Code: codeSetUp, Text: fmt.Sprintf("%s%s\n%s", start, command, tools.Clip(said, 4000, ""))})
}
