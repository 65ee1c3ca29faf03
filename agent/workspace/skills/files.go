package skills

import (
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/refusal"
	"reasonix/tools/disk/document"
	"reasonix/tools/disk/realpath"
)

// Kind is skills or commands, as their folders are named.
type Kind string

// The kinds.
const (
	SkillFiles   Kind = "skills"
	CommandFiles Kind = "commands"
)

// File is one of a Kind. One that could not be loaded has only its Path.
type File struct {
	Name, Path string
	Scope      Scope
	// Dir is the folder that a skill has to itself, if it has one.
	Dir string
}

// Files lists all of a kind: in use, shadowed or not loaded.
func (s Sources) Files(kind Kind) (files []File) {
	var problems []document.Problem
	if s.Disabled = nil; kind == CommandFiles {
		found := LoadCommands(s)
		for _, c := range slices.Concat(found.Commands, found.Shadowed) {
			files = append(files, File{Name: c.Name, Path: c.Path, Scope: c.Scope})
		}
		problems = found.Problems
	} else {
		found := Load(s)
		for _, skill := range slices.Concat(found.Skills, found.Shadowed) {
			files = append(files, File{skill.Name, skill.Path, skill.Scope, skill.Dir})
		}
		problems = found.Problems
	}
	for _, problem := range problems {
		files = append(files, File{Path: problem.Path})
	}
	return slices.DeleteFunc(files, func(f File) bool { _, markdown := document.Stem(f.Path); return !markdown })
}

// Place returns where a new file of a name goes, in the scope Project or Global.
func (s Sources) Place(kind Kind, scope Scope, name string) (string, error) {
	if err := document.CheckName(name); err != nil {
		return "", refusal.Invalid.Mark(err)
	}
	for _, other := range s.Files(kind) {
		if other.Scope == scope && strings.EqualFold(other.Name, name) {
			return "", refusal.Conflict.Errorf("%w by %s", ErrExists, other.Path)
		}
	}
	folder := filepath.Join(s.Home, string(kind))
	if scope == Project {
		folder = filepath.Join(s.Workspace, ".reasonix", string(kind))
	}
	if kind == CommandFiles {
		return filepath.Join(folder, name+".md"), nil
	}
	return filepath.Join(folder, name, "SKILL.md"), nil
}

// InProject reports whether a file is among those that the agent can write.
func (s Sources) InProject(path string) bool {
	return !realpath.Within(path, s.Home) && slices.ContainsFunc([]string{s.Workspace, s.Root}, func(top string) bool { return top != "" && realpath.Within(path, top) })
}

// CheckPlace refuses a file that a link in the project leads to.
func (s Sources) CheckPlace(path string) error {
	if !s.InProject(path) {
		return nil
	}
	return s.checkPlace(Skill{Scope: Project, Path: path})
}

// Check says why a text would not load as a file of this kind.
func (kind Kind) Check(text string) error {
	doc, err := document.Parse(text)
	if err == nil && kind == CommandFiles {
		err = checkCommand(doc)
	} else if err == nil {
		_, err = parseSkill(doc, "")
	}
	return refusal.Invalid.Mark(err)
}
