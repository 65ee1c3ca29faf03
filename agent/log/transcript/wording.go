package transcript

import (
	"cmp"
	"slices"
	"strings"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/tools"
	"reasonix/tools/script"
)

// Line is a call in words: "Edited", "auth/login.go", "failed". A command has no Verb.
type Line struct {
	// Icon is a name from Lucide, for a surface that has them.
	Icon, Verb, Subject, Outcome string
}

// Line never claims that something was done which failed or is still going on.
func (c *Call) Line(l i18n.Language) Line {
	w := c.wording(l)
	if c.Result == nil || c.Failed() {
		w.did = w.doing
	}
	return Line{w.icon, w.did, w.subject, c.outcome(l)}
}

type wording struct {
	icon string
	// doing is the verb until the call has succeeded, and did after that.
	doing, did string
	subject    string
}

func (c *Call) wording(l i18n.Language) wording {
	a, d := c.Named(), c.Detail()
	path := cmp.Or(d.Path, a.Path)
	switch c.Name {
	case "read_file":
		return wording{"file-text", l.T("Read"), l.T("Read"), path}
	case "ls":
		return wording{"folder", l.T("List"), l.T("Listed"), cmp.Or(path, ".")}
	case "grep", "glob":
		return wording{"search", l.T("Search for"), l.T("Searched for"), a.Pattern}
	case "edit_file":
		return wording{"pencil", l.T("Edit"), l.T("Edited"), path}
	case "write_file":
		if d.Created {
			return wording{"file-plus", l.T("Write"), l.T("Created"), path}
		}
		return wording{"pencil", l.T("Write"), l.T("Wrote"), path}
	case "bash":
		return wording{"terminal", "", "", script.In(cmp.Or(d.Path, a.Workdir), a.Command)}
	case "todo_write":
		return wording{"list-todo", l.T("Update the to-do list"), l.T("Updated the to-do list"), ""}
	case "web_fetch":
		return wording{"globe", l.T("Fetch"), l.T("Fetched"), a.URL}
	case "web_search":
		return wording{"globe", l.T("Search the web for"), l.T("Searched the web for"), a.Query}
	case "browser":
		return c.browsing(l)
	case "lsp":
		return c.navigating(l)
	case "run_skill":
		return wording{"book-open", l.T("Load the skill"), l.T("Loaded the skill"), a.Name}
	case "remember":
		return wording{"book-open", l.T("Remember"), l.T("Remembered"), a.Name}
	case "forget":
		return wording{"book-open", l.T("Forget"), l.T("Forgot"), a.Name}
	case "memory":
		return wording{"book-open", l.T("Look in memory"), l.T("Looked in memory"), cmp.Or(a.Name, a.Query)}
	case "history":
		return wording{"clock", l.T("Search past conversations for"), l.T("Searched past conversations for"), a.Query}
	case "ask":
		return wording{"circle-question-mark", l.T("Ask you"), l.T("Asked you"), ""}
	case "exit_plan_mode":
		return wording{"map", l.T("Propose a plan"), l.T("Proposed a plan"), ""}
	case "update_goal":
		return wording{"target", l.T("Report on the goal"), l.T("Reported on the goal"), ""}
	case "task", "fleet":
		count := l.N(max(1, len(a.Tasks)), "1 task", "%d tasks")
		return wording{"bot", l.T("Delegate %s", count), l.T("Delegated %s", count), ""}
	case tools.RequestAccess:
		return wording{"shield-alert", l.T("Ask for access to"), l.T("Asked for access to"), cmp.Or(a.Host, a.Path)}
	case "job_output":
		return wording{"terminal", l.T("Check the job"), l.T("Checked the job"), a.ID}
	case "job_stop":
		return wording{"terminal", l.T("Stop the job"), l.T("Stopped the job"), a.ID}
	}
	return wording{"plug", l.T("Call"), l.T("Called"), strings.Replace(strings.TrimPrefix(c.Name, "mcp__"), "__", " · ", 1)}
}

// outcome is how the call went, in a few words.
func (c *Call) outcome(l i18n.Language) string {
	switch d := c.Detail(); {
	case c.Result == nil && c.Waiting:
		return l.T("waiting for you")
	case c.Result == nil:
		return ""
	case c.Decision == event.Deny:
		return l.T("denied by you")
	case c.Result.Cut == event.Stopped:
		return l.T("stopped")
	case c.Result.Cut == event.Interrupted:
		return l.T("interrupted")
	case d.Denied:
		return l.T("blocked by the sandbox")
	case d.TimedOut:
		return l.T("timed out after %s", l.Duration(c.Result.Millis))
	case d.ExitCode != nil && *d.ExitCode != 0:
		return l.T("exit %d, %s", *d.ExitCode, l.Duration(c.Result.Millis))
	case c.Result.Failed:
		return l.T("failed")
	case d.ExitCode != nil:
		return l.T("succeeded, %s", l.Duration(c.Result.Millis))
	case c.Name == "bash" && d.Job != "":
		return l.T("in the background")
	case c.Name == "read_file" && d.Count > 0:
		return l.N(d.Count, "1 line", "%d lines")
	case c.Name == "grep" || c.Name == "glob" || c.Name == "lsp":
		return l.N(d.Count, "1 match", "%d matches")
	case c.Name == "ls":
		return l.N(d.Count, "1 entry", "%d entries")
	}
	return ""
}

// Words sums up a run: "Read 3 files, searched once".
func (r *Reads) Words(l i18n.Language) string {
	files := map[string]bool{}
	var searches, folders int
	for _, c := range r.Calls() {
		switch {
		case c.Failed():
		case c.Name == "read_file":
			files[c.Named().Path] = true
		case c.Name == "ls":
			folders++
		default:
			searches++
		}
	}
	var parts []string
	if len(files) > 0 {
		parts = append(parts, l.N(len(files), "read 1 file", "read %d files"))
	}
	if folders > 0 {
		parts = append(parts, l.N(folders, "listed 1 folder", "listed %d folders"))
	}
	if searches > 0 {
		parts = append(parts, l.N(searches, "searched once", "searched %d times"))
	}
	sentence := []rune(cmp.Or(strings.Join(parts, l.T(", ")), l.T("looked around")))
	return strings.ToUpper(string(sentence[0])) + string(sentence[1:])
}

// Failures counts the calls that failed.
func (r *Reads) Failures() int {
	return len(slices.DeleteFunc(r.Calls(), func(c *Call) bool { return !c.Failed() }))
}

// FirstLine cuts text to what one line can show.
func FirstLine(text string) string {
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
