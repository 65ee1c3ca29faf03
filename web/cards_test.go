package web

import (
	"net/url"
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/form"
	"reasonix/agent/log/event"
)

const schema = `{"type": "object", "required": ["name"], "properties": {
	"name": {"type": "string", "title": "Your <name>", "default": "Ada"},
	"age": {"type": "integer", "minimum": 0},
	"agree": {"type": "boolean"},
	"note": {"type": "string"},
	"size": {"type": "string", "oneOf": [{"const": "s", "title": "Small"}]},
	"tags": {"type": "array", "items": {"enum": ["a", "b"]}, "default": ["b"]}}}`

func TestAnApprovalHidesNoCharacter(t *testing.T) {
	if got, want := unhidden("ls\u202e\r\n\trm 文件"), "ls‹U+202E›‹U+000D›\n\trm 文件"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAServersFormIsShownAndRead(t *testing.T) {
	var html strings.Builder
	card := event.Card{Kind: event.CardForm, Schema: []byte(schema), URL: "javascript:alert(1)"}
	if err := (Conversation{State: conversation.State{Pending: []event.Card{card}}}).cards().Render(t.Context(), &html); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"Your &lt;name&gt;", `name="field-name" value="Ada" required`, `min="0"`, `<option value="s">Small`, `value="b" checked`} {
		if !strings.Contains(html.String(), want) {
			t.Errorf("no %s in %s", want, &html)
		}
	}
	if strings.Contains(html.String(), `href="javascript`) {
		t.Error("the server's address became a script link")
	}

	values, err := form.Values(card.Schema, url.Values{"field-name": {"Bo"}, "field-age": {"41"}, "field-note": {""}, "field-tags": {"a", "b"}})
	if want := `{"age":41,"agree":false,"name":"Bo","tags":["a","b"]}`; err != nil || string(values) != want {
		t.Errorf("got %s, %v; want %s", values, err, want)
	}
	if _, err := form.Values(card.Schema, url.Values{"field-age": {"old"}}); err == nil {
		t.Error("a word passed as a number")
	}
}
