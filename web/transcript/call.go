package transcript

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"reasonix/agent/log/event"
	fold "reasonix/agent/log/transcript"
	"reasonix/providers/phrase"
	"reasonix/web/ui"
)

// maxNotes bounds the work on a result, which an attached server may have sent.
const maxNotes = 64

// printout is a result's text, with Reasonix's own words in the viewer's language.
func printout(ctx context.Context, c *fold.Call) string {
	printed := c.Result.Text
	if c.Result.Failed {
		printed = ui.Say(ctx, c.Result.Phrase.Or(printed))
	}
	notes := c.Detail().Notes
	notes = slices.Clone(notes[:min(len(notes), maxNotes)])
	if code := c.Detail().ExitCode; code != nil && printed == "[no output]" {
		return ""
	} else if code != nil && *code != 0 {
		notes = append(notes, phrase.New("[exit code %d]", *code))
	}
	for _, note := range notes {
		// What Reasonix adds for the model is the last of its like.
		english := note.String()
		if at := strings.LastIndex(printed, english); at >= 0 {
			printed = printed[:at] + ui.Say(ctx, note) + printed[at+len(english):]
		}
	}
	return strings.TrimRight(plainText(printed), "\n")
}

// openDiffLines is the longest diff that shows without being asked for.
const openDiffLines = 60

// opens reports whether the call's line starts open.
func opens(c *fold.Call) bool {
	if c.Result == nil {
		return c.Output != ""
	}
	// A denial without a reason holds only the host's words to the model.
	if c.Decision == event.Deny {
		return c.Explained
	}
	// The subagents' own lines say what became of each.
	if c.Result.Cut == event.Stopped && (c.Name == "task" || c.Name == "fleet") {
		return false
	}
	diff := c.Detail().Diff
	short := diff != "" && len(diff) < 200*openDiffLines && strings.Count(diff, "\n") <= openDiffLines
	return short || c.Failed() || len(c.Result.Attachments) > 0
}

func inline(c *fold.Call) bool {
	return c.Result == nil || opens(c) || len(c.Arguments)+len(c.Result.Text)+len(c.Detail().Diff) <= inlineLimit
}

var terminalCodes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]") })

// plainText drops the colours and cursor moves that programs write for terminals.
func plainText(output string) string { return terminalCodes().ReplaceAllString(output, "") }

func icon(c *fold.Call, w fold.Line) string {
	switch {
	case c.Failed():
		return "circle-alert"
	case c.Result != nil:
		return w.Icon
	case c.Waiting:
		return "clock"
	case c.Started:
		return "loader-circle"
	}
	return "circle"
}

func readsIcon(r *fold.Reads) string {
	if slices.ContainsFunc(r.Calls(), func(c *fold.Call) bool { return c.Result == nil }) {
		return "loader-circle"
	}
	return "search"
}

// argument is one named value of a call, as text.
type argument struct{ name, value string }

// listedArguments spells out the arguments of a tool whose line cannot name them.
func listedArguments(c *fold.Call) []argument {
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
