package trust

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/script"
)

// maxMatches bounds the files taken from one pattern or folder.
const maxMatches = 200

// names collects the words of an item that could be paths.
type names struct {
	words []string
	// folders are those that the item changes into.
	folders []string
	// outputs are the files that it writes itself, and code those that it runs.
	outputs, code []string
}

// isData reports whether a word names a log, a database or the item's own output.
// These change whenever it runs, which must not count against it.
func (n *names) isData(word string) bool {
	kept := slices.Contains([]string{".log", ".jsonl", ".db", ".sqlite", ".sqlite3"}, filepath.Ext(word))
	return (kept || slices.Contains(n.outputs, word)) && !slices.Contains(n.code, word)
}

// namedPaths lists, in order, the files that an item could mean, whether or not
// they exist, with its data apart. What those load in turn is not followed.
func namedPaths(item Item, workspace, top string) (named, data []string) {
	var n names
	if item.Command != "" {
		n.command(append(script.Command{item.Command}, item.Args...))
		n.script(item.Command)
	}
	for _, arg := range item.Args {
		if strings.ContainsAny(arg, " \n") {
			n.script(arg)
		}
	}
	for _, value := range item.Env {
		n.words = append(append(n.words, value), strings.Fields(value)...)
	}
	bases := []string{workspace}
	if dir := item.Env["PWD"]; filepath.IsAbs(dir) {
		bases = append(bases, dir)
	}
	for _, folder := range n.folders {
		bases = append(bases, resolve(folder, bases, top)...)
		bases = bases[:min(len(bases), maxMatches)]
	}
	for _, word := range slices.Concat(n.words, n.outputs) {
		paths := resolve(word, bases, top)
		if _, value, ok := strings.Cut(word, "="); ok {
			paths = append(paths, resolve(value, bases, top)...)
		}
		if n.isData(word) {
			data = append(data, paths...)
		} else {
			named = append(named, paths...)
		}
	}
	slices.Sort(named)
	slices.Sort(data)
	return slices.Compact(named), slices.Compact(data)
}

func (n *names) script(text string) {
	s := script.Parse(text)
	for _, c := range s.Runs {
		n.command(c)
	}
	for _, c := range s.Written {
		for i := 0; i < len(c) && strings.Contains(c[i], "="); i++ {
			n.words = append(n.words, c[i])
		}
	}
	for _, file := range s.Files {
		if file.Writes {
			n.outputs = append(n.outputs, file.Path)
		} else {
			n.words = append(n.words, file.Path)
		}
	}
	n.words = slices.Concat(n.words, s.Items, strings.Fields(strings.NewReplacer(`"`, "", "'", "", `\`, "/").Replace(s.Unread)))
}

func (n *names) command(c script.Command) {
	if strings.ContainsAny(c[0], `/\`) {
		n.words = append(n.words, c[0])
	} else if program, _ := exec.LookPath(c[0]); program != "" {
		n.words = append(n.words, program) // PATH may lead into a virtual environment
	}
	operands := slices.DeleteFunc(slices.Clone(c[1:]), script.IsOption)
	if n.code = append(n.code, c[0]); c.RunsAnything() && len(operands) > 0 {
		n.code = append(n.code, operands[0])
	}
	switch c.Program() {
	case "echo", "printf", "exit", "touch", "mkdir", "rm", "test", "[":
		// These read no code.
	case "tee":
		n.outputs = append(n.outputs, operands...)
	case "cd", "pushd":
		n.folders = append(n.folders, c[1:]...)
	default:
		for i := 1; i < len(c); i++ {
			if slices.Contains([]string{"-C", "--directory", "--cwd", "--prefix", "--project"}, c[i-1]) {
				n.folders = append(n.folders, c[i])
			}
		}
		n.words = slices.Concat(n.words, c[1:], implied(c, operands))
	}
}

// implied lists the files that well-known programs run without being given a path.
func implied(c script.Command, operands []string) []string {
	if len(operands) > 1 && slices.Contains([]string{"run", "exec"}, operands[0]) {
		operands = operands[1:]
	}
	first := ""
	if len(operands) > 0 {
		first = operands[0]
	}
	switch strings.TrimRight(c.Program(), "0123456789.") {
	case "make":
		return []string{"GNUmakefile", "makefile", "Makefile"}
	case "just":
		return []string{"justfile", "Justfile"}
	case "npm", "pnpm", "yarn":
		return []string{"package.json", ".npmrc"}
	case "npx", "bunx":
		return []string{"node_modules/.bin/" + first, "node_modules/" + first + "/package.json", ".npmrc"}
	case "node", "bun", "deno", "tsx":
		return []string{first + ".js", first + ".ts", first + "/index.js", first + "/package.json"}
	case "python":
		module := strings.ReplaceAll(first, ".", "/")
		return []string{module + ".py", module + "/__init__.py", module + "/__main__.py"}
	case "go":
		if slices.Contains(c, "run") {
			return []string{first + "/*.go"}
		}
	}
	return nil
}

// resolve returns the paths that a word could stand for. An unknown start, such
// as $PROJECT_DIR, is taken as the workspace or the top of its repository.
func resolve(word string, bases []string, top string) []string {
	if i := strings.LastIndex(word, script.Unknown); i >= 0 {
		word = strings.TrimLeft(word[i+len(script.Unknown):], "/")
		if top != "" {
			bases = append(slices.Clip(bases), top)
		}
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(word, "~/") {
		word = home + word[1:]
	}
	if word == "" || script.IsOption(word) || len(word) > 1024 || strings.Contains(word, "\n") {
		return nil
	}
	if word = strings.TrimPrefix(word, "file://"); filepath.IsAbs(word) {
		bases = []string{""}
	}
	var paths []string
	for _, base := range bases {
		paths = append(paths, filepath.Join(base, word))
		if strings.ContainsAny(word, "*?[") {
			matches, _ := filepath.Glob(filepath.Join(base, word))
			paths = append(paths, matches[:min(len(matches), maxMatches)]...)
		}
	}
	return paths
}
