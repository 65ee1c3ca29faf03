package skills

import (
	"path/filepath"
	"slices"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

// Command is a prompt that a person sends by typing its name after a slash.
type Command struct {
	// Name has a colon for each subfolder: git/sync.md is "git:sync".
	Name         string `json:"name"`
	Description  string `json:"description"`
	ArgumentHint string `json:"argumentHint,omitempty"`
	Body         string `json:"body"`
	Scope        Scope  `json:"scope"`
	Path         string `json:"path"`
}

// Commands is the custom commands that were found.
type Commands struct {
	// Commands are in order of precedence, then of file name.
	Commands []Command `json:"commands"`
	// Shadowed lost to another of the same name.
	Shadowed []Command          `json:"shadowed"`
	Problems []document.Problem `json:"problems"`
}

// LoadCommands finds the custom commands. A bad file becomes a Problem.
func LoadCommands(sources Sources) *Commands {
	c := &Commands{}
	for _, f := range sources.folders("commands", nil) {
		c.load(f, &scan{map[string]bool{}, &c.Problems}, nil)
	}
	return c
}

// Find returns a command by name, in any letter case. The subfolders may be left
// out where only one command has that file name.
func (c *Commands) Find(name string) (Command, bool) {
	name = strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(name, "/"), "/", ":"))
	var short []Command
	for _, command := range c.Commands {
		if full := strings.ToLower(command.Name); full == name {
			return command, true
		} else if strings.HasSuffix(full, ":"+name) {
			short = append(short, command)
		}
	}
	if len(short) != 1 {
		return Command{}, false
	}
	return short[0], true
}

func (c *Commands) load(f folder, scan *scan, under []string) {
	dir := filepath.Join(f.path, filepath.Join(under...))
	files, folders := scan.list(dir)
	for _, file := range files {
		if stem, ok := document.Stem(file); ok {
			c.add(f, filepath.Join(dir, file), slashName(strings.Join(append(slices.Clip(under), stem), ":")))
		}
	}
	for _, name := range folders {
		if len(under) < maxDepth {
			c.load(f, scan, append(slices.Clip(under), name))
		}
	}
}

func checkCommand(doc document.Document) error {
	if doc.Body == "" {
		return phrase.Errorf("it is empty; write the prompt below the frontmatter")
	}
	return nil
}

func (c *Commands) add(f folder, path, name string) {
	doc, err := f.open.Load(path)
	if err == nil {
		err = checkCommand(doc)
	}
	command := Command{name, doc.Summary(), doc.Text("argument-hint"), doc.Body, f.scope, path}
	switch {
	case err != nil:
		c.Problems = append(c.Problems, document.Failed(path, err))
	case slices.ContainsFunc(c.Commands, func(other Command) bool { return strings.EqualFold(other.Name, name) }):
		c.Shadowed = append(c.Shadowed, command)
	default:
		c.Commands = append(c.Commands, command)
	}
}
