package transcript

import (
	"testing"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	fold "reasonix/agent/log/transcript"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/web/ui"
)

func TestOnlyOurOwnLinesAreTranslated(t *testing.T) {
	ctx := ui.WithViewer(t.Context(), ui.Viewer{Language: i18n.Chinese})
	c := &fold.Call{Result: &event.ToolResult{Text: "[exit code 3]\n[exit code 3]", Detail: &tools.Detail{ExitCode: new(3)}}}
	if got := printout(ctx, c); got != "[exit code 3]\n[退出码 3]" {
		t.Errorf("it reads %q", got)
	}
	var d tools.Detail
	c.Result = &event.ToolResult{Text: "job1 is running\n[" + d.Note(phrase.New("%s is running", "job1")) + "]", Detail: &d}
	if got := printout(ctx, c); got != "job1 is running\n[job1 正在运行]" {
		t.Errorf("it reads %q", got)
	}
}
