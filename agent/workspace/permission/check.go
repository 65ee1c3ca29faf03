package permission

import (
	"slices"
	"strings"

	"reasonix/agent/workspace/internal/ruletext"
	"reasonix/providers/phrase"
	"reasonix/tools/spelling"
	"reasonix/tools/toolname"
)

// CheckRule refuses a rule that could never match, and names the nearest one that can.
func CheckRule(text string) error { return ruletext.Check(text) }

// Stray is a deny or ask rule for a tool that its MCP server does not have.
type Stray struct {
	Rule string
	// Meant is the server's tool that it comes nearest to, or "".
	Meant string
}

// Phrase tells a person of it.
func (s Stray) Phrase() phrase.Phrase {
	if s.Meant == "" {
		return phrase.New("the rule %s names no tool of that server's; /mcp lists them", s.Rule)
	}
	return phrase.New("the rule %s names no tool of that server's, so %s does not run until the rule is corrected", s.Rule, s.Meant)
}

// Strays judges the rules by the names of the MCP tools that are known. A rule for a
// server that is not among them may be for another project.
func (p *Policy) Strays(known []string) (strays []Stray) {
	for _, r := range slices.Concat(p.deny, p.ask) {
		server, tool, _ := strings.Cut(strings.TrimPrefix(r.tool, "mcp__"), "__")
		prefix := "mcp__" + server + "__"
		own := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !strings.HasPrefix(toolname.Fold(name), prefix) })
		if !toolname.IsMCP(r.tool) || strings.Contains(r.tool, "*") || len(own) == 0 || slices.ContainsFunc(own, func(name string) bool { return toolname.Fold(name) == r.tool }) {
			continue
		}
		stray, bare := Stray{Rule: r.text}, make([]string, len(own))
		for i, name := range own {
			bare[i] = name[len(prefix):]
		}
		if i := slices.Index(bare, spelling.Nearest(tool, bare)); i >= 0 {
			stray.Meant = own[i]
		}
		strays = append(strays, stray)
	}
	return strays
}
