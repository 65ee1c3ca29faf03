// Package toolname reads the names that people give tools in rules, hooks and lists:
// in any letter case, and as other agents spell them.
package toolname

import (
	"slices"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools/spelling"
)

// table has a row for each built-in tool: its name, and then what others call it.
const table = `ask AskUserQuestion ask_choice
bash Shell run_command run_shell_command execute_command run_terminal_cmd run_background PowerShell
browser
edit_file Edit MultiEdit multi_edit apply_patch
exit_plan_mode submit_plan
fleet
forget
glob search_files
grep search_content
history
job_output BashOutput bash_output wait_for_job
job_stop KillShell kill_shell KillBash stop_job
ls list_directory list_dir
lsp
memory recall_memory
read_file Read
remember
request_access
run_skill Skill
task Agent spawn_subagent
todo_write
update_goal
use_capability
web_fetch Fetch
web_search
write_file Write`

// Builtin lists the built-in tools.
func Builtin() (names []string) {
	for row := range strings.Lines(table) {
		names = append(names, strings.Fields(row)[0])
	}
	return names
}

// Fold makes WebFetch and web_fetch one name. An MCP tool keeps the underscores that
// part it from its server.
func Fold(name string) string {
	name = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "-", "_"), ".", "_")
	if IsMCP(name) {
		return name
	}
	return strings.ReplaceAll(name, "_", "")
}

// IsMCP reports whether a name has the form of an MCP server's or of one of its tools.
func IsMCP(name string) bool { return strings.HasPrefix(strings.ToLower(name), "mcp__") }

// Spellings lists all that a tool is called, its own name first. It is empty for a name
// that is no built-in tool's.
func Spellings(written string) []string {
	written = Fold(strings.TrimSpace(written))
	for row := range strings.Lines(table) {
		if names := strings.Fields(row); slices.ContainsFunc(names, func(name string) bool { return Fold(name) == written }) {
			return names
		}
	}
	return nil
}

// Resolve returns the built-in tool that a name means, or else the name and false.
func Resolve(written string) (name string, ok bool) {
	if names := Spellings(written); names != nil {
		return names[0], true
	}
	return written, false
}

// Meant returns the valid name that a wrong one comes nearest to, or "".
func Meant(written string) string {
	if rest, ok := strings.CutPrefix(strings.ToLower(written), "mcp"); ok {
		if server, tool, _ := strings.Cut(strings.TrimLeft(rest, "_-."), "_"); server != "" {
			return strings.TrimSuffix("mcp__"+server+"__"+strings.TrimLeft(tool, "_"), "__")
		}
	} else if strings.Contains(written, "__") {
		return "mcp__" + written
	}
	return spelling.Nearest(written, strings.Fields(table))
}

// Missing says that there is no such tool, and what there is.
func Missing(written string) phrase.Phrase {
	if meant := Meant(written); meant != "" {
		return phrase.New("there is no tool %s; did you mean %s?", written, meant)
	}
	return phrase.New("there is no tool %s; the tools are %s", written, strings.Join(Builtin(), ", "))
}
