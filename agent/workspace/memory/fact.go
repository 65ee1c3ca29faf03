package memory

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"reasonix/agent/workspace/npm"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

const (
	version        = 1
	maxContent     = 30_000
	maxDescription = 300
)

// Fact is one memory.
type Fact struct {
	// Name is its file's name without ".md".
	Name string `json:"name"`
	// Type is user, feedback, project or reference.
	Type  string `json:"type"`
	Scope Scope  `json:"scope"`
	// Description is its line in the index.
	Description string `json:"description"`
	Content     string `json:"content"`
	Path        string `json:"path"`
}

var types = []string{"user", "feedback", "project", "reference"}

type factHeader struct {
	Format      int    `yaml:"format"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	Type        string `yaml:"type"`
}

func readFact(scope Scope, path string) (Fact, error) {
	doc, err := document.Opener(nil).Load(path)
	if err == nil {
		err = checkVersion(doc.Word("format"))
	}
	if err != nil {
		return Fact{}, err
	}
	kind := strings.ToLower(cmp.Or(doc.Word("type"), npm.MemoryType(doc)))
	if !slices.Contains(types, kind) {
		kind = "project"
	}
	name, _ := document.Stem(filepath.Base(path))
	return Fact{name, kind, scope, doc.Summary(), doc.Body, path}, nil
}

func checkVersion(text string) error {
	if n, _ := strconv.Atoi(text); n > version {
		return phrase.Errorf("it has memory format %d, and this Reasonix reads up to %d; update Reasonix", n, version)
	}
	return nil
}

func (f Fact) encode() ([]byte, error) {
	return document.Format(factHeader{version, f.Name, f.Description, f.Type}, f.Content)
}

// normalize fills in the defaults and refuses what could not be stored.
func (f *Fact) normalize() error {
	f.Name = tidyName(f.Name)
	f.Type = strings.ToLower(cmp.Or(f.Type, "project"))
	f.Scope = Scope(strings.ToLower(string(cmp.Or(f.Scope, Project))))
	f.Content = strings.TrimSpace(f.Content)
	f.Description = cmp.Or(document.OneLine(f.Description), document.Document{Body: f.Content}.Summary())
	switch {
	case sameName(f.Name, indexFile):
		return phrase.Errorf("that name belongs to the index; choose another")
	case f.Scope != Project && f.Scope != Global:
		return phrase.Errorf("the scope must be project or global")
	case !slices.Contains(types, f.Type):
		return phrase.Errorf("the type must be one of %s", strings.Join(types, ", "))
	case f.Content == "" || strings.Contains(f.Content+f.Description, "\x00"):
		return phrase.Errorf("the content must be text, and not empty")
	case utf8.RuneCountInString(f.Content) > maxContent:
		return phrase.Errorf("the content is over %d characters; keep one fact to a memory", maxContent)
	case utf8.RuneCountInString(f.Description) > maxDescription:
		return phrase.Errorf("the description is over %d characters; move the detail to the content", maxDescription)
	}
	return nil
}

func tidyName(name string) string {
	if stem, ok := document.Stem(name); ok {
		name = stem
	}
	return strings.Join(strings.Fields(name), "-")
}

func sameName(a, b string) bool { return strings.EqualFold(tidyName(a), tidyName(b)) }

// entry is the fact's line in the index.
func (f Fact) entry() string {
	return fmt.Sprintf("- [%s](%s) — %s", f.Name, filepath.Base(f.Path), document.Clip(f.Description, maxDescription))
}
