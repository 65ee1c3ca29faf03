package skills

import (
	"context"
	_ "embed"
	"fmt"

	"reasonix/tools"
	"reasonix/tools/disk/document"
)

//go:embed run_skill.md
var description string

// ToolName is that of the tool that gives the model a skill.
const ToolName = "run_skill"

type runArgs struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// Tool returns run_skill. It calls load each time, so that a skill written during
// a conversation can be used in it, although the index stays as it was.
func Tool(load func() *Catalog) tools.Tool {
	return tools.New(tools.Spec{
		Name:        ToolName,
		Description: description,
		Schema:      `{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"string"}},"required":["name"]}`,
		ReadOnly:    true,
	}, func(_ context.Context, _ *tools.Call, args runArgs) (string, error) {
		catalog := load()
		skill, ok := catalog.Find(args.Name)
		switch {
		case !ok:
			return catalog.suggest(args.Name), nil
		case skill.Subagent:
			return fmt.Sprintf("This is a subagent profile: call task with profile %q. Only without that tool, follow it yourself.\n\n%s",
				skill.Name, skill.Prompt(args.Arguments)), nil
		}
		return skill.Prompt(args.Arguments), nil
	})
}

// suggest answers an unknown name with the skills that match it, or all.
func (c *Catalog) suggest(query string) string {
	heading := "These match"
	found := document.Search(c.listed(), query, func(s Skill) (string, string) { return s.Name, s.Description })
	if len(found) == 0 {
		heading, found = "These exist", c.listed()
	}
	text, left := listing(found, 300, 2*maxIndex)
	if left > 0 {
		text += fmt.Sprintf(indexRest, left)
	}
	return fmt.Sprintf("No skill is named %q. %s:\n%s", document.Clip(query, 100), heading, text)
}
