package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/providers/phrase"
)

// Prompt is a message that a server writes on request, used as a slash command.
type Prompt struct {
	// Command is the slash command without its slash, mcp__server__prompt.
	Command     string           `json:"command"`
	Name        string           `json:"name"`
	Description string           `json:"description,omitempty"`
	Arguments   []PromptArgument `json:"arguments,omitempty"`
}

// PromptArgument is a blank in a prompt.
type PromptArgument struct {
	Name     string `json:"name"`
	Required bool   `json:"required,omitempty"`
}

// Usage shows the arguments, as in "<city> [state]".
func (p Prompt) Usage() string {
	var words []string
	for _, arg := range p.Arguments {
		if arg.Required {
			words = append(words, "<"+arg.Name+">")
		} else {
			words = append(words, "["+arg.Name+"]")
		}
	}
	return strings.Join(words, " ")
}

// Prompts returns the prompts known so far, without waiting.
func (m *Manager) Prompts() []Prompt {
	var known []Prompt
	for _, s := range m.all() {
		known = append(known, s.snapshot().Prompts...)
	}
	return known
}

// GetPrompt has a server write out the prompt behind a command, and waits for it
// if it is starting. Each of args is name=value, or else fills the next blank;
// those left over join the last.
func (m *Manager) GetPrompt(ctx context.Context, command string, args []string) (Content, error) {
	problem := phrase.Errorf("no MCP server offers a prompt named %s", command)
	for _, s := range m.all() {
		if !mayOffer(s.Name, command) {
			continue
		}
		if _, err := s.connection(ctx); err != nil {
			problem = err
			continue
		}
		for _, prompt := range s.snapshot().Prompts {
			if prompt.Command == command {
				return s.getPrompt(ctx, prompt, args)
			}
		}
	}
	return Content{}, problem
}

func (s *supervisor) getPrompt(ctx context.Context, prompt Prompt, args []string) (Content, error) {
	values, spare, err := prompt.bind(args)
	if err != nil {
		return Content{}, err
	}
	var result *sdk.GetPromptResult
	if _, err := s.request(ctx, s.timeout(""), nil, func(f *flight) (err error) {
		result, err = f.session.GetPrompt(f.ctx, &sdk.GetPromptParams{Name: prompt.Name, Arguments: values})
		return err
	}); err != nil {
		return Content{}, err
	}
	var content Content
	for _, message := range result.Messages {
		if message == nil {
			continue
		}
		if message.Role == "assistant" {
			content.say("[assistant]")
		}
		content.add(message.Content)
	}
	content.say(spare)
	return content, nil
}

// bind fills the prompt's blanks. Words that no blank is left for are returned
// as spare, so that nothing a person typed is lost.
func (p Prompt) bind(args []string) (values map[string]string, spare string, err error) {
	values = map[string]string{}
	var words []string
	for _, arg := range args {
		name, value, named := strings.Cut(arg, "=")
		if named && slices.ContainsFunc(p.Arguments, func(a PromptArgument) bool { return a.Name == name }) {
			values[name] = value
		} else {
			words = append(words, arg)
		}
	}
	blanks := slices.DeleteFunc(slices.Clone(p.Arguments), func(a PromptArgument) bool { _, set := values[a.Name]; return set })
	for i, blank := range blanks {
		switch {
		case len(words) == 0 && blank.Required:
			return nil, "", phrase.Errorf("%s is missing; use /%s %s", blank.Name, p.Command, p.Usage())
		case len(words) == 0:
		case i == len(blanks)-1:
			values[blank.Name], words = strings.Join(words, " "), nil
		default:
			values[blank.Name], words = words[0], words[1:]
		}
	}
	return values, strings.Join(words, " "), nil
}

func (s *supervisor) promptOf(listed *sdk.Prompt) Prompt {
	prompt := Prompt{Command: qualify(s.Name, listed.Name), Name: listed.Name, Description: cmp.Or(listed.Description, listed.Title)}
	for _, arg := range listed.Arguments {
		if arg != nil {
			prompt.Arguments = append(prompt.Arguments, PromptArgument{arg.Name, arg.Required})
		}
	}
	return prompt
}
