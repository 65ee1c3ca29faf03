package host

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/markdown"
	"reasonix/agent/slash"
	"reasonix/providers/scripted"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the manual")

// holdTo checks that a page of the manual has want after its heading, to its end.
func holdTo(t *testing.T, page, heading, want string) {
	path := "../../docs/" + page
	text, err := os.ReadFile(path)
	intro, got, found := strings.Cut(string(text), heading+"\n")
	if err != nil || !found {
		t.Fatalf("%s has no %q: %v", path, heading, err)
	}
	if *update {
		os.WriteFile(path, []byte(intro+heading+"\n"+want), 0o644)
	} else if got != want {
		t.Errorf("%s has drifted from the code; run go test ./agent/host -run Manual -update", path)
	}
}

func TestTheManualHasTheCanonicalSchemas(t *testing.T) {
	c := newRig(t, scripted.New(t), "").new(conversation.New{})
	c.play("Hello.")
	want := ""
	for _, tool := range last[event.Prefix](c).Tools {
		want += fmt.Sprintf("\n### %s\n\n%s\n\n```json\n%s\n```\n", tool.Name, tool.Description, tool.Parameters)
	}
	holdTo(t, "tools.md", "## Schemas", want)
}

func TestTheManualHasEveryCommand(t *testing.T) {
	want := "\n| Command | What it does |\n| --- | --- |\n"
	for _, c := range slash.Commands(newRig(t, scripted.New(t), "").Workspace("")) {
		if c.Source == "built-in" {
			want += fmt.Sprintf("| %s | %s |\n", strings.ReplaceAll(markdown.Code("/"+c.Name+" "+c.Usage), "|", `\|`), c.Description)
		}
	}
	holdTo(t, "commands.md", "## Built in", want)
}
