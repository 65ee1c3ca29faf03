package slash

import (
	"strings"

	"reasonix/agent/markdown"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/memory"
	"reasonix/providers/phrase"
)

func remembered(in invocation) (receipt, error) {
	verb, rest := firstWord(in.args)
	if verb = strings.ToLower(verb); verb == "" || verb == "list" {
		return listMemory(in.c.Workspace.Knowledge()), nil
	}
	if verb == "forget" {
		verb = "delete"
	}
	name, text := firstWord(rest)
	if name == "" || verb != "show" && verb != "edit" && verb != "delete" || verb == "delete" && text != "" {
		return receipt{}, refusal.Invalid.Errorf("use /memory, /memory show NAME, /memory edit NAME TEXT or /memory forget NAME")
	}
	var scope memory.Scope
	if before, after, ok := strings.Cut(name, "/"); ok && (before == string(memory.Global) || before == string(memory.Project)) {
		scope, name = memory.Scope(before), after
	}
	facts := in.c.Workspace.MemoryOf(in.c.ID())
	fact, err := facts.Read(scope, name)
	switch {
	case err != nil:
		return receipt{}, err
	case verb == "delete":
		return say(phrase.New("Deleted %s.", factName(fact))), facts.Delete(in.ctx, fact.Scope, fact.Name)
	case verb == "edit" && text == "":
		return receipt{}, refusal.Invalid.Errorf("give the new text after the name, or edit %s", fact.Path)
	case verb == "edit":
		fact.Content = text
		_, err = facts.Save(in.ctx, fact)
		return say(phrase.New("Saved %s.", factName(fact))), err
	}
	head := phrase.New("%s (%s, in %s) %s", factName(fact), blurb(fact.Type), code(fact.Path), blurb(fact.Description))
	return say(paragraphs(head, phrase.Verbatim(markdown.Fenced("", fact.Content)))), nil
}

func factName(fact memory.Fact) phrase.Phrase { return code(string(fact.Scope) + "/" + fact.Name) }

func listMemory(known workspace.Knowledge) receipt {
	if known.Off {
		return say(phrase.New("Memory is switched off by `REASONIX_MEMORY`."))
	}
	var list listing
	for _, fact := range known.Facts {
		list.add(factName(fact), blurb(fact.Description))
	}
	for _, file := range known.Instructions {
		list.add(phrase.New("Standing instructions in %s", code(file.Path)))
	}
	return say(paragraphs(list.or(phrase.New("Nothing is remembered yet. Ask the agent to remember something.")), skipped(known.Problems)))
}
