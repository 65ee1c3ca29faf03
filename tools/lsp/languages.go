package lsp

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/disk"
)

// language is a language server with what it takes to run it well.
type language struct {
	// programs are its names, the usual one first.
	programs  []string
	args, env []string
	// output is the variable that moves what it builds out of the workspace, where it cannot write.
	output string
	// ids has the protocol's name for the language of each extension.
	ids map[string]string
	// projects are the files of which one, in a file's folder or above, says how it is built.
	// Without one a server guesses, and its errors are noise.
	projects []string
	// watched are further files that the server must hear of.
	watched []string
	// installs are patterns for what changes when packages are installed. The server starts anew then.
	installs []string
	// options are sent as it starts, and settings after that.
	options  string
	settings func(root string) json.RawMessage
	// blank, if set, gives the text that stands for a new file before it was there.
	blank func(text string) string
	// loads is set for a server that answers wrongly until it has said that it is ready.
	loads bool
}

const nodeHeap = "NODE_OPTIONS=--max-old-space-size=1536"

var languages = []*language{
	{
		programs: []string{"gopls"}, env: []string{"GOMEMLIMIT=1GiB"}, ids: map[string]string{".go": "go"},
		projects: []string{"go.mod", "go.work"}, watched: []string{"go.sum"}, installs: []string{"vendor/modules.txt"},
		// Errors are asked for, so none need be worked out unasked. These analyzers only warn,
		// and would read every dependency to do so.
		options: `{"pullDiagnostics":true,"diagnosticsDelay":"1h","diagnosticsTrigger":"Save","staticcheck":false,"telemetryPrompt":false,"analyses":{"printf":false,
			"lostcancel":false,"nilness":false,"unusedwrite":false,"deprecated":false,"gofix":false,"inline":false,"yield":false}}`,
		blank: packageClause,
	},
	{
		programs: []string{"typescript-language-server"}, args: []string{"--stdio"}, env: []string{nodeHeap},
		ids: map[string]string{
			".ts": "typescript", ".mts": "typescript", ".cts": "typescript", ".tsx": "typescriptreact",
			".js": "javascript", ".mjs": "javascript", ".cjs": "javascript", ".jsx": "javascriptreact",
		},
		projects: []string{"tsconfig.json", "jsconfig.json", "package.json"},
		installs: []string{"tsconfig*.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"},
		options:  `{"disableAutomaticTypingAcquisition":true,"tsserver":{"useSyntaxServer":"never"}}`,
	},
	{
		programs: []string{"pyright-langserver", "basedpyright-langserver"}, args: []string{"--stdio"}, env: []string{nodeHeap},
		ids:      map[string]string{".py": "python", ".pyi": "python"},
		installs: []string{"pyrightconfig.json", "pyproject.toml", ".venv/lib/*/site-packages", "venv/lib/*/site-packages"},
		settings: pythonSettings,
	},
	{
		programs: []string{"rust-analyzer"}, ids: map[string]string{".rs": "rust"},
		env: []string{"RUST_BACKTRACE=0"}, output: "CARGO_TARGET_DIR",
		projects: []string{"Cargo.toml", "rust-project.json"}, installs: []string{"Cargo.toml", "*/Cargo.toml", "*/*/Cargo.toml"},
		options: `{"checkOnSave":false,"cachePriming":{"enable":false}}`, loads: true,
	},
	{
		programs: []string{"clangd"}, args: []string{"--use-dirty-headers", "--clang-tidy=false", "--log=error", "-j=2"},
		ids:      map[string]string{".c": "c", ".h": "c", ".cc": "cpp", ".cpp": "cpp", ".cxx": "cpp", ".hh": "cpp", ".hpp": "cpp", ".hxx": "cpp"},
		projects: []string{"compile_commands.json", "build/compile_commands.json", "compile_flags.txt", ".clangd"},
	},
}

func languageOf(path string) *language {
	if i := slices.IndexFunc(languages, func(l *language) bool { return l.id(path) != "" }); i >= 0 {
		return languages[i]
	}
	return nil
}

func (l *language) name() string          { return l.programs[0] }
func (l *language) id(path string) string { return l.ids[strings.ToLower(filepath.Ext(path))] }

// watches reports whether the server must hear of changes to a file of this name.
func (l *language) watches(name string) bool {
	return l.id(name) != "" || slices.Contains(l.projects, name) || slices.Contains(l.watched, name)
}

// installed returns the server's program, or "". The project's own comes first, and last the
// folders that installers use, which a service's PATH lacks.
func (l *language) installed(root string) string {
	home, _ := os.UserHomeDir()
	for _, name := range l.programs {
		for _, candidate := range []string{
			filepath.Join(root, "node_modules/.bin", name), filepath.Join(root, ".venv/bin", name), filepath.Join(root, "venv/bin", name), name,
			filepath.Join(home, "go/bin", name), filepath.Join(home, ".cargo/bin", name), filepath.Join(home, ".local/bin", name),
		} {
			if path, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(path) {
				return path
			}
		}
	}
	return ""
}

// builds reports whether a file under root belongs to a project.
func (l *language) builds(root, path string) bool {
	for dir := filepath.Dir(path); len(l.projects) > 0; dir = filepath.Dir(dir) {
		if slices.ContainsFunc(l.projects, func(name string) bool { return disk.Exists(filepath.Join(dir, name)) }) {
			break
		} else if dir == filepath.Dir(dir) || len(dir) <= len(root) && disk.Exists(filepath.Join(dir, ".git")) {
			return false
		}
	}
	return true
}

// packageClause is a Go file up to its package's name. An empty one is a syntax error, which
// would hide the package's other errors.
func packageClause(text string) string {
	end := 0
	for line := range strings.Lines(text) {
		if end += len(line); strings.HasPrefix(line, "package ") {
			return text[:end]
		}
	}
	return ""
}

func pythonSettings(root string) json.RawMessage {
	var settings struct {
		Python struct {
			Path string `json:"pythonPath,omitempty"`
		} `json:"python"`
	}
	for _, name := range []string{"venv/bin/python", ".venv/Scripts/python.exe", ".venv/bin/python"} {
		// The link to an interpreter outlasts the interpreter.
		path := filepath.Join(root, name)
		if _, err := os.Stat(path); err == nil {
			settings.Python.Path = path
		}
	}
	text, _ := json.Marshal(settings) // it holds one string
	return text
}
