package memory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
	"reasonix/tools/disk/realpath"
	"reasonix/tools/pathname/atsign"
)

const (
	maxInstruction  = 32_000
	maxInstructions = 64_000
	maxImportDepth  = 5
	maxFiles        = 100
	maxLookups      = 1000
)

// instructionFiles are read from each folder in this order.
var instructionFiles = []string{"REASONIX.md", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "REASONIX.local.md", "AGENTS.local.md", "CLAUDE.local.md"}

// Instruction is one file of standing instructions.
type Instruction struct {
	Path string `json:"path"`
	// Label names it to the model. It is relative, so that the checkouts of one
	// project share a prompt prefix.
	Label string `json:"label"`
	Text  string `json:"text"`
	// note is for the model, on how the file was read.
	note string
}

// Instructions are the files to pin, from the most general to the most specific.
type Instructions struct {
	Files    []Instruction      `json:"files"`
	Problems []document.Problem `json:"problems"`
}

// LoadInstructions reads the Reasonix home's standing instructions, and those of
// each folder from root, the top of the repository, down to the workspace. The
// project's files are opened through open.
func LoadInstructions(home, root, workspace string, open document.Opener) Instructions {
	var all Instructions
	if Off() {
		return all
	}
	all.loadFolder(home, ofUser)
	for _, dir := range descent(root, workspace) {
		all.loadFolder(dir, ofProject(root, workspace, open))
	}
	all.bound()
	return all
}

// LoadFolder reads the instructions of one folder below the workspace.
func LoadFolder(root, workspace, dir string, open document.Opener) (own Instructions) {
	if !Off() {
		own.loadFolder(dir, ofProject(root, workspace, open))
		own.bound()
	}
	return own
}

// Prompt returns the text to pin in the system prompt, or "".
func (in Instructions) Prompt() string {
	if len(in.Files) == 0 {
		return ""
	}
	return "# Standing instructions\nFollow these. Where they disagree, the later file wins.\n" + in.Quoted()
}

// Quoted returns each file's text under its label.
func (in Instructions) Quoted() string {
	var text strings.Builder
	for _, file := range in.Files {
		fmt.Fprintf(&text, "\n<instructions from=%q>\n%s\n</instructions>\n", file.Label, file.Text)
		if file.note != "" {
			fmt.Fprintf(&text, "[%s]\n", file.note)
		}
	}
	return text.String()
}

func descent(root, workspace string) []string {
	dirs := []string{workspace}
	if relative, err := filepath.Rel(root, workspace); err == nil && filepath.IsLocal(relative) {
		for ; relative != "."; relative = filepath.Dir(relative) {
			dirs = slices.Insert(dirs, 0, filepath.Dir(dirs[0]))
		}
	}
	return dirs
}

// origin is where files come from, and what they may import.
type origin struct {
	open  document.Opener
	label func(path string) string
	// imports reports whether a file may bring in another.
	imports func(path string) bool
}

// ofProject lets a file import any other in the repository, but none such as .env.
func ofProject(root, workspace string, open document.Opener) origin {
	return origin{open, func(path string) string {
		relative, _ := filepath.Rel(workspace, path)
		return filepath.ToSlash(relative)
	}, func(path string) bool {
		return realpath.Within(realpath.Of(path), realpath.Of(root)) && !strings.HasPrefix(filepath.Base(path), ".")
	}}
}

// ofUser lets a file import Markdown from anywhere. The rest of the home holds secrets.
var ofUser = origin{
	label:   func(path string) string { return filepath.Base(path) + " (the user's, for every project)" },
	imports: func(path string) bool { _, markdown := document.Stem(path); return markdown },
}

func (in *Instructions) loadFolder(dir string, from origin) {
	entries, _ := os.ReadDir(dir) // A folder that cannot be listed has none to offer.
	for _, name := range instructionFiles {
		first, rest, _ := strings.Cut(name, "/")
		for _, entry := range entries {
			if strings.EqualFold(entry.Name(), first) && (rest != "" || !entry.IsDir()) {
				in.load(filepath.Join(dir, entry.Name(), rest), from, 0)
			}
		}
	}
}

func (in *Instructions) load(path string, from origin, depth int) {
	text, encoding, err := from.open.Decode(path)
	if err != nil && !errors.Is(err, document.ErrTooLarge) {
		// .claude need not hold a file.
		if !document.Absent(err) || filepath.Base(filepath.Dir(path)) != ".claude" {
			in.Problems = append(in.Problems, document.Failed(path, err))
		}
		return
	}
	text = strings.TrimSpace(text)
	if text == "" || len(in.Files) == maxFiles || slices.ContainsFunc(in.Files, func(f Instruction) bool { return f.Text == text }) {
		return
	}
	in.Files = append(in.Files, Instruction{path, from.label(path), text, encoding.Note()})
	if depth < maxImportDepth {
		for _, imported := range imports(text, filepath.Dir(path), from) {
			in.load(imported, from, depth+1)
		}
	}
}

// imports lists the files that text names as a message would, such as "see @docs/testing.md".
func imports(text, dir string, from origin) (paths []string) {
	home, _ := os.UserHomeDir()
	looked := 0
	for ref := range atsign.Find(text) {
		for _, reading := range ref.Readings() {
			path := filepath.Join(dir, reading.Path)
			if rest, ok := strings.CutPrefix(reading.Path, "~/"); ok {
				path = filepath.Join(home, rest)
			} else if filepath.IsAbs(reading.Path) {
				path = filepath.Clean(reading.Path)
			}
			if looked++; looked > maxLookups {
				return paths
			}
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && from.imports(path) {
				paths = append(paths, path)
				break
			}
		}
	}
	return paths
}

// bound cuts what is too long to send with every request. The most specific
// files get their share first.
func (in *Instructions) bound() {
	room := maxInstructions
	for i := range slices.Backward(in.Files) {
		file := &in.Files[i]
		limit := max(1, min(room, maxInstruction))
		length := utf8.RuneCountInString(file.Text)
		if length > limit {
			file.Text = document.Clip(file.Text, limit) + "\n[Cut here. Read the file for the rest.]"
			in.Problems = append(in.Problems, document.Problem{Path: file.Path, Reason: phrase.New("only its first %d characters are pinned; shorten it, or move detail into skills", limit)})
		}
		room -= min(length, limit)
	}
}
