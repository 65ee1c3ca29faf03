package skills

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
	"reasonix/tools/toolname"
)

// Skill is a named set of instructions.
type Skill struct {
	Name         string `json:"name"`
	Description  string `json:"description"`
	ArgumentHint string `json:"argumentHint,omitempty"`
	Body         string `json:"body"`
	Scope        Scope  `json:"scope"`
	// Path is its file, and Dir the folder of the files bundled with it, if it has
	// a folder of its own.
	Path string `json:"path,omitempty"`
	Dir  string `json:"dir,omitempty"`
	// Manual keeps it out of the index: it runs only when asked for by name.
	Manual bool `json:"manual,omitempty"`

	// Subagent marks a profile, whose Body instructs a subagent. The fields below
	// apply only then.
	Subagent bool   `json:"subagent,omitempty"`
	Model    string `json:"model,omitempty"`
	Effort   string `json:"effort,omitempty"`
	// Tools are the only ones that the subagent gets, unless empty.
	Tools    []string `json:"tools,omitempty"`
	ReadOnly bool     `json:"readOnly,omitempty"`
	Color    string   `json:"color,omitempty"`

	// alias is the file's or folder's name, which may differ from Name.
	alias string
	keys  []string
}

// About is Description for a person.
func (s Skill) About() phrase.Phrase {
	if s.Scope == Builtin {
		return aboutBuiltin[s.Name]
	}
	return phrase.Verbatim(s.Description)
}

// Prompt returns the instructions as the model gets them, with the arguments
// filled in. A skill's body often holds shell code, so only $ARGUMENTS expands.
func (s Skill) Prompt(arguments string) string {
	prompt := heading + s.Name + "\n"
	if s.Dir != "" {
		prompt += "Its files are in " + s.Dir + ", where its relative paths start.\n"
	}
	arguments = strings.TrimSpace(arguments)
	prompt += "\n" + strings.NewReplacer("$ARGUMENTS", arguments, "${CLAUDE_SKILL_DIR}", s.Dir).Replace(s.Body)
	if arguments != "" && !strings.Contains(s.Body, "$ARGUMENTS") {
		prompt += "\n\nArguments: " + arguments
	}
	return prompt
}

// parseSkill makes a skill of a document found under the name alias.
func parseSkill(doc document.Document, alias string) (Skill, error) {
	skill := Skill{
		Name:         slashName(alias),
		Description:  doc.Summary(),
		ArgumentHint: doc.Text("argument-hint"),
		Body:         cmp.Or(doc.Body, doc.Text("description")),
		Manual:       strings.EqualFold(doc.Word("invocation"), "manual") || doc.Bool("disable-model-invocation"),
		Subagent:     strings.EqualFold(doc.Word("runAs"), "subagent") || strings.EqualFold(doc.Word("context"), "fork"),
		Model:        doc.Word("model"),
		Effort:       doc.Word("effort"),
		ReadOnly:     doc.Bool("read-only"),
		Color:        doc.Word("color"),
		alias:        slashName(alias),
		keys:         doc.Keys(),
	}
	if name := slashName(doc.Word("name")); document.CheckName(name) == nil {
		skill.Name = name
	}
	// Claude Code's short names for models name none of the user's providers.
	if slices.Contains([]string{"inherit", "sonnet", "opus", "haiku"}, skill.Model) {
		skill.Model = ""
	}
	for _, tool := range slices.Concat(doc.List("allowed-tools"), doc.List("tools")) {
		// One with a specifier, such as Bash(git:*), is left to match no tool, since the bare name would allow more.
		if tool, _ = toolname.Resolve(tool); !slices.Contains(skill.Tools, tool) {
			skill.Tools = append(skill.Tools, tool)
		}
	}
	if skill.Body == "" {
		return skill, phrase.Errorf("it is empty; write the instructions below the frontmatter")
	}
	return skill, nil
}

// slashName makes a name typeable after a slash.
func slashName(name string) string { return strings.Join(strings.Fields(name), "-") }

func (f folder) loadSkill(path, alias string) (Skill, error) {
	doc, err := f.open.Load(path)
	if err != nil {
		return Skill{}, err
	}
	skill, err := parseSkill(doc, alias)
	skill.Scope, skill.Path = f.scope, path
	skill.Subagent = skill.Subagent || f.scope != Custom && filepath.Base(f.path) == "agents"
	return skill, err
}

const heading = "# Skill: "

// NameIn is the name of the skill whose Prompt a text is, or "".
func NameIn(text string) string {
	rest, isSkill := strings.CutPrefix(text, heading)
	if name, _, _ := strings.Cut(rest, "\n"); isSkill {
		return name
	}
	return ""
}
