package i18n

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for accepted, want := range map[string]Language{
		"":                        English,
		"zh-CN,zh;q=0.9,en;q=0.8": Chinese,
		"en-GB,zh;q=0.5":          English,
		"fr, ZH-hans;q=0.7":       Chinese,
		"de":                      English,
	} {
		if got := Match(accepted); got != want {
			t.Errorf("Match(%q) = %s, want %s", accepted, got, want)
		}
	}
}

// inspect visits the code under some folders, without its tests.
func inspect(t *testing.T, files *token.FileSet, visit func(ast.Node) bool, roots ...string) {
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if filepath.Base(path) == "testdata" {
				return fs.SkipDir
			}
			if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(files, path, nil, 0)
			if err == nil {
				ast.Inspect(file, visit)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}

// sourceStrings finds the literals that the page's code hands to T (the first)
// and N (the plural), with where each stands.
func sourceStrings(t *testing.T) map[string]string {
	found := map[string]string{}
	files := token.NewFileSet()
	visit := func(node ast.Node) bool {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			return true
		}
		name := call.Fun
		if selector, ok := name.(*ast.SelectorExpr); ok {
			name = selector.Sel
		}
		var literals []string
		for _, arg := range call.Args {
			if literal, ok := arg.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text, _ := strconv.Unquote(literal.Value)
				literals = append(literals, text)
			}
		}
		if id, ok := name.(*ast.Ident); ok {
			if at := slices.Index([]string{"T", "N"}, id.Name); at >= 0 && at < len(literals) {
				found[literals[at]] = files.Position(call.Pos()).Filename
			}
		}
		return true
	}
	inspect(t, files, visit, "../../web", "../../server/internal/page")
	return found
}

// verbsOf lists the values that a format takes, in no order.
func verbsOf(format string) (letters []string) {
	for _, match := range regexp.MustCompile(`%(?:\[\d\])?([a-z])`).FindAllStringSubmatch(format, -1) {
		letters = append(letters, match[1])
	}
	slices.Sort(letters)
	return letters
}

func TestEveryStringIsTranslated(t *testing.T) {
	used := sourceStrings(t)
	for english, file := range used {
		translated, ok := chinese()[english]
		if !ok {
			t.Errorf("%s: no Chinese for %q", file, english)
		} else if !slices.Equal(verbsOf(english), verbsOf(translated)) {
			t.Errorf("%q and %q take different values", english, translated)
		}
	}
	for english := range chinese() {
		if _, ok := used[english]; !ok {
			t.Errorf("%q is translated but never shown", english)
		}
	}
}
