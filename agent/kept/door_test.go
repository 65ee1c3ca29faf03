package kept

import (
	"errors"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// besideTheDoor lists the files and folders that may overwrite or remove by themselves.
var besideTheDoor = map[string][]string{
	"the door, and the safe write that it uses": {"agent/kept/", "tools/disk/"},
	"changes that run inside Store.Do": {
		"agent/automation/", "agent/settings/documents.go", "agent/settings/hooks.go", "agent/host/delete.go", "agent/workspace/config/edit.go", "agent/workspace/memory/", "agent/workspace/skills/profile.go",
		"agent/workspace/git/conflict.go", "agent/workspace/git/holdings.go", "agent/workspace/git/merge.go", "agent/workspace/git/revert.go",
		"agent/review/arrange.go", "cmd/reasonix/serve_service.go",
	},
	"the agent's writes, which checkpoints keep, and their undoing": {"tools/files/save.go", "agent/workspace/checkpoint/", "agent/workspace/internal/confined/"},
	"taking back what was made a moment ago":                        {"agent/workspace/git/commit.go", "agent/workspace/git/draft.go", "agent/workspace/git/worktree.go", "tools/sandbox/", "tools/browser/launch.go", "cmd/reasonix/internal/doctor/machine.go"},
	"Reasonix's own records, caches and logins": {
		"agent/conversation/turn/scratch.go", "agent/host/workspaces.go", "agent/log/internal/memo/", "agent/log/search/folder.go", "agent/log/store/", "agent/storage/", "agent/workspace/secrets.go", "agent/workspace/trust/", "agent/workspace/veil/", "agent/workspace/git/courier/", "agent/checkout/checkout.go",
		"mcp/cache.go", "mcp/internal/oauth/", "server/auth/", "server/push/store.go", "server/internal/once/shelf.go", "tools/secret/credential/copy.go", "cmd/reasonix/serve_start.go", "cmd/reasonix/internal/release/install.go",
	},
	"words that it only looks for":                                    {"tools/shell/withheld.go"},
	"refs that only mirror a remote's, and what lies in a satchel":    {"agent/workspace/git/remote/describe.go", "agent/workspace/git/remote/lfs.go", "agent/workspace/git/remote/push.go", "agent/workspace/git/remote/person.go"},
	"a confined server's own /tmp":                                    {"agent/workspace/confine.go"},
	"moves of a checkout, which git refuses where work would be lost": {"agent/workspace/git/move.go", "agent/workspace/git/hands.go"},
	"not in the binary":                                               {"cmd/reasonix/internal/browser/", "cmd/reasonix/internal/dist/", "cmd/reasonix/internal/live/", "cmd/reasonix/internal/notices/gather/", "cmd/reasonix/internal/rig/", "providers/catalogue/generate/", "web/markdown/highlight/pack/"},
}

// destroyers are functions that can destroy a file, and gitVerbs what makes git do so.
var (
	destroyers = []string{
		"os.Remove", "os.RemoveAll", "os.Rename", "os.WriteFile", "os.Create", "os.Truncate", "os.O_TRUNC", "(*os.File).Truncate",
		"(*os.Root).Remove", "(*os.Root).RemoveAll", "(*os.Root).Rename", "(*os.Root).WriteFile", "(*os.Root).Create",
		"reasonix/tools/disk.Replace", "reasonix/agent/kept.RemoveAll",
	}
	gitVerbs = []string{"reset", "clean", "restore", "checkout", "switch", "rm", "stash", "update-ref", "merge", "rebase", "pull", "gc", "prune", "--force", "--amend", "-D"}
)

// module is the code for every system, without tests, checked for types as far as that goes with only os.
type module struct {
	positions *token.FileSet
	files     map[string][]*ast.File
	packages  map[string]*types.Package
	info      types.Info
}

func (m *module) Import(pkg string) (_ *types.Package, err error) {
	switch {
	case m.packages[pkg] != nil:
	case pkg == "os":
		m.packages[pkg], err = importer.ForCompiler(m.positions, "gc", compiled).Import(pkg)
	case m.files[pkg] == nil:
		err = errors.New("not of this module")
	default:
		m.packages[pkg], _ = (&types.Config{Importer: m, Error: func(error) {}}).Check(pkg, m.positions, m.files[pkg], &m.info)
	}
	return m.packages[pkg], err
}

func compiled(pkg string) (io.ReadCloser, error) {
	file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", pkg).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
}

// destruction returns, by file, the first thing in it that can destroy.
func destruction(t *testing.T, source fs.FS) map[string]string {
	m := &module{token.NewFileSet(), map[string][]*ast.File{}, map[string]*types.Package{}, types.Info{Uses: map[*ast.Ident]types.Object{}}}
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.') {
			return fs.SkipDir
		} else if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") {
			return err
		}
		code, _ := fs.ReadFile(source, name)
		file, err := parser.ParseFile(m.positions, name, code, parser.SkipObjectResolution)
		pkg := path.Join("reasonix", path.Dir(name))
		m.files[pkg] = append(m.files[pkg], file)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	for pkg, files := range m.files {
		m.Import(pkg)
		for _, file := range files {
			if what := m.destroyer(file); what != "" {
				found[m.positions.File(file.Pos()).Name()] = what
			}
		}
	}
	return found
}

func (m *module) destroyer(file *ast.File) string {
	runsGit, verb := strings.Contains(m.positions.File(file.Pos()).Name(), "/git/"), ""
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.BasicLit:
			word := strings.Trim(node.Value, `"`)
			if runsGit = runsGit || word == "git"; slices.Contains(gitVerbs, word) {
				verb = word
			}
		case *ast.Ident:
			name := ""
			switch used := m.info.Uses[node].(type) {
			case *types.Func:
				name = used.FullName()
			case *types.Const:
				name = "os." + used.Name()
			}
			if slices.Contains(destroyers, name) {
				return name
			}
		}
	}
	if runsGit && verb != "" {
		return "git " + verb
	}
	return ""
}

func TestNothingElseOverwritesOrRemoves(t *testing.T) {
	t.Parallel()
	found := destruction(t, os.DirFS("../.."))
	for _, place := range slices.Concat(slices.Collect(maps.Values(besideTheDoor))...) {
		before := len(found)
		if maps.DeleteFunc(found, func(file, _ string) bool { return strings.HasPrefix(file, place) }); len(found) == before {
			t.Errorf("%s destroys nothing, so take it off the list", place)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(found)) {
		t.Errorf("%s uses %s; put the change through Store.Do, and add the file to besideTheDoor under its reason", file, found[file])
	}
}

func TestDestructionIsFoundHoweverItIsWritten(t *testing.T) {
	t.Parallel()
	found := destruction(t, fstest.MapFS{
		"a/root.go":      {Data: []byte(`package a; import "os"; func Open() *os.Root`)},
		"b/value.go":     {Data: []byte(`package b; import system "os"; var drop = system.RemoveAll`)},
		"b/method.go":    {Data: []byte(`package b; import "reasonix/a"; func f() { a.Open().Rename("x", "y") }`)},
		"b/f_windows.go": {Data: []byte(`package b; import "os"; func g() { os.OpenFile("x", os.O_WRONLY|os.O_TRUNC, 0) }`)},
		"b/command.go":   {Data: []byte(`package b; import "os/exec"; func h() { exec.Command("git", "reset") }`)},
		"b/harmless.go":  {Data: []byte(`package b; type list []int; func (list) Remove(string) {}; func i(l list) { l.Remove("reset") }`)},
	})
	if got := slices.Sorted(maps.Keys(found)); !slices.Equal(got, []string{"b/command.go", "b/f_windows.go", "b/method.go", "b/value.go"}) {
		t.Errorf("found %v", found)
	}
}
