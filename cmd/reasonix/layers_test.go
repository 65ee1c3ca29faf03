package main

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// rows is the table of docs/architecture.md. A package takes the row of its
// nearest listed parent, and an internal folder always its parent's.
var rows = map[string]int{
	"cmd":                       1,
	"cmd/reasonix/internal/tui": 2, "server": 2,
	"web": 3, "server/auth": 3, "server/remote": 3,
	"agent/host": 4, "agent/attach": 4,
	"agent/slash": 5, "agent/review": 5, "agent/checkout": 5, "agent/salvage": 5, "agent/storage": 5, "agent/settings": 5, "agent/automation": 5,
	"agent/conversation": 6,
	"agent":              7, "agent/gate": 7,
	"agent/workspace": 8,
	"agent/log":       9, "agent/kept": 9, "agent/i18n": 9, "agent/refusal": 9, "agent/markdown": 9, "agent/form": 9,
	"mcp": 10, "tools/files": 10, "tools/shell": 10, "tools/todo": 10, "tools/web": 10, "tools/browser": 10, "tools/lsp": 10,
	"providers/anthropic": 10, "providers/openai": 10, "providers/responses": 10, "providers/scripted": 10,
	"tools": 11, "providers": 11,
}

func rowOf(pkg string) int {
	for path := strings.TrimPrefix(pkg, "reasonix/"); ; path = path[:strings.LastIndex(path, "/")] {
		if row, ok := rows[path]; ok || !strings.Contains(path, "/") {
			return row
		}
	}
}

// folders may each import only those after it, even in tests.
var folders = []string{"cmd", "server", "web", "agent", "mcp", "tools", "providers"}

// pageless are the surfaces that must not lean on the page's views.
var pageless = []string{"reasonix/cmd/reasonix/internal/tui", "reasonix/server/acp"}

func folderOf(pkg string) int { return slices.Index(folders, strings.Split(pkg, "/")[1]) }

func TestImportsGoOneWay(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}} | {{join .TestImports " "}} {{join .XTestImports " "}}`, "reasonix/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		pkg, tests := fields[0], slices.Index(fields, "|")
		if rowOf(pkg) == 0 || folderOf(pkg) < 0 {
			t.Errorf("%s is in no row or no known folder", pkg)
		}
		for i, imported := range fields {
			switch {
			case !strings.HasPrefix(imported, "reasonix/"):
			case folderOf(imported) < folderOf(pkg):
				t.Errorf("%s imports %s, against the order %v", pkg, imported, folders)
			case folders[folderOf(imported)] == "web" && slices.ContainsFunc(pageless, func(root string) bool { return strings.HasPrefix(pkg, root) }):
				t.Errorf("%s shows no page, and imports %s", pkg, imported)
			case i < tests && rowOf(imported) < rowOf(pkg):
				t.Errorf("%s (row %d) imports %s (row %d)", pkg, rowOf(pkg), imported, rowOf(imported))
			}
		}
	}
}

// A feature that has no owner lands in the nearest large type, and these would be it.
func TestNothingOfTheAgentGrowsToHoldEverything(t *testing.T) {
	const mostLines = 2500
	mostMethods := map[string]int{"Conversation": 60, "Host": 25}
	method := regexp.MustCompile(`(?m)^func \(\w+ \*?(Conversation|Host)\) `)
	lines, methods := map[string]int{}, map[string]int{}
	err := filepath.WalkDir("../../agent", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		lines[filepath.Dir(path)] += bytes.Count(source, []byte("\n"))
		for _, match := range method.FindAllSubmatch(source, -1) {
			methods[string(match[1])]++
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for pkg, n := range lines {
		if n > mostLines {
			t.Errorf("%s has %d lines; split it by who owns the state", pkg, n)
		}
	}
	for name, most := range mostMethods {
		if methods[name] == 0 || methods[name] > most {
			t.Errorf("%s has %d methods; it may have %d", name, methods[name], most)
		}
	}
}
