package ruletext

import (
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/disk/pathglob"
	"reasonix/tools/toolname"
)

// Check refuses a rule that could never match, and names the nearest one that can.
func Check(text string) error {
	r, err := Parse(text)
	if err != nil {
		return err
	}
	if problem := r.problem(); !problem.IsZero() {
		return refusal.Invalid.Errorf("the rule %q can never match: %s", text, problem)
	}
	return nil
}

func (r Parts) problem() (none phrase.Phrase) {
	name, builtin := toolname.Resolve(r.Tool)
	switch folded := toolname.Fold(name); {
	case folded == tools.Network, folded == tools.Push:
		name = folded
	case strings.Contains(folded, "*"):
		fits := func(name string) bool { ok, _ := path.Match(folded, toolname.Fold(name)); return ok }
		if !strings.HasPrefix(folded, "*") && !strings.HasPrefix(folded, "mcp") && !slices.ContainsFunc(toolname.Builtin(), fits) {
			return toolname.Missing(r.Tool)
		}
		return none
	case !builtin && !toolname.IsMCP(name):
		if r.Tool = toolname.Meant(name); r.Tool != "" {
			return phrase.New("there is no tool %s; did you mean %s?", name, r.with(r.Specifier))
		}
		return phrase.New("%s; a command's rule is written as in Bash(git push:*)", toolname.Missing(name))
	}
	switch {
	case r.Specifier == "" || r.Specifier == "*":
		return none
	case r.OnFiles():
		return r.pathProblem()
	case name == "bash":
		return r.commandProblem()
	case name == "web_fetch", name == "web_search", name == tools.Network:
		if host := strings.TrimSpace(strings.TrimPrefix(r.Specifier, "domain:")); strings.ContainsAny(host, ` ,|^$\"'`) {
			return phrase.New("it takes one host; write it as in %s", r.with("domain:example.com"))
		}
	case toolname.IsMCP(name), slices.Contains(strings.Fields(withoutTarget), name):
		return phrase.New("this tool's arguments are not looked at; did you mean %s?", r.Tool)
	}
	return none
}

// withoutTarget are the tools whose actions have nothing for a specifier to match.
const withoutTarget = "ask exit_plan_mode fleet history job_output job_stop memory run_skill task todo_write update_goal use_capability"

// with writes the rule with other specifiers, one rule each.
func (r Parts) with(specifiers ...string) string {
	var rules []string
	for _, specifier := range specifiers {
		switch specifier = strings.TrimSpace(specifier); {
		case specifier == "":
			rules = append(rules, r.Tool)
		case r.Literal:
			rules = append(rules, r.Tool+"="+specifier)
		default:
			rules = append(rules, r.Tool+"("+specifier+")")
		}
	}
	return strings.Join(rules, ", ")
}

var (
	// asRegexp finds what only a regular expression would hold. A dot and a star alone may be a glob.
	asRegexp = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\^|^\.\*[^/]*\\\.|\\[sbwd][+*]|[^ ]\$$`) })
	// severalCommands finds the end of one pattern and the start of another.
	severalCommands = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`:\* *[,|;]|\* *,|^\w+( \w+)*, \w|^\w+\|\w+(\||:\*$)`)
	})
	// openEnded is a command that ends, as in a regular expression or in prose, with "anything".
	openEnded = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]+(?: [\w-]+)?)(?:\.[*+]|\.\.\.|…|:)$`) })
)

func (r Parts) commandProblem() (none phrase.Phrase) {
	text := r.Specifier
	head := strings.TrimSuffix(text, ":*")
	switch program, _, _ := strings.Cut(head, " "); {
	case r.Literal:
	case asRegexp().MatchString(text):
		plain := strings.NewReplacer(`\s+`, " ", `\s*`, " ", `\b`, "", ".*", "*", "^", "", "$", "").Replace(head)
		return phrase.New("it is no regular expression; did you mean %s?", r.with(strings.TrimRight(plain, "* ")+":*"))
	case severalCommands().MatchString(text):
		return phrase.New("it takes one pattern; did you mean %s?", r.with(strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(",|;", c) })...))
	case openEnded().MatchString(text):
		return phrase.New("only * stands for any text; did you mean %s?", r.with(openEnded().FindStringSubmatch(text)[1]+":*"))
	case strings.Contains(program, ":") && !strings.ContainsAny(program, `/\*`):
		return phrase.New("a colon is only for the :* at its end; did you mean %s?", r.with(strings.TrimSpace(strings.TrimPrefix(strings.ReplaceAll(head, ":", " "), "command "))+":*"))
	}
	return none
}

func (r Parts) pathProblem() (none phrase.Phrase) {
	if r.Literal {
		return none
	}
	name, err := r.Path()
	switch unescaped := strings.NewReplacer(`\[`, "", `\]`, "").Replace(name); {
	case err != nil:
		return phrase.Of(err)
	case strings.HasPrefix(name, "!"):
		return phrase.New("! makes no exception here; list only the paths that are meant")
	case asRegexp().MatchString(name) || strings.Contains(name, "$(") || strings.Contains(name, "`"):
		return phrase.New("it takes a path or a glob; write it as in %s", r.with("secrets/**/*.pem"))
	case strings.Contains(name, "|") || strings.Contains(name, ", ") && strings.Contains(name, "*") && !strings.Contains(name, "{"):
		return phrase.New("it takes one pattern; did you mean %s?", r.with(strings.FieldsFunc(r.Specifier, func(c rune) bool { return c == ',' || c == '|' })...))
	case runtime.GOOS != "windows" && strings.Contains(unescaped, `\`):
		return phrase.New("paths take forward slashes here; did you mean %s?", r.with(strings.ReplaceAll(r.Specifier, `\`, "/")))
	case strings.HasPrefix(name, "~") && strings.Index(name, "/") > 1:
		return phrase.New("only ~/ stands for a home; write the path out")
	}
	return phrase.Of(pathglob.Check(name))
}
