package host

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/providers/scripted"
)

// testdata/format1 is what the first release stored, with its workspace renamed
// to /project, and the last request that it made. Never change it: every later
// release must open it.
func TestAConversationOfFormat1OpensWholeAndCarriesOn(t *testing.T) {
	model := scripted.New(t, scripted.Text("Back."), report("complete", "Again."))
	// The stored image is only a few bytes.
	model.SetLimits(scripted.Limits{AnyImage: true})
	r := newRig(t, model, "", func(r *rig) { r.providerExtra = "vision = true" })
	stored := func(name string) string {
		data, err := os.ReadFile(filepath.Join("testdata/format1", name))
		r.must(err)
		return strings.ReplaceAll(string(data), "/project", r.ws)
	}
	for from, to := range map[string]string{"home": r.home, "autoresearch": r.path(".reasonix/autoresearch")} {
		r.must(fs.WalkDir(os.DirFS("testdata/format1"), from, func(name string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				r.write(to+strings.TrimPrefix(name, from), stored(name))
			}
			return err
		}))
	}
	list := r.Catalog.List()
	if len(list) != 1 || list[0].Title != "A stored conversation" || list[0].Totals.Requests != 15 {
		t.Fatalf("list = %+v", list)
	}
	if folders, err := r.readWorkspaces(); err != nil || !slices.Equal(folders.Folders, []string{r.ws}) {
		t.Errorf("workspaces = %+v, %v", folders, err)
	}
	c := r.chat(r.Get(list[0].ID))

	lines := strings.Split(strings.TrimSpace(stored("home/conversations/"+c.ID()+"/log.jsonl")), "\n")[1:]
	if len(c.Events()) != len(lines) {
		t.Fatalf("%d events from %d lines", len(c.Events()), len(lines))
	}
	for i, e := range c.Events() {
		var want, got any
		encoded, _ := json.Marshal(e)
		if json.Unmarshal([]byte(lines[i]), &want) != nil || json.Unmarshal(encoded, &got) != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("event %d was read as %s", i+1, encoded)
		}
	}
	if s := c.State(); s.Queue[0].Text != "Still queued." || s.Goal.Status != event.GoalComplete || s.Preset != "workspace-write" || len(s.Todos) != 1 || len(s.Grants) > 0 {
		t.Errorf("state = %+v", s)
	}
	if child := r.chat(r.Get(last[event.Spawned](c).Child.ID)); child.Result() != "One file." {
		t.Errorf("the subagent said %q", child.Result())
	}

	var sent []scripted.Message
	r.must(json.Unmarshal([]byte(stored("request.json")), &sent))
	if c.play("Go on."); !reflect.DeepEqual(model.Last().Messages[:len(sent)], sent) {
		t.Errorf("the prefix changed to %+v", model.Last().Messages)
	}
	if r.new(conversation.New{}).play("/goal Find the cause"); !strings.Contains(model.Last().Text(), "Round 1, complete: Found it.") {
		t.Error("the research notes were not resumed")
	}
}
