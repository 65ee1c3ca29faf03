package highlight

import (
	"archive/zip"
	_ "embed"
	"io/fs"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

// packed is all of chroma's definition files. Importing its own lexers package
// would read every one of them at each launch.
//
//go:generate go run ./pack
//go:embed lexers.zip
var packed string

// usual settles the names that several languages claim, or that none does.
var usual = map[string]string{
	"*.c": "C", "*.h": "C", "*.m": "Objective-C", "*.fs": "FSharp", "*.v": "verilog", "*.sql": "SQL", "*.xslt": "XML",
	"*.svelte": "HTML", "*.phtml": "PHP", "go.mod": "Go",
}

// lexers holds each lexer under its aliases and file patterns, in lower case. A
// lexer reads its rules when it is first used. Chroma's own lookup tries every
// pattern, which is too slow to repeat for each piece of a streamed answer.
var lexers = sync.OnceValue(func() map[string]chroma.Lexer {
	// The registry is how one lexer finds another, as HTML's does for a script.
	registry := chroma.NewLexerRegistry()
	registry.Register(chroma.MustNewLexer(&chroma.Config{Name: "Go", Aliases: []string{"golang"}, Filenames: []string{"*.go"}}, goRules))
	registry.Register(chroma.MustNewLexer(&chroma.Config{Name: "Markdown", Filenames: []string{"*.md", "*.markdown"}}, markdownRules))
	definitions, _ := zip.NewReader(strings.NewReader(packed), int64(len(packed))) // the tests read it
	files, _ := fs.Glob(definitions, "*.xml")
	for _, file := range files {
		registry.Register(chroma.MustNewXMLLexer(definitions, file))
	}
	sort.Stable(chroma.PrioritisedLexers(registry.Lexers))
	byKey := map[string]chroma.Lexer{}
	for _, lexer := range slices.Backward(registry.Lexers) {
		for _, key := range slices.Concat(lexer.Config().Filenames, lexer.Config().Aliases) {
			byKey[strings.ToLower(key)] = lexer
		}
	}
	for _, lexer := range registry.Lexers {
		byKey[strings.ToLower(lexer.Config().Name)] = lexer
	}
	for key, name := range usual {
		byKey[key] = registry.Get(name)
	}
	return byKey
})

// find returns the lexer for a language or a file's path, or nil.
func find(name string) chroma.Lexer {
	if name == "" {
		return nil
	}
	name = strings.ToLower(path.Base(name))
	for _, key := range []string{name, "*." + name, "*" + path.Ext(name)} {
		if lexer, ok := lexers()[key]; ok {
			return lexer
		}
	}
	return nil
}

// Chroma has no definition files for the two languages below. Its own rules for them
// take ten times as long, and would leave most of a large file plain.

func goRules() chroma.Rules {
	words := func(list string) string { return chroma.Words("", `\b`, strings.Fields(list)...) }
	return chroma.Rules{"root": {
		{Pattern: `[\s.,;:(){}\[\]=&*+<>!|-]+`, Type: chroma.Text},
		{Pattern: `//.*|/\*[\s\S]*?(?:\*/|\z)`, Type: chroma.Comment},
		{Pattern: "`[^`]*`?" + `|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])+'`, Type: chroma.String},
		{Pattern: `\d[\w.]*`, Type: chroma.Number},
		{Pattern: words("break case chan const continue default defer else fallthrough for func go goto if import interface map package range return select struct switch type var"), Type: chroma.Keyword},
		{Pattern: words("true false nil iota"), Type: chroma.KeywordConstant},
		{Pattern: `(?:any|bool|byte|comparable|error|rune|string|uintptr|u?int(?:8|16|32|64)?|float(?:32|64)|complex(?:64|128))\b`, Type: chroma.KeywordType},
		{Pattern: `\w+(?=\()`, Type: chroma.NameFunction},
		{Pattern: `\w+|.`, Type: chroma.Text},
	}}
}

func markdownRules() chroma.Rules {
	return chroma.Rules{"root": {
		{Pattern: "^```[\\s\\S]*?^```|`[^`\\n]+`", Type: chroma.String},
		{Pattern: `^#{1,6} .*`, Type: chroma.GenericHeading},
		{Pattern: `^ *(?:[-*+>]|\d+\.) `, Type: chroma.Keyword},
		{Pattern: `\[[^\[\]\n]+\](?=\()`, Type: chroma.NameAttribute},
		{Pattern: "[^`\\[\\n]+|[\\s\\S]", Type: chroma.Text},
	}}
}
