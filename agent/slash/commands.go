package slash

import (
	"strings"

	"reasonix/providers"
	"reasonix/providers/phrase"
)

type builtin struct {
	name, usage string
	description phrase.Phrase
	run         func(invocation) (receipt, error)
}

// builtins is the table of commands, in the order in which they are listed.
func builtins() []builtin {
	return []builtin{
		{"apply-plan", "[remarks]", phrase.New("Approve the latest plan and carry it out"), applyPlan},
		{"branch", "N|off", phrase.New("Sample N replies at each step and keep the best"), branch},
		{"cap", "[DOLLARS]", phrase.New("Pause this conversation at a cost"), setCap},
		{"clear", "", phrase.New("Empty this conversation's context, and keep the files"), clearContext},
		{"commit", "[message]", phrase.New("Commit the working tree's changes, with a suggested message if you give none"), commit},
		{"compact", "[what to keep]", phrase.New("Summarise the history to free the context"), compact},
		{"effort", "[auto|" + strings.Join(providers.Efforts, "|") + "]", phrase.New("Set how hard the model reasons"), effort},
		{"fork", "[MESSAGE]", phrase.New("Carry on in a copy of this conversation"), fork},
		{"goal", `[--check "COMMAND"] [--research|--simple] OBJECTIVE | pause | resume | stop`, phrase.New("Keep working until an objective is met"), goal},
		{"harvest", "[off]", phrase.New("Extract subgoals, hypotheses and doubts from the reasoning"), harvest},
		{"help", "", phrase.New("List the commands"), help},
		{"hooks", "[reload]", phrase.New("List the hooks, and what could not be loaded"), listHooks},
		{"mcp", "[NAME|restart NAME]", phrase.New("Show the MCP servers or one's tools, or restart one"), servers},
		{"memory", "[show NAME|edit NAME TEXT|forget NAME]", phrase.New("List, read, change or delete what is remembered"), remembered},
		{"model", "[NAME]", phrase.New("Show the models, or switch to one"), model},
		{"new", "[MESSAGE]", phrase.New("Start a new conversation with the same settings"), startNew},
		{"permissions", "[read-only|workspace-write|danger-full-access]", phrase.New("Set the permission preset"), permissions},
		{"plan", "[TASK|on|off]", phrase.New("Switch Plan mode, which changes nothing until you approve"), plan},
		{"redo", "[spare|overwrite]", phrase.New("Make the undone changes again"), redo},
		{"reload", "", phrase.New("Pin the current instructions, skills and tools, at the cost of the cache"), reload},
		{"rename", "TITLE", phrase.New("Give this conversation a title"), rename},
		{"retry", "[spare|overwrite]", phrase.New("Undo the last turn and send its message again, or take up work that broke off"), retry},
		{"sessions", "[ID]", phrase.New("List this workspace's conversations, or open one"), sessions},
		{"skill", "NAME [ARGUMENTS]|list|show NAME", phrase.New("Run, list or read skills"), runSkill},
		{"skills", "", phrase.New("List the skills and subagent profiles"), listSkills},
		{"stats", "", phrase.New("Show cost and cache hits, here and by period"), stats},
		{"status", "", phrase.New("Show the model, permissions, context and cost"), status},
		{"think", "", phrase.New("Show the model's latest reasoning"), think},
		{"undo", "[earlier] [spare|overwrite]", phrase.New("Restore the files that the last turn changed"), undo},
	}
}

func builtinNamed(name string) (builtin, bool) {
	for _, command := range builtins() {
		if strings.EqualFold(command.name, name) {
			return command, true
		}
	}
	return builtin{}, false
}
