package slash

import (
	"cmp"
	"strings"

	"reasonix/agent/markdown"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/providers/phrase"
	"reasonix/tools/spelling"
)

// The commands for hooks and skills.

func listHooks(in invocation) (receipt, error) {
	if in.args != "" && in.args != "list" && in.args != "reload" {
		return receipt{}, refusal.Invalid.Errorf("/hooks takes no %q; use /hooks or /hooks reload", in.args)
	}
	s, err := in.c.Setup()
	if err != nil {
		return receipt{}, err
	}
	var list listing
	for _, hook := range s.Hooks() {
		line := phrase.Verbatim(string(hook.Event))
		if hook.Match != "" {
			line = phrase.New("%s for %s", line, code(hook.Match))
		}
		line = phrase.New("%s runs %s (%s at most, from %s)", line, code(workspace.HookLine(hook.Hook)), hook.Timeout, code(hook.Source))
		if hook.Waiting {
			line = phrase.New("%s. **It does not run** until you accept it, on the page or with `reasonix trust`.", line)
		} else if hook.Confined {
			line = phrase.New("%s, in the sandbox until you accept it", line)
		}
		list.add(line)
	}
	var reloaded phrase.Phrase
	if in.args == "reload" {
		reloaded = phrase.New("Hooks were read again, for the next turn: %d loaded, %d skipped.", len(list), len(s.HookProblems))
	}
	none := phrase.New("There are no hooks. They are set in `.reasonix/settings.json`, and in `settings.json` in the Reasonix home.")
	return say(paragraphs(reloaded, list.or(none), skipped(s.HookProblems))), nil
}

func listSkills(in invocation) (receipt, error) {
	s, err := in.c.Setup()
	if err != nil {
		return receipt{}, err
	}
	var list listing
	for _, skill := range s.Skills().Skills {
		kind := phrase.Verbatim("(" + string(skill.Scope) + ")")
		if skill.Subagent {
			kind = phrase.New("(%s, subagent)", skill.Scope)
		}
		list.add(code(skill.Name), kind, skill.About().Edit(brief))
	}
	return say(paragraphs(list.or(phrase.New("There are no skills. Put one in `.reasonix/skills/NAME/SKILL.md`.")), skipped(s.Skills().Problems))), nil
}

func runSkill(in invocation) (receipt, error) {
	if in.args == "" {
		return listSkills(in)
	}
	s, err := in.c.Setup()
	if err != nil {
		return receipt{}, err
	}
	name, args := firstWord(in.args)
	skill, ok := s.Skills().Find(name)
	switch verb := strings.ToLower(name); {
	case ok: // A skill keeps its name, even if that is list or show.
		return in.submitSkill(skill, args)
	case verb == "list" || verb == "show" && args == "":
		return listSkills(in)
	case verb == "show":
		name, _ = firstWord(args)
		if skill, ok = s.Skills().Find(name); ok {
			head := phrase.Join(" ", code(skill.Name), phrase.Verbatim("("+markdown.Code(cmp.Or(skill.Path, string(skill.Scope)))+")"), skill.About().Edit(brief))
			return say(paragraphs(head, phrase.Verbatim(markdown.Fenced("", skill.Body)))), nil
		}
	}
	names := []string{"list", "show"}
	for _, skill := range s.Skills().Skills {
		names = append(names, skill.Name)
	}
	if nearest := spelling.Nearest(name, names); nearest != "" && nearest != name {
		return receipt{}, refusal.Invalid.Errorf("there is no skill %q; did you mean %s?", name, nearest)
	}
	return receipt{}, refusal.Invalid.Errorf("there is no skill %q; /skills lists them, with the files that were skipped", name)
}
