package script

import (
	"io"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxFields bounds what one word such as {1..999999} expands to.
const maxFields = 64

// maxVariables bounds how many values are followed.
const maxVariables = 256

// expansion expands words without touching the system.
func (r reader) expansion() *expand.Config {
	return &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			switch value, ok := r.variables[name]; {
			case ok:
				return value
			case name == "IFS":
				return " \t\n"
			case name == "HOME":
				return "~"
			}
			return Unknown
		}),
		CmdSubst: func(w io.Writer, inner *syntax.CmdSubst) error {
			_, err := io.WriteString(w, Unknown+lookedUp(inner))
			return err
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "/dev/fd/" + Unknown, nil },
	}
}

// lookedUp is the end of the path that $(which NAME) gives, or "" for any other substitution.
func lookedUp(inner *syntax.CmdSubst) string {
	if len(inner.Stmts) != 1 {
		return ""
	}
	call, ok := inner.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) < 2 {
		return ""
	}
	var words []string
	for _, word := range call.Args {
		words = append(words, word.Lit())
	}
	switch name := words[len(words)-1]; strings.Join(words[:len(words)-1], " ") {
	case "which", "command -v", "type -p", "type -P":
		return strings.TrimSuffix("/"+name, "/")
	}
	return ""
}

func (r reader) fields(words []*syntax.Word) (fields Command) {
	cfg := r.expansion()
	for _, word := range words {
		if !predictable(word) {
			fields = append(fields, Unknown)
			continue
		}
		limit := len(fields) + maxFields
		for field, err := range expand.FieldsSeq(cfg, word) {
			if err != nil || len(fields) == limit {
				fields = append(fields, Unknown)
				break
			}
			fields = append(fields, field)
		}
	}
	return fields
}

// text expands a word that the shell does not split.
func (r reader) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return strings.Join(r.fields([]*syntax.Word{word}), " ")
}

func (r reader) document(redirect *syntax.Redirect) string {
	if redirect.Hdoc == nil {
		return ""
	}
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return redirect.Hdoc.Lit() // a quoted delimiter turns expansion off
	}
	if predictable(redirect.Hdoc) {
		if text, err := expand.Document(r.expansion(), redirect.Hdoc); err == nil {
			return text
		}
	}
	return Unknown
}

// predictable rules out expansions that compute with a value, which would turn
// Unknown into something that looks known.
func predictable(word *syntax.Word) bool {
	ok := true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return false
		case *syntax.ArithmExp, *syntax.ExtGlob:
			ok = false
		case *syntax.ParamExp:
			ok = ok && node.Param != nil && !node.Excl && !node.Length && node.Index == nil && node.Slice == nil && node.Repl == nil && node.Exp == nil
		}
		return ok
	})
	return ok
}

// mentions counts the literal words of a file, names being assigned included.
func mentions(file *syntax.File) map[string]int {
	counts := map[string]int{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ParamExp:
			return node.Exp != nil
		case *syntax.Lit:
			counts[node.Value]++
		}
		return true
	})
	return counts
}

// learn notes the variables that a statement sets and that nothing else names, as in
// PY=python3; $PY test.py, and returns their names.
func (r reader) learn(stmt *syntax.Stmt) (names []string) {
	var assigns []*syntax.Assign
	// A declaration is a command, whose words are all expanded before any is assigned.
	scope := r
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		if len(cmd.Args) == 0 {
			assigns = cmd.Assigns
		}
	case *syntax.DeclClause:
		if cmd.Variant.Value != "local" && !slices.ContainsFunc(cmd.Args, func(a *syntax.Assign) bool { return a.Naked }) {
			assigns = cmd.Args
			scope.variables = maps.Clone(r.variables)
		}
	}
	for _, assign := range assigns {
		if name := assign.Name.Value; r.mentions[name] == 1 && assign.Array == nil && assign.Index == nil && !assign.Append {
			if value := scope.text(assign.Value); len(value) <= 256 && len(r.variables) < maxVariables {
				r.variables[name], names = value, append(names, name)
			}
		}
	}
	return names
}

func (r reader) forget(names []string) {
	for _, name := range names {
		delete(r.variables, name)
	}
}
