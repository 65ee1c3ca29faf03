package host

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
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
	want := "\n| Tool | Arguments |\n| --- | --- |\n"
	for _, tool := range last[event.Prefix](c).Tools {
		var s schema
		c.r.must(json.Unmarshal(tool.Parameters, &s))
		want += fmt.Sprintf("| `%s` | `%s` |\n", tool.Name, s.members())
	}
	holdTo(t, "tools.md", "## Schemas", want)
}

type schema struct {
	Type           string
	Enum, Required []string
	Items          *schema
	Properties     map[string]schema
}

func (s schema) members() string {
	var members []string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		member := name
		if !slices.Contains(s.Required, name) {
			member += "?"
		}
		members = append(members, strings.TrimSuffix(member+":"+s.Properties[name].String(), ":string"))
	}
	return strings.Join(members, ", ")
}

func (s schema) String() string {
	switch {
	case s.Items != nil:
		return "[" + s.Items.String() + "]"
	case s.Properties != nil:
		return "{" + s.members() + "}"
	}
	return cmp.Or(strings.Join(s.Enum, `\|`), s.Type)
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
