package hooks

import (
	"regexp"
	"slices"
	"strings"

	"reasonix/agent/workspace/internal/ruletext"
	"reasonix/providers/phrase"
	"reasonix/tools/toolname"
)

// compileMatch reads a "match": names, globs or regular expressions, parted by | or by commas.
// The pattern is nil for every tool. Idle lists the parts that are for no tool of ours.
func compileMatch(match string) (pattern *regexp.Regexp, idle []string, err error) {
	match = strings.TrimSpace(ruletext.Tidy(match))
	if match == "" || match == "*" {
		return nil, nil, nil
	}
	var live []string
	for _, part := range alternatives(match) {
		expression := expressionOf(part)
		one, err := regexp.Compile("(?i)^(?:" + expression + ")$")
		if _, unbalanced := regexp.Compile(expression); unbalanced != nil || err != nil {
			return nil, nil, phrase.Errorf(`its "match" must be a regular expression, such as .*_file: %w`, unbalanced)
		}
		// Which MCP tools there are is not known yet.
		forServers := strings.HasPrefix(expression, ".") || strings.HasPrefix(strings.ToLower(strings.TrimLeft(expression, "^(?:")), "mcp") && (toolname.IsMCP(expression) || !isName(part))
		if forServers || slices.ContainsFunc(toolname.Builtin(), func(name string) bool { return matches(one, name) }) {
			live = append(live, expression)
		} else if idle = append(idle, part); toolname.Meant(part) != "" {
			return nil, nil, phrase.Errorf(`its "match" fits no tool: %s`, toolname.Missing(part))
		}
	}
	if len(live) == 0 {
		return nil, nil, phrase.Errorf(`its "match" fits no tool: %s`, toolname.Missing(match))
	}
	pattern, err = regexp.Compile("(?i)^(?:" + strings.Join(live, "|") + ")$")
	return pattern, idle, err
}

// alternatives splits a match outside its brackets. No tool's name has a space in it.
func alternatives(match string) []string {
	depth := 0
	return strings.FieldsFunc(strings.Map(func(c rune) rune {
		switch {
		case strings.ContainsRune("([{", c):
			depth++
		case strings.ContainsRune(")]}", c):
			depth--
		case depth == 0 && strings.ContainsRune("|, \t", c):
			return '\n'
		case c == ' ':
			return -1
		}
		return c
	}, match), func(c rune) bool { return c == '\n' })
}

func isName(text string) bool {
	return strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789_-") == ""
}

func expressionOf(part string) string {
	switch name, _ := toolname.Resolve(part); {
	case isName(part) && toolname.IsMCP(part) && strings.Count(part, "__") == 1:
		return part + "__.*"
	case isName(part):
		return name
	case isName(strings.ReplaceAll(part, "*", "")):
		return strings.ReplaceAll(part, "*", ".*")
	}
	return part
}

func matches(pattern *regexp.Regexp, tool string) bool {
	return slices.ContainsFunc(append(toolname.Spellings(tool), tool, claudeName(tool)), pattern.MatchString)
}
