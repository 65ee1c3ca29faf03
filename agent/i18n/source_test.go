package i18n

import (
	"errors"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
)

// keyAt tells which argument is the key. Of N's two strings, only the plural is translated.
var keyAt = map[string]int{
	"reasonix/providers/phrase.New":        0,
	"reasonix/providers/phrase.Errorf":     0,
	"(reasonix/agent/refusal.Kind).Errorf": 0,
	"(reasonix/agent/i18n.Language).T":     0,
	"(reasonix/agent/i18n.Language).N":     2,
	"reasonix/web/ui.T":                    1,
	"reasonix/web/ui.N":                    3,
	"field T":                              0, // markdown.Options
}

// source is the module's code for every system, without its tests. It is checked
// for types only as far as that goes without other modules, which is enough to
// tell what is called, and what a constant holds.
type source struct {
	positions *token.FileSet
	files     map[string][]*ast.File // by import path
	packages  map[string]*types.Package
	info      types.Info
}

func readSource(t *testing.T, module fs.FS) *source {
	s := &source{token.NewFileSet(), map[string][]*ast.File{}, map[string]*types.Package{}, types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{},
	}}
	err := fs.WalkDir(module, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == "testdata" || name != "." && entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		code, err := fs.ReadFile(module, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(s.positions, name, code, parser.SkipObjectResolution)
		pkg := path.Join("reasonix", path.Dir(name))
		s.files[pkg] = append(s.files[pkg], file)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *source) Import(pkg string) (*types.Package, error) {
	if s.files[pkg] == nil {
		return nil, errors.New("not of this module")
	}
	if s.packages[pkg] == nil {
		config := types.Config{Importer: s, Error: func(error) {}}
		s.packages[pkg], _ = config.Check(pkg, s.positions, s.files[pkg], &s.info)
	}
	return s.packages[pkg], nil
}

// keys finds each key with a place where it stands, and the places where a key
// is only known at run time.
func (s *source) keys() (found map[string]string, unknown []string) {
	found = map[string]string{}
	for pkg, files := range s.files {
		if pkg == "reasonix/providers/phrase" || pkg == "reasonix/agent/refusal" {
			continue // they hand on their callers' keys
		}
		s.Import(pkg)
		for _, file := range files {
			// These two hand on their callers' keys as well.
			file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool {
				f, ok := d.(*ast.FuncDecl)
				return ok && pkg == "reasonix/web/ui" && (f.Name.Name == "T" || f.Name.Name == "N")
			})
			for node := range ast.Preorder(file) {
				call, ok := node.(*ast.CallExpr)
				if !ok {
					continue
				}
				at, ok := keyAt[s.callee(call)]
				if !ok {
					continue
				}
				place := s.positions.Position(call.Pos()).String()
				if key := s.info.Types[call.Args[at]].Value; key == nil {
					unknown = append(unknown, place)
				} else {
					found[strings.ReplaceAll(constant.StringVal(key), "%w", "%v")] = place
				}
			}
		}
	}
	return found, unknown
}

func (s *source) callee(call *ast.CallExpr) string {
	name, _ := call.Fun.(*ast.Ident)
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		name = selector.Sel
	}
	switch called := s.info.Uses[name].(type) {
	case *types.Func:
		return called.FullName()
	case *types.Var:
		if called.IsField() {
			return "field " + called.Name()
		}
	}
	return ""
}
