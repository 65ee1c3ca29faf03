package turn

import (
	"fmt"
	"runtime"
	"slices"

	"reasonix/agent"
	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/tools"
)

// Past these, MCP tools stay out of the prefix and load through use_capability.
const (
	maxInlineTools = 20
	maxInlineBytes = 8000
)

// pin fixes the system prompt and the tool list.
func (t *Turn) pin() error {
	s := t.setup
	index, problems := t.Workspace.Memory().Index()
	instructions := s.Instructions()
	t.reportProblems(slices.Concat(problems, instructions.Problems, s.Skills().Problems, s.Commands().Problems))
	sections := []string{fmt.Sprintf("The system is %s/%s.", runtime.GOOS, runtime.GOARCH), reasoningLanguage(s.Config.Agent.ReasoningLanguage), t.masker().Mask(instructions.Prompt()), index}
	if _, ok := t.registry.Get("run_skill"); ok {
		sections = append(sections, s.Skills().Index())
	}
	if t.role != nil {
		sections = append(sections, t.role.System)
	}
	schemas := append(t.registry.Schemas(), t.inlineServerTools()...)
	if err := t.ctx.Err(); err != nil {
		// A stop cut the wait for servers short, so the list would be too.
		return err
	}
	return t.Log.Append(event.Prefix{System: agent.SystemPrompt(sections...), Memory: index, Tools: schemas})
}

func reasoningLanguage(code string) string {
	switch code {
	case "en":
		return "Do your reasoning in English, whatever language you answer in."
	case "zh":
		return "Do your reasoning in Simplified Chinese, whatever language you answer in."
	}
	return ""
}

// inlineServerTools returns the schemas of the MCP tools, if they are few.
func (t *Turn) inlineServerTools() []providers.ToolSchema {
	if t.role.plans() {
		return nil
	}
	var inline tools.Registry
	for _, tool := range t.offered(t.Workspace.Servers.Tools(t.ctx)) {
		if inline.Add(tool) != nil {
			return nil
		}
	}
	schemas, size := inline.Schemas(), 0
	for _, schema := range schemas {
		size += len(schema.Name) + len(schema.Description) + len(schema.Parameters)
	}
	if len(schemas) > maxInlineTools || size > maxInlineBytes {
		return nil
	}
	return schemas
}
