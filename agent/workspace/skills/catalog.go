package skills

import (
	"embed"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
)

//go:embed builtin/*.md
var builtin embed.FS

// aboutBuiltin describes those profiles, here so that the words have keys.
var aboutBuiltin = map[string]phrase.Phrase{
	"explore":  phrase.New("Finds where and how something is done in the code."),
	"research": phrase.New("Answers a technical question from the code and the web."),
	"review":   phrase.New("Reviews changes for bugs and security faults."),
}

// Catalog is the skills that were found.
type Catalog struct {
	// Skills are in order of precedence, then of file name.
	Skills []Skill `json:"skills"`
	// Shadowed lost to another of the same name.
	Shadowed []Skill            `json:"shadowed"`
	Problems []document.Problem `json:"problems"`
}

// Load finds the skills and profiles. A bad file becomes a Problem.
func Load(sources Sources) *Catalog {
	c := &Catalog{}
	var found []Skill
	// Claude Code keeps its subagent profiles in "agents".
	folders := slices.Concat(sources.folders("skills", sources.Paths), sources.folders("agents", nil))
	precedence := []Scope{Project, Custom, Global}
	slices.SortStableFunc(folders, func(a, b folder) int { return slices.Index(precedence, a.scope) - slices.Index(precedence, b.scope) })
	for _, f := range folders {
		found = append(found, f.skills(&scan{map[string]bool{}, &c.Problems}, f.path, 0)...)
	}
	taken := map[string]bool{}
	for _, skill := range append(found, builtinProfiles()...) {
		switch name := strings.ToLower(skill.Name); {
		case slices.ContainsFunc(sources.Disabled, skill.named):
		case taken[name]:
			c.Shadowed = append(c.Shadowed, skill)
		default:
			taken[name] = true
			c.Skills = append(c.Skills, skill)
		}
	}
	return c
}

// Find returns a skill by its name or its file's, in any letter case.
func (c *Catalog) Find(name string) (Skill, bool) {
	name = slashName(strings.TrimPrefix(name, "/"))
	i := slices.IndexFunc(c.Skills, func(s Skill) bool { return s.named(name) })
	if i < 0 {
		i = slices.IndexFunc(c.Skills, func(s Skill) bool { return strings.EqualFold(s.alias, name) })
	}
	if i < 0 {
		return Skill{}, false
	}
	return c.Skills[i], true
}

// Profiles returns the skills that run as subagents.
func (c *Catalog) Profiles() []Skill {
	return slices.DeleteFunc(slices.Clone(c.Skills), func(s Skill) bool { return !s.Subagent })
}

func (s Skill) named(name string) bool { return strings.EqualFold(s.Name, name) }

// skills loads dir as one skill, if it has a SKILL.md, or else as a group.
func (f folder) skills(scan *scan, dir string, depth int) []Skill {
	var found []Skill
	load := func(file, alias, bundle string) {
		path := filepath.Join(dir, file)
		skill, err := f.loadSkill(path, alias)
		skill.Dir = bundle
		if err != nil {
			*scan.problems = append(*scan.problems, document.Failed(path, err))
		} else if bundle != "" || depth == 0 || slices.Contains(skill.keys, "description") {
			// In a subfolder, Markdown without a description is just a document.
			found = append(found, skill)
		}
	}
	files, folders := scan.list(dir)
	main := slices.IndexFunc(files, func(name string) bool { return strings.EqualFold(name, "SKILL.md") })
	// Of the roots, only one that the user named can itself be a skill's folder.
	if main >= 0 && (depth > 0 || f.scope == Custom) {
		load(files[main], filepath.Base(dir), dir)
		return found
	}
	for _, name := range folders {
		if depth < maxDepth {
			found = append(found, f.skills(scan, filepath.Join(dir, name), depth+1)...)
		}
	}
	for _, file := range files {
		if stem, ok := document.Stem(file); ok && !strings.EqualFold(stem, "README") {
			load(file, stem, "")
		}
	}
	return found
}

// builtinProfiles ignores errors: the files are compiled in, and tested.
func builtinProfiles() []Skill {
	var profiles []Skill
	for _, name := range slices.Sorted(maps.Keys(aboutBuiltin)) {
		text, _ := builtin.ReadFile("builtin/" + name + ".md")
		doc, _ := document.Parse(string(text))
		profile, _ := parseSkill(doc, name)
		profile.Scope, profile.Description = Builtin, aboutBuiltin[name].String()
		profiles = append(profiles, profile)
	}
	return profiles
}
