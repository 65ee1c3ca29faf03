// Package slash runs what a person types: a built-in command from the table in
// commands.go, a custom command, a skill or an MCP prompt, or else a plain message.
// Every surface sends through it, so a command is written once and works on all.
package slash

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"
	"unicode"

	"reasonix/agent/conversation"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/skills"
	"reasonix/mcp"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
	"reasonix/tools/spelling"
)

// Command describes a slash command.
type Command struct {
	// Name is without the slash, and Usage shows the arguments.
	Name  string `json:"name"`
	Usage string `json:"usage,omitempty"`
	// Description is the English of Phrase.
	Description string        `json:"description"`
	Phrase      phrase.Phrase `json:"-"`
	// Source is built-in, command, skill or mcp.
	Source string `json:"source"`
}

type receipt = conversation.Receipt

// invocation is one use of a slash command.
type invocation struct {
	ctx  context.Context
	c    *conversation.Conversation
	args string
	// input is the message as it was typed.
	input conversation.Input
}

// submit sends the typed message, and gives the model prompt in its place.
func (in invocation) submit(prompt string) (receipt, error) {
	return in.c.Submit(in.ctx, in.input, prompt)
}

// say is the receipt of a command that only answers.
func say(says phrase.Phrase) receipt { return receipt{}.Saying(says) }

// Parse splits "/name arguments". A path such as /etc/hosts is no command.
func Parse(text string) (name, args string, ok bool) {
	// Some input methods type the slash at full width.
	if name, ok = strings.CutPrefix(text, "/"); !ok {
		name, ok = strings.CutPrefix(text, "／")
	}
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, args = name[:end], strings.TrimSpace(name[end:])
	}
	if ok && (name == "?" || name == "？") {
		name = "help"
	}
	odd := strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-:.", r)
	})
	return name, args, ok && name != "" && !odd
}

// Send runs a slash command, or takes a message and returns once that is on disk. A name
// is looked up among the built-in commands, then the custom ones, the skills and the MCP prompts.
func Send(ctx context.Context, c *conversation.Conversation, input conversation.Input) (conversation.Receipt, error) {
	if err := c.Admit(input); err != nil {
		return receipt{}, err
	}
	name, args, ok := Parse(input.Text)
	if rest, wide := strings.CutPrefix(input.Text, "／"); wide && ok {
		input.Text = "/" + rest
	}
	in := invocation{ctx, c, args, input}
	if !ok {
		return in.submit("")
	}
	if command, ok := builtinNamed(name); ok {
		return command.run(in)
	}
	s, err := c.Setup()
	if err != nil {
		return receipt{}, err
	}
	custom := s.Commands()
	if found, ok := custom.Find(name); ok {
		return in.submit(found.Expand(args))
	}
	if skill, ok := s.Skills().Find(name); ok {
		return in.submitSkill(skill, args)
	}
	if strings.HasPrefix(name, mcp.Prefix) {
		return in.submitPrompt(s, name)
	}
	if _, err := os.Stat("/" + name); err == nil {
		return in.submit("")
	}
	says := []phrase.Phrase{phrase.New("there is no command /%s; /help lists them, and a space before the slash sends it as text.", name)}
	var names []string
	for _, command := range Commands(c.Workspace) {
		names = append(names, command.Name)
	}
	if nearest := spelling.Nearest(name, names); nearest != "" {
		says = append(says, phrase.New("Did you mean /%s?", nearest))
	}
	for _, problem := range custom.Problems {
		says = append(says, phrase.New("Skipped: %s", problem.Phrase()))
	}
	return receipt{}, refusal.Invalid.Mark(phrase.Join(" ", says...).Err())
}

// submitSkill gives a skill's body to the model, or a profile's task to a subagent.
func (in invocation) submitSkill(skill skills.Skill, args string) (receipt, error) {
	if !skill.Subagent {
		return in.submit(skill.Prompt(args))
	}
	if args == "" {
		return receipt{}, refusal.Invalid.Errorf("%s is a subagent and sees nothing of this conversation; write its task after the name", skill.Name)
	}
	return in.c.Delegate(in.ctx, skill.Name, args, false)
}

func (in invocation) submitPrompt(s *workspace.Setup, name string) (receipt, error) {
	s.SyncServers()
	content, err := s.Workspace.Servers.GetPrompt(in.ctx, name, skills.Words(in.args))
	if err != nil {
		return receipt{}, refusal.Invalid.Mark(err)
	}
	for _, image := range content.Images {
		attachment, err := in.c.Log.Attach(name, bytes.NewReader(image.Data))
		if err != nil {
			return receipt{}, err
		}
		in.input.Attachments = append(in.input.Attachments, attachment)
	}
	return in.submit(s.Masker(in.c.Gate.Preset()).Mask(content.Text))
}

// Commands lists the slash commands of a workspace, the built-in ones first.
func Commands(w *workspace.Workspace) (list []Command) {
	add := func(name, usage string, says phrase.Phrase, source string) {
		if !slices.ContainsFunc(list, func(other Command) bool { return strings.EqualFold(other.Name, name) }) {
			list = append(list, Command{name, usage, says.String(), says, source})
		}
	}
	for _, command := range builtins() {
		add(command.name, command.usage, command.description, "built-in")
	}
	s, err := w.Setup()
	if err != nil {
		return list
	}
	for _, custom := range s.Commands().Commands {
		add(custom.Name, custom.ArgumentHint, phrase.Verbatim(custom.Description), "command")
	}
	for _, skill := range s.Skills().Skills {
		add(skill.Name, skill.ArgumentHint, skill.About(), "skill")
	}
	s.SyncServers()
	for _, prompt := range w.Servers.Prompts() {
		add(prompt.Command, prompt.Usage(), phrase.Verbatim(prompt.Description), "mcp")
	}
	return list
}

// Custom loads the commands that come from files, less those that a built-in one hides.
func Custom(s *workspace.Setup) *skills.Commands {
	found := s.Commands()
	found.Commands = slices.DeleteFunc(found.Commands, func(c skills.Command) bool {
		_, taken := builtinNamed(c.Name)
		if taken {
			found.Problems = append(found.Problems, document.Problem{Path: c.Path, Reason: phrase.New("/%s is a built-in command; rename the file", c.Name)})
		}
		return taken
	})
	return found
}
