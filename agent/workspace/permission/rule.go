package permission

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"reasonix/agent/refusal"
	"reasonix/agent/workspace/internal/ruletext"
	"reasonix/tools"
	"reasonix/tools/script"
	"reasonix/tools/toolname"
)

// match is how surely a rule applies. It is maybe for a command that computes a part of
// itself and has what the rule looks for in its text.
type match int

const (
	no match = iota
	maybe
	yes
)

func sure(matches bool) match {
	if matches {
		return yes
	}
	return no
}

// rule is one compiled entry of allow, ask or deny. Ask and deny rules restrict,
// and are read widely; allow rules are read narrowly.
type rule struct {
	text string
	// tool is the folded name, which may have wildcards. A rule with a family
	// applies to every tool of that effect.
	tool   string
	family tools.Effect
	// specific is set when a specifier narrows the rule. It is kept in each of
	// the forms that an action could call for.
	specific  bool
	specifier string
	command   commandPattern
	path      pathPattern
	host      hostPattern
}

func compile(texts []string, at place, restricts bool) ([]rule, error) {
	var rules []rule
	for _, text := range texts {
		parts, err := ruletext.Parse(text)
		if err != nil {
			return nil, err
		}
		readings := []ruletext.Parts{parts}
		if parts.Typed != "" {
			readings = append(readings, ruletext.Parts{Tool: parts.Tool, Specifier: parts.Typed, Literal: parts.Literal})
		}
		for _, parts := range readings {
			r, err := newRule(parts, at, restricts)
			if err != nil {
				return nil, refusal.Invalid.Errorf("rule %s: %w", text, err)
			}
			r.text = strings.TrimSpace(text)
			rules = append(rules, r)
		}
	}
	return rules, nil
}

func newRule(parts ruletext.Parts, at place, restricts bool) (r rule, err error) {
	r = rule{tool: toolname.Fold(parts.Tool), specifier: parts.Specifier}
	r.specific = parts.Specifier != "" && (parts.Specifier != "*" || parts.Literal)
	r.resolveName(restricts)
	r.command, r.host = newCommandPattern(parts), newHostPattern(parts.Specifier)
	if parts.OnFiles() || strings.Contains(r.tool, "*") {
		var unset error
		if parts.Specifier, unset = parts.Path(); unset != nil {
			// A path with a part left out would allow too much, so the rule keeps none.
			if restricts && parts.OnFiles() {
				err = unset
			}
			return r, err
		}
		r.path, err = newPathPattern(parts, at, restricts)
	}
	return r, err
}

// effectOf gives the effect of a built-in tool, or of a family, by any of its names.
func effectOf(name string) tools.Effect {
	switch name, _ = toolname.Resolve(name); name {
	case "bash":
		return tools.EffectCommand
	case "read_file", "ls", "glob", "grep", "lsp":
		return tools.EffectRead
	case "edit_file", "write_file":
		return tools.EffectWrite
	}
	return tools.EffectOther
}

func (r *rule) resolveName(restricts bool) {
	name, _ := toolname.Resolve(r.tool)
	// A path closed to one tool must not be open to its siblings.
	spreads := restricts && r.specific && effectOf(name) != tools.EffectOther && strings.HasSuffix(name, "_file")
	if spreads || name == "bash" || slices.Contains([]string{"read", "edit", "write", "multiedit"}, r.tool) {
		r.family = effectOf(name)
	}
	r.tool = toolname.Fold(name)
	if server, ok := strings.CutPrefix(r.tool, "mcp__"); ok && !strings.Contains(server, "__") {
		r.tool += "__*"
	}
}

func (r rule) names(action tools.Action) bool {
	return r.family != "" && r.family == action.Effect || wildcard(r.tool, toolname.Fold(action.Tool))
}

// catches reports whether a restricting rule applies to a request.
func (r rule) catches(req request) match {
	if r.specific && (r.family == tools.EffectRead || r.family == tools.EffectWrite) {
		return sure(r.catchesFile(req))
	}
	if named := r.names(req.Action); !named || !r.specific {
		return sure(named)
	}
	switch req.Effect {
	case tools.EffectCommand:
		return r.command.catches(req.script())
	case tools.EffectRead, tools.EffectWrite:
		return sure(r.path.matches(req.Target))
	case tools.EffectNetwork:
		return sure(r.host.catches(req.Target))
	}
	return sure(wildcard(r.specifier, req.Target))
}

// catchesFile applies a Read rule to changes too, since an edit shows the file.
func (r rule) catchesFile(req request) bool {
	hits := func(path string, writes bool) bool {
		return (writes || r.family == tools.EffectRead) && r.path.matches(path)
	}
	switch req.Effect {
	case tools.EffectRead, tools.EffectWrite:
		return hits(req.Target, req.Effect == tools.EffectWrite)
	case tools.EffectCommand:
		for _, at := range r.path.place.visited(req.script()) {
			if slices.ContainsFunc(req.script().Files, func(f script.File) bool { return hits(at.resolve(f.Path), f.Writes) }) {
				return true
			}
		}
	}
	return false
}

// covers reports whether an allow rule lets an action cross the boundary. To
// reach outside the workspace or a private address, it has to name the place.
func (r rule) covers(action tools.Action) bool {
	switch action.Effect {
	case tools.EffectRead, tools.EffectWrite:
		return r.path.matches(action.Target) && (!action.Secret || r.namesFile(action.Target))
	case tools.EffectPush:
		return r.tool == tools.Push && !action.Destroys && (!r.specific || wildcard(r.specifier, action.Target))
	case tools.EffectNetwork:
		return r.specific && r.host.covers(action.Target) || !r.specific && action.Public
	}
	return !r.specific || wildcard(r.specifier, action.Target)
}

// namesFile reports whether the rule singles a file out, as one must to show its secrets.
func (r rule) namesFile(real string) bool {
	name := filepath.Base(r.specifier)
	matches, _ := doublestar.Match(name, filepath.Base(real))
	return r.specific && matches && strings.Trim(name, "*") != ""
}

// wildcard matches text against a pattern in which * is any run of characters.
func wildcard(pattern, text string) bool {
	head, pattern, starred := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, head)
	if !starred || !ok {
		return ok && text == ""
	}
	for {
		var part string
		if part, pattern, starred = strings.Cut(pattern, "*"); !starred {
			return strings.HasSuffix(text, part)
		}
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
}
