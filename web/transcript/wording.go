package transcript

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"reasonix/agent/log/event"
	"reasonix/web/ui"
)

// wording is a call's line: "Edited", "auth/login.go".
type wording struct {
	icon string
	// doing is the verb until the call has succeeded, and did after that.
	doing, did string
	subject    string
}

func (c *call) wording(ctx context.Context) wording {
	a, d := c.arguments(), c.detail()
	path := cmp.Or(d.Path, a.Path)
	switch c.Name {
	case "read_file":
		return wording{"file-text", ui.T(ctx, "Read"), ui.T(ctx, "Read"), path}
	case "ls":
		return wording{"folder", ui.T(ctx, "List"), ui.T(ctx, "Listed"), cmp.Or(path, ".")}
	case "grep", "glob":
		return wording{"search", ui.T(ctx, "Search for"), ui.T(ctx, "Searched for"), a.Pattern}
	case "edit_file":
		return wording{"pencil", ui.T(ctx, "Edit"), ui.T(ctx, "Edited"), path}
	case "write_file":
		if d.Created {
			return wording{"file-plus", ui.T(ctx, "Write"), ui.T(ctx, "Created"), path}
		}
		return wording{"pencil", ui.T(ctx, "Write"), ui.T(ctx, "Wrote"), path}
	case "bash":
		return wording{"terminal", "", "", a.Command}
	case "todo_write":
		return wording{"list-todo", ui.T(ctx, "Update the to-do list"), ui.T(ctx, "Updated the to-do list"), ""}
	case "web_fetch":
		return wording{"globe", ui.T(ctx, "Fetch"), ui.T(ctx, "Fetched"), a.URL}
	case "web_search":
		return wording{"globe", ui.T(ctx, "Search the web for"), ui.T(ctx, "Searched the web for"), a.Query}
	case "run_skill":
		return wording{"book-open", ui.T(ctx, "Load the skill"), ui.T(ctx, "Loaded the skill"), a.Name}
	case "remember":
		return wording{"book-open", ui.T(ctx, "Remember"), ui.T(ctx, "Remembered"), a.Name}
	case "forget":
		return wording{"book-open", ui.T(ctx, "Forget"), ui.T(ctx, "Forgot"), a.Name}
	case "memory":
		return wording{"book-open", ui.T(ctx, "Look in memory"), ui.T(ctx, "Looked in memory"), cmp.Or(a.Name, a.Query)}
	case "history":
		return wording{"clock", ui.T(ctx, "Search past conversations for"), ui.T(ctx, "Searched past conversations for"), a.Query}
	case "ask":
		return wording{"circle-question-mark", ui.T(ctx, "Ask you"), ui.T(ctx, "Asked you"), ""}
	case "exit_plan_mode":
		return wording{"map", ui.T(ctx, "Propose a plan"), ui.T(ctx, "Proposed a plan"), ""}
	case "update_goal":
		return wording{"target", ui.T(ctx, "Report on the goal"), ui.T(ctx, "Reported on the goal"), ""}
	case "task", "fleet":
		count := ui.N(ctx, max(1, len(a.Tasks)), "1 task", "%d tasks")
		return wording{"bot", ui.T(ctx, "Delegate %s", count), ui.T(ctx, "Delegated %s", count), ""}
	case "job_output":
		return wording{"terminal", ui.T(ctx, "Check the job"), ui.T(ctx, "Checked the job"), a.ID}
	case "job_stop":
		return wording{"terminal", ui.T(ctx, "Stop the job"), ui.T(ctx, "Stopped the job"), a.ID}
	}
	return wording{"plug", ui.T(ctx, "Call"), ui.T(ctx, "Called"), strings.Replace(strings.TrimPrefix(c.Name, "mcp__"), "__", " · ", 1)}
}

// verb never claims that something was done which failed or is still going on.
func (c *call) verb(w wording) string {
	if c.result == nil || c.failed() {
		return w.doing
	}
	return w.did
}

func (c *call) icon(w wording) string {
	switch {
	case c.failed():
		return "circle-alert"
	case c.result != nil:
		return w.icon
	case c.waiting:
		return "clock"
	case c.started:
		return "loader-circle"
	}
	return "circle"
}

// outcome is how the call went, in a few words.
func (c *call) outcome(ctx context.Context) string {
	switch d := c.detail(); {
	case c.result == nil && c.waiting:
		return ui.T(ctx, "waiting for you")
	case c.result == nil:
		return ""
	case c.decision == event.Deny:
		return ui.T(ctx, "denied by you")
	case d.Denied:
		return ui.T(ctx, "blocked by the sandbox")
	case d.TimedOut:
		return ui.T(ctx, "timed out after %s", ui.Duration(ctx, c.result.Millis))
	case d.ExitCode != nil && *d.ExitCode != 0:
		return ui.T(ctx, "exit %d, %s", *d.ExitCode, ui.Duration(ctx, c.result.Millis))
	case c.result.Failed:
		return ui.T(ctx, "failed")
	case d.ExitCode != nil:
		return ui.T(ctx, "succeeded, %s", ui.Duration(ctx, c.result.Millis))
	case c.Name == "bash" && d.Job != "":
		return ui.T(ctx, "in the background")
	case c.Name == "read_file" && d.Count > 0:
		return ui.N(ctx, d.Count, "1 line", "%d lines")
	case c.Name == "grep" || c.Name == "glob":
		return ui.N(ctx, d.Count, "1 match", "%d matches")
	case c.Name == "ls":
		return ui.N(ctx, d.Count, "1 entry", "%d entries")
	}
	return ""
}

// words sums up a run: "Read 3 files, searched once".
func (r *reads) words(ctx context.Context) string {
	files := map[string]bool{}
	var searches, folders int
	for _, c := range r.calls() {
		switch {
		case c.failed():
		case c.Name == "read_file":
			files[c.arguments().Path] = true
		case c.Name == "ls":
			folders++
		default:
			searches++
		}
	}
	var parts []string
	if len(files) > 0 {
		parts = append(parts, ui.N(ctx, len(files), "read 1 file", "read %d files"))
	}
	if folders > 0 {
		parts = append(parts, ui.N(ctx, folders, "listed 1 folder", "listed %d folders"))
	}
	if searches > 0 {
		parts = append(parts, ui.N(ctx, searches, "searched once", "searched %d times"))
	}
	sentence := []rune(cmp.Or(strings.Join(parts, ui.T(ctx, ", ")), ui.T(ctx, "looked around")))
	return strings.ToUpper(string(sentence[0])) + string(sentence[1:])
}

func (r *reads) failures() int {
	return len(slices.DeleteFunc(r.calls(), func(c *call) bool { return !c.failed() }))
}

func (r *reads) icon() string {
	if slices.ContainsFunc(r.calls(), func(c *call) bool { return c.result == nil }) {
		return "loader-circle"
	}
	return "search"
}

// argument is one named value of a call, as text.
type argument struct{ name, value string }

// listedArguments spells out the arguments of a tool whose line cannot name them.
func (c *call) listedArguments() []argument {
	var values map[string]json.RawMessage
	json.Unmarshal([]byte(c.Arguments), &values) // a stored call's arguments are an object
	var listed []argument
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := string(values[name])
		json.Unmarshal(values[name], &value) // only a string loses its quotes
		listed = append(listed, argument{name, value})
	}
	return listed
}

// firstLine cuts text to what one line can show.
func firstLine(text string) string {
	const most = 200
	line, _, more := strings.Cut(strings.TrimSpace(text), "\n")
	if len(line) > most {
		line, more = strings.ToValidUTF8(line[:most], ""), true
	}
	if more {
		return line + " …"
	}
	return line
}
