package host

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode"

	"reasonix/agent/workspace/memory"
	"reasonix/tools/disk/document"
)

const (
	// serverPatience is how long /mcp waits for servers that are starting.
	serverPatience = 3 * time.Second
	// maxBlurb bounds a description in a list.
	maxBlurb = 160
)

// The commands that show and manage what people add to the agent.
func init() {
	command("mcp", "[NAME|restart NAME]", "Show the MCP servers or one's tools, or restart one", mcpCommand)
	command("hooks", "[reload]", "List the hooks, and what could not be loaded", hooksCommand)
	command("memory", "[show NAME|edit NAME TEXT|delete NAME]", "List, read, change or delete what is remembered", memoryCommand)
	command("skills", "", "List the skills and subagent profiles", skillsCommand)
	command("skill", "NAME [ARGUMENTS]", "Run a skill", func(in invocation) (Receipt, error) {
		if in.args == "" {
			return skillsCommand(in)
		}
		s, err := in.setup()
		if err != nil {
			return Receipt{}, err
		}
		name, args := firstWord(in.args)
		skill, ok := s.skills().Find(name)
		if !ok {
			return Receipt{}, failf(ErrInvalid, "there is no skill %q; /skills lists them, with the files that were skipped", name)
		}
		return in.submitSkill(in.ctx, in.input, skill, args)
	})
}

// firstWord splits off a word, or a name with spaces in double quotes.
func firstWord(text string) (word, rest string) {
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		word, rest, _ = strings.Cut(quoted, `"`)
	} else if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		word, rest = text[:end], text[end:]
	} else {
		word = text
	}
	return word, strings.TrimSpace(rest)
}

// inventory is a command's list, or what to say for an empty one, and then the
// files that were skipped.
func inventory(lines []string, empty string, problems []document.Problem) Receipt {
	text := cmp.Or(strings.Join(lines, "\n"), empty)
	if len(problems) > 0 {
		text += "\n\nSkipped:\n"
	}
	for _, problem := range problems {
		text += fmt.Sprintf("\n- %s: %s", codeSpan(problem.Path), blurb(problem.Reason.String(), 1000))
	}
	return Receipt{Text: text}
}

// blurb puts text from a file or a server on one line of Markdown, as it is.
func blurb(text string, limit int) string {
	var escaped strings.Builder
	for _, r := range document.Clip(document.OneLine(text), limit) {
		if strings.ContainsRune("\\`*[]<$~", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

func mcpCommand(in invocation) (Receipt, error) {
	name := in.args
	switch verb, rest := firstWord(in.args); {
	case verb == "restart" && rest == "":
		return Receipt{}, failf(ErrInvalid, "name the server, as in /mcp restart NAME")
	case verb == "restart":
		text := fmt.Sprintf("%s is starting again. %s shows how it is doing.", codeSpan(rest), codeSpan("/mcp "+rest))
		return Receipt{Text: text}, in.host.RestartServer(in.header.Workspace, rest)
	case verb == "status", verb == "list":
		name = rest
	}
	s, err := in.setup()
	if err != nil {
		return Receipt{}, err
	}
	var lines []string
	for _, server := range s.settledServers(in.ctx) {
		if server.Name == name {
			return Receipt{Text: serverDetails(server)}, nil
		}
		lines = append(lines, "- "+serverLine(server))
	}
	if name != "" {
		return Receipt{}, failf(ErrNotFound, "there is no MCP server %q; /mcp lists them", name)
	}
	receipt := inventory(lines, "There are no MCP servers. Add one in the settings, or with `reasonix mcp add`.", nil)
	for _, warning := range s.serverWarnings() {
		receipt.Text += "\n\n" + blurb(warning.String(), 1000)
	}
	return receipt, nil
}

// settledServers describes the servers once none is starting, or patience ends.
func (s *setup) settledServers(ctx context.Context) []Server {
	ctx, cancel := context.WithTimeout(ctx, serverPatience)
	defer cancel()
	s.syncServers()
	s.servers.Wait(ctx)
	return s.describeServers()
}

func serverLine(server Server) string {
	state := string(server.State)
	switch {
	case server.Waiting:
		state = "waits for you to accept it, on the page or with `reasonix trust`"
	case !server.Error.IsZero():
		state += ": " + blurb(server.Error.String(), 300)
	case len(server.Tools) == 1:
		state += ", 1 tool"
	case len(server.Tools) > 1:
		state += fmt.Sprintf(", %d tools", len(server.Tools))
	}
	return fmt.Sprintf("%s (%s, from %s) %s", codeSpan(server.Name), server.Transport, codeSpan(server.Source), state)
}

func serverDetails(server Server) string {
	text := serverLine(server) + "\n"
	for _, tool := range server.Tools {
		text += fmt.Sprintf("\n- %s %s", codeSpan(tool.Name()), blurb(tool.Description(), maxBlurb))
	}
	for _, prompt := range server.Prompts {
		text += fmt.Sprintf("\n- %s %s", codeSpan("/"+prompt.Command+" "+prompt.Usage()), blurb(prompt.Description, maxBlurb))
	}
	if server.Stderr != "" {
		text += "\n\nIts standard error ends:\n\n" + fenced("", server.Stderr)
	}
	return strings.TrimSpace(text)
}

func hooksCommand(in invocation) (Receipt, error) {
	if in.args != "" && in.args != "list" && in.args != "reload" {
		return Receipt{}, failf(ErrInvalid, "/hooks takes no %q; use /hooks or /hooks reload", in.args)
	}
	s, err := in.setup()
	if err != nil {
		return Receipt{}, err
	}
	var lines []string
	for _, hook := range s.judgedHooks() {
		line := "- " + string(hook.Event)
		if hook.Match != "" {
			line += " for " + codeSpan(hook.Match)
		}
		line += fmt.Sprintf(" runs %s (%s at most, from %s)", codeSpan(hookLine(hook.Hook)), hook.Timeout, codeSpan(hook.Source))
		if hook.Waiting {
			line += ". **It does not run** until you accept it, on the page or with `reasonix trust`."
		}
		lines = append(lines, line)
	}
	receipt := inventory(lines, "There are no hooks. They are set in `.reasonix/settings.json`, and in `settings.json` in the Reasonix home.", s.hookProblems)
	if in.args == "reload" {
		receipt.Text = fmt.Sprintf("Hooks were read again, for the next turn: %d loaded, %d skipped.\n\n%s", len(lines), len(s.hookProblems), receipt.Text)
	}
	return receipt, nil
}

func skillsCommand(in invocation) (Receipt, error) {
	s, err := in.setup()
	if err != nil {
		return Receipt{}, err
	}
	var lines []string
	for _, skill := range s.skills().Skills {
		kind := string(skill.Scope)
		if skill.Subagent {
			kind += ", subagent"
		}
		lines = append(lines, fmt.Sprintf("- %s (%s) %s", codeSpan(skill.Name), kind, blurb(skill.Description, maxBlurb)))
	}
	return inventory(lines, "There are no skills. Put one in `.reasonix/skills/NAME/SKILL.md`.", s.skills().Problems), nil
}

func memoryCommand(in invocation) (Receipt, error) {
	h, workspace := in.host, in.header.Workspace
	verb, rest := firstWord(in.args)
	if verb == "" || verb == "list" {
		return listMemory(in)
	}
	name, text := firstWord(rest)
	if name == "" || verb != "show" && verb != "edit" && verb != "delete" || verb == "delete" && text != "" {
		return Receipt{}, failf(ErrInvalid, "use /memory, /memory show NAME, /memory edit NAME TEXT or /memory delete NAME")
	}
	var scope memory.Scope
	if before, after, ok := strings.Cut(name, "/"); ok && (before == string(memory.Global) || before == string(memory.Project)) {
		scope, name = memory.Scope(before), after
	}
	fact, err := h.Fact(workspace, scope, name)
	if err != nil {
		return Receipt{}, err
	}
	switch {
	case verb == "delete":
		return Receipt{Text: "Deleted " + factName(fact) + "."}, h.DeleteFact(workspace, fact.Scope, fact.Name)
	case verb == "edit" && text == "":
		return Receipt{}, failf(ErrInvalid, "give the new text after the name, or edit %s", fact.Path)
	case verb == "edit":
		fact.Content = text
		return Receipt{Text: "Saved " + factName(fact) + "."}, h.SaveFact(workspace, fact)
	}
	return Receipt{Text: fmt.Sprintf("%s (%s, in %s) %s\n\n%s", factName(fact), blurb(fact.Type, maxBlurb), codeSpan(fact.Path), blurb(fact.Description, maxBlurb), fenced("", fact.Content))}, nil
}

func factName(fact memory.Fact) string { return codeSpan(string(fact.Scope) + "/" + fact.Name) }

func listMemory(in invocation) (Receipt, error) {
	known, err := in.host.Memory(in.header.Workspace)
	if err != nil || known.Off {
		return Receipt{Text: "Memory is switched off by `REASONIX_MEMORY`."}, err
	}
	var lines []string
	for _, fact := range known.Facts {
		lines = append(lines, fmt.Sprintf("- %s %s", factName(fact), blurb(fact.Description, maxBlurb)))
	}
	for _, file := range known.Instructions {
		lines = append(lines, "- Standing instructions in "+codeSpan(file.Path))
	}
	return inventory(lines, "Nothing is remembered yet. Ask the agent to remember something.", known.Problems), nil
}
