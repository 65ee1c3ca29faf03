package host

import (
	"bytes"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"reasonix/agent/workspace/skills"
	"reasonix/mcp"
)

// Command describes a slash command.
type Command struct {
	// Name is without the slash, and Usage shows the arguments.
	Name        string `json:"name"`
	Usage       string `json:"usage,omitempty"`
	Description string `json:"description"`
	// Source is built-in, command, skill or mcp.
	Source string `json:"source"`
}

// invocation is one use of a slash command.
type invocation struct {
	*Conversation
	ctx  context.Context
	args string
	// input is the message as it was typed.
	input Input
}

type builtinCommand struct {
	Command
	run func(invocation) (Receipt, error)
}

var builtinCommands = map[string]builtinCommand{}

// command registers a built-in command. Call it from init.
func command(name, usage, description string, run func(invocation) (Receipt, error)) {
	builtinCommands[name] = builtinCommand{Command{name, usage, description, "built-in"}, run}
}

// parseCommand splits "/name arguments". A path such as /etc/hosts is no command.
func parseCommand(text string) (name, args string, ok bool) {
	name, ok = strings.CutPrefix(text, "/")
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, args = name[:end], strings.TrimSpace(name[end:])
	}
	odd := strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-:.", r)
	})
	return name, args, ok && name != "" && !odd
}

// runCommand looks a name up among the built-in commands, then the custom ones,
// the skills and the MCP prompts.
func (c *Conversation) runCommand(ctx context.Context, name, args string, in Input) (Receipt, error) {
	if builtin, ok := builtinCommands[strings.ToLower(name)]; ok {
		return builtin.run(invocation{c, ctx, args, in})
	}
	s, err := c.setup()
	if err != nil {
		return Receipt{}, err
	}
	custom := skills.LoadCommands(s.sources())
	if found, ok := custom.Find(name); ok {
		return c.submit(ctx, in, found.Expand(args))
	}
	if skill, ok := s.skills().Find(name); ok {
		return c.submitSkill(ctx, in, skill, args)
	}
	if strings.HasPrefix(name, mcp.Prefix) {
		return c.submitPrompt(ctx, s, in, name, args)
	}
	if _, err := os.Stat("/" + name); err == nil {
		return c.submit(ctx, in, "")
	}
	hint := ""
	for _, problem := range custom.Problems {
		hint += " Skipped: " + problem.String()
	}
	return Receipt{}, failf(ErrInvalid, "there is no command /%s; /help lists them, and a space before the slash sends it as text.%s", name, hint)
}

func (c *Conversation) submitPrompt(ctx context.Context, s *setup, in Input, name, args string) (Receipt, error) {
	s.syncServers()
	content, err := s.servers.GetPrompt(ctx, name, skills.Words(args))
	if err != nil {
		return Receipt{}, fail(ErrInvalid, err)
	}
	for _, image := range content.Images {
		attachment, err := c.Attach(name, bytes.NewReader(image.Data))
		if err != nil {
			return Receipt{}, err
		}
		in.Attachments = append(in.Attachments, attachment)
	}
	return c.submit(ctx, in, content.Text)
}

// Commands lists the slash commands of a workspace, the built-in ones first.
func (h *Host) Commands(workspace string) []Command {
	var list []Command
	for _, name := range slices.Sorted(maps.Keys(builtinCommands)) {
		list = append(list, builtinCommands[name].Command)
	}
	s, err := h.setup(workspace, "")
	if err != nil {
		return list
	}
	add := func(c Command) {
		if !slices.ContainsFunc(list, func(other Command) bool { return strings.EqualFold(other.Name, c.Name) }) {
			list = append(list, c)
		}
	}
	for _, custom := range skills.LoadCommands(s.sources()).Commands {
		add(Command{custom.Name, custom.ArgumentHint, custom.Description, "command"})
	}
	for _, skill := range s.skills().Skills {
		add(Command{skill.Name, skill.ArgumentHint, skill.Description, "skill"})
	}
	s.syncServers()
	for _, prompt := range s.servers.Prompts() {
		add(Command{prompt.Command, prompt.Usage(), prompt.Description, "mcp"})
	}
	return list
}
