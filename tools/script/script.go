// Package script works out what a shell command would run, without running it.
// It sees what the text says. What a program or a script file does once it has
// started is beyond it, and is left to the sandbox.
package script

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands in a word for text that is only known at run time.
const Unknown = "\uFFFC"

// The bounds on parsing, whose cost in stack grows with nesting.
const (
	maxLength   = 256 << 10
	maxBrackets = 10_000
	maxDepth    = 16
)

// Command is the words of a simple command, with quotes removed. It is never empty.
type Command []string

// Program is the name of what runs, without folder, letter case or .exe.
func (c Command) Program() string {
	return strings.TrimSuffix(strings.ToLower(path.Base(c[0])), ".exe")
}

// Known reports whether every word is known before the command runs.
func (c Command) Known() bool {
	return !slices.ContainsFunc(c, func(word string) bool { return strings.Contains(word, Unknown) })
}

// IsOption reports whether a word looks like an option.
func IsOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// File is the target of a redirection.
type File struct {
	Path   string
	Writes bool
}

// Script is what a command line does.
type Script struct {
	Text string
	// Written are the simple commands as they stand, leading assignments included.
	Written []Command
	// Plain is set when Written tells the whole story: there is no redirection to
	// a file, and nothing that changes what a later name means.
	Plain bool
	// Runs are all commands, with those that others would start: env's, sh -c's.
	Runs  []Command
	Files []File
	// Items are the words that for loops go through.
	Items []string
	// Unread is any text that could not be parsed.
	Unread string
}

// Every reports whether the script is plain and each of its commands passes.
func (s *Script) Every(passes func(Command) bool) bool {
	return s.Plain && len(s.Written) > 0 && !slices.ContainsFunc(s.Written, func(c Command) bool { return !passes(c) })
}

// reader walks one piece of shell text.
type reader struct {
	*Script
	// depth counts the commands and strings that this text is nested in.
	depth     int
	variables map[string]string
	mentions  map[string]int
	// feeds maps the right side of each pipe to its left.
	feeds map[*syntax.Stmt]*syntax.Stmt
	// budget is how many more nested commands and strings will be followed.
	budget *int
}

// Parse reads a command line as bash would.
func Parse(text string) *Script {
	s := &Script{Text: text, Plain: true}
	reader{Script: s, budget: new(2000)}.read(text)
	return s
}

func (r reader) read(text string) {
	file, failed := &syntax.File{}, len(text) > maxLength || strings.Count(text, "(")+strings.Count(text, "{") > maxBrackets
	if !failed {
		// A shell runs the lines before a syntax error, so those count.
		for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
			if failed = failed || err != nil; !failed {
				file.Stmts = append(file.Stmts, stmt)
			}
		}
	}
	if failed {
		r.Plain, r.Unread = false, r.Unread+text+"\n"
		// The shell may well run what this parser gave up on.
		if strings.ContainsAny(text, "$`"+Unknown) {
			r.Runs = append(r.Runs, Command{Unknown})
		}
	}
	r.variables, r.feeds = map[string]string{}, map[*syntax.Stmt]*syntax.Stmt{}
	r.mentions = mentions(file)
	r.list(file.Stmts)
}

// list walks statements that run in a row. What one assigns is known to those that can only
// run after it, and no further.
func (r reader) list(stmts []*syntax.Stmt) {
	var sure []string
	for _, stmt := range stmts {
		var passing []string
		for i, link := range chain(stmt) {
			syntax.Walk(link, r.visit)
			if names := r.learn(link); i == 0 && !stmt.Background {
				sure = append(sure, names...)
			} else {
				passing = append(passing, names...)
			}
		}
		r.forget(passing)
	}
	r.forget(sure)
}

// chain splits a statement at each &&.
func chain(stmt *syntax.Stmt) (links []*syntax.Stmt) {
	for {
		and, ok := stmt.Cmd.(*syntax.BinaryCmd)
		if !ok || and.Op != syntax.AndStmt || stmt.Negated || len(stmt.Redirs) > 0 {
			links = append(links, stmt)
			slices.Reverse(links)
			return links
		}
		links, stmt = append(links, and.Y), and.X
	}
}

func (r reader) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		if call, ok := node.Cmd.(*syntax.CallExpr); ok {
			r.call(node, call)
		}
	case *syntax.BinaryCmd:
		if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
			r.feeds[node.Y] = node.X
		}
	case *syntax.Subshell:
		r.list(node.Stmts)
		return false
	case *syntax.Block:
		r.list(node.Stmts)
		return false
	case *syntax.IfClause:
		for r.Plain = false; node != nil; node = node.Else {
			r.list(node.Cond)
			r.list(node.Then)
		}
		return false
	case *syntax.Redirect:
		r.redirect(node)
	case *syntax.WordIter:
		r.Items = append(r.Items, r.fields(node.Items)...)
	case *syntax.DeclClause:
		r.Plain, r.Runs = false, append(r.Runs, Command{node.Variant.Value, Unknown})
	case *syntax.ParamExp:
		if node.Excl || node.Index != nil || node.Slice != nil || node.Exp != nil {
			r.Plain = false // these can assign, or evaluate a value as code
		}
	case nil, *syntax.File, *syntax.CallExpr, *syntax.Assign, *syntax.CmdSubst,
		*syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
	default:
		r.Plain = false
	}
	return true
}

func (r reader) call(stmt *syntax.Stmt, call *syntax.CallExpr) {
	words := r.fields(call.Args)
	if len(words) == 0 {
		r.Plain = false
		return
	}
	if r.depth == 0 {
		var written Command
		for _, assign := range call.Assigns {
			written = append(written, assign.Name.Value+"="+r.text(assign.Value))
		}
		r.Written = append(r.Written, append(written, words...))
	}
	r.run(words, func() string { return r.input(stmt) })
}

func (r reader) redirect(node *syntax.Redirect) {
	target := r.text(node.Word)
	switch node.Op {
	case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return
	case syntax.DplIn, syntax.DplOut:
		if strings.Trim(target, "0123456789-") == "" {
			return
		}
	}
	if target != "/dev/null" {
		r.Plain, r.Files = false, append(r.Files, File{target, node.Op != syntax.RdrIn})
	}
}

// input returns what a command would read, as far as the text shows. A file
// gives nothing, like a script file that is run by name.
func (r reader) input(stmt *syntax.Stmt) string {
	for _, redirect := range slices.Backward(stmt.Redirs) {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			return r.document(redirect)
		case syntax.WordHdoc:
			return r.text(redirect.Word)
		case syntax.RdrIn:
			if !isStream(r.text(redirect.Word)) {
				return ""
			}
			return Unknown
		}
	}
	if from := r.feeds[stmt]; from != nil {
		if call, ok := from.Cmd.(*syntax.CallExpr); ok {
			switch words := r.fields(call.Args); {
			case len(words) == 1 && words[0] == "cat":
				return r.input(from)
			case len(words) > 1 && words[0] == "echo" && !IsOption(words[1]) && !strings.Contains(strings.Join(words, ""), `\`):
				return strings.Join(words[1:], " ")
			}
		}
	}
	return Unknown
}
