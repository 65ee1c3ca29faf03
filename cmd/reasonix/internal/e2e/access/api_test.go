package access

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers"
	"reasonix/providers/scripted"
)

func TestAScriptApprovesUndoesForksAndRewinds(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script(scripted.Call("write_file", map[string]string{"path": "a.txt", "content": "one\n"}), scripted.Text("See [it](a.txt:1), quince."))
	s := r.Serve()
	c := s.Create(rig.Settings{Preset: "read-only"})
	c.Send("Write.")
	card := c.Pending()
	if first, again := c.Answer(card, event.Session, ""), c.Answer(card, event.Session, ""); first != 204 || again != 409 {
		t.Errorf("answered with %d, then %d", first, again)
	}
	s.Must("DELETE", c.Path+"/grants/"+c.Idle().Grants[0].ID, nil)
	messages := c.Messages()
	if cited := messages[len(messages)-1].Citations; len(cited) != 1 || !cited[0].OK {
		t.Errorf("citations = %+v", cited)
	}
	s.Must("PATCH", c.Path, `{"title":"About a quince"}`)
	want(t, "search", s.Do("GET", "/api/v1/search?q=quince", nil), 200, c.ID)
	want(t, "usage", s.Do("GET", "/api/v1/usage", nil), 200, c.ID)
	want(t, "models", s.Do("GET", "/api/v1/models", nil), 200, "scripted/"+scripted.Name)
	want(t, "export", s.Do("GET", c.Path+"/export", nil), 200, "quince")

	c.Configure(rig.Settings{Preset: "workspace-write"})
	if c.Post("undo"); r.Exists("a.txt") {
		t.Error("undo left the file")
	}
	c.Post("redo")
	r.Write("a.txt", r.Read("a.txt")+"mine\n")
	want(t, "undo over the user's change", s.Do("POST", c.Path+"/undo", nil), 409, "a.txt")

	fork := c.Fork()
	s.Must("POST", c.Path+"/rewind", fmt.Sprintf(`{"seq":%d}`, messages[0].Seq))
	if kept, forked := c.Messages(), fork.Messages(); len(kept) != 0 || len(forked) != len(messages) || r.Read("a.txt") != "one\nmine\n" {
		t.Errorf("after the rewind %+v, and in the fork %+v", kept, forked)
	}
}

func TestTheQueueCanBeEditedAndSentAfterAStop(t *testing.T) {
	t.Parallel()
	r, hold := rig.New(t), scripted.HoldAfter(0)
	r.Script(scripted.Reply{Text: "Never.", Hold: hold})
	s := r.Serve()
	c := s.Create(rig.Settings{})
	c.Send("First.")
	rig.Await(t, hold.Reached(), "the request")
	c.Send("Second.")
	c.Send("Third.")
	queue := c.State().Queue
	s.Must("PATCH", c.Path+"/queue/"+queue[0].ID, `{"text":"Edited."}`)
	s.Must("DELETE", c.Path+"/queue/"+queue[1].ID, nil)
	c.Post("cancel")
	c.Idle()
	c.Post("queue")
	c.Idle()
	if said := c.Said(providers.RoleUser); !slices.Equal(said, []string{"First.", "Edited."}) {
		t.Errorf("the user said %q", said)
	}
}

func TestAnUploadReachesTheModelAndNeverRunsAsAPage(t *testing.T) {
	t.Parallel()
	const content = "<html><script>quince()</script>"
	r := rig.New(t)
	model := r.Script()
	s := r.Serve()
	c := s.Create(rig.Settings{})
	file := rig.JSON[event.Attachment](s.Client, "POST", c.Path+"/uploads?name=page.html", content)
	s.Must("POST", c.Path+"/messages", map[string]any{"text": "Look.", "attachments": []event.Attachment{file}})
	if c.Idle(); !strings.Contains(model.Last().Text(), "page.html") {
		t.Errorf("the model got %q", model.Last().Last().Text)
	}
	got := s.Must("GET", c.Path+"/uploads/"+file.Blob, nil)
	if got.Text != content || got.Header.Get("Content-Type") != "application/octet-stream" || !strings.HasPrefix(got.Header.Get("Content-Disposition"), "attachment") {
		t.Errorf("%v %q", got.Header, got.Text)
	}
	want(t, "a message far past the limit", s.Do("POST", c.Path+"/messages", strings.Repeat("x", 20<<20)), 413, "2 MB")
}
