package transcript

import (
	"testing"

	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	fold "reasonix/agent/log/transcript"
	"reasonix/tools"
	"reasonix/web/ui"
)

func TestOnlyOurOwnExitLineIsTranslated(t *testing.T) {
	ctx := ui.WithViewer(t.Context(), ui.Viewer{Language: i18n.Chinese})
	c := &fold.Call{Result: &event.ToolResult{Text: "[exit code 3]\n[exit code 3]", Detail: &tools.Detail{ExitCode: new(3)}}}
	if got := printout(ctx, c); got != "[exit code 3]\n[退出码 3]" {
		t.Errorf("it reads %q", got)
	}
}
