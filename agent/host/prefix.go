package host

import (
	"fmt"
	"runtime"
	"slices"

	"reasonix/agent"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/skills"
	"reasonix/mcp"
	"reasonix/providers"
	"reasonix/tools"
)

// Past these, MCP tools stay out of the prefix and load through use_capability.
const (
	maxInlineTools = 20
	maxInlineBytes = 8000
)

// pin fixes the system prompt and the tool list, unless that has been done.
func (c *Conversation) pin(t *turn) error {
	c.mu.Lock()
	pinned := c.current().prefix != nil
	c.mu.Unlock()
	if pinned {
		return nil
	}
	return c.repin(t)
}

func (c *Conversation) repin(t *turn) error {
	s := t.setup
	index, problems := s.memory().Index()
	instructions := s.instructions()
	for _, problem := range slices.Concat(problems, instructions.Problems, s.skills().Problems, skills.LoadCommands(s.sources()).Problems) {
		c.notice(event.Warning, "config", problem.String())
	}
	sections := []string{fmt.Sprintf("The system is %s/%s.", runtime.GOOS, runtime.GOARCH), reasoningLanguage(s.cfg.Agent.ReasoningLanguage), instructions.Prompt(), index}
	if _, ok := t.kit.registry.Get("run_skill"); ok {
		sections = append(sections, s.skills().Index())
	}
	if t.kit.role != nil {
		sections = append(sections, t.kit.role.System)
	}
	schemas := append(t.kit.registry.Schemas(), inlineServerTools(t)...)
	if err := t.ctx.Err(); err != nil {
		// A stop cut the wait for servers short, so the list would be too.
		return err
	}
	return c.log.Append(event.Prefix{System: agent.SystemPrompt(sections...), Memory: index, Tools: schemas})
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
func inlineServerTools(t *turn) []providers.ToolSchema {
	if t.kit.role != nil && t.kit.role.Planner {
		return nil
	}
	var inline tools.Registry
	for _, tool := range t.setup.servers.Tools(t.ctx) {
		if t.kit.offers(t.setup, tool) && inline.Add(tool) != nil {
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

// outsidePrefix lists the known MCP tools that the prefix does not offer.
func outsidePrefix(t *turn, prefix *event.Prefix) []*mcp.Tool {
	return slices.DeleteFunc(t.setup.servers.Known(), func(tool *mcp.Tool) bool {
		return !t.kit.offers(t.setup, tool) || slices.ContainsFunc(prefix.Tools, func(s providers.ToolSchema) bool { return s.Name == tool.Name() })
	})
}
