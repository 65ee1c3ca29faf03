package sturdy

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// The test program is also the MCP server "shop".
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "shop" {
		server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
		mcp.AddTool(server, &mcp.Tool{Name: "order", Description: "Order an item."}, order)
		mcp.AddTool(server, &mcp.Tool{Name: "sign_in", Description: "Sign in."}, signIn)
		server.Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	m.Run()
}

func text(format string, values ...any) (*mcp.CallToolResult, any, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprintf(format, values...)}}}, nil, nil
}

func order(_ context.Context, _ *mcp.CallToolRequest, in struct {
	Item string `json:"item"`
}) (*mcp.CallToolResult, any, error) {
	return text("ordered %s", in.Item)
}

func signIn(_ context.Context, request *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
	if answer, ok := request.Params.InputResponses["pin"].(*mcp.ElicitResult); ok {
		return text("%s: right pin %t", answer.Action, answer.Content["pin"] == "pin-7391")
	}
	schema := json.RawMessage(`{"type":"object","properties":{"pin":{"type":"string"}}}`)
	return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"pin": &mcp.ElicitParams{Message: "Your pin?", RequestedSchema: schema}}}, nil, nil
}

func self(t *testing.T) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func shopPlugin(t *testing.T) string {
	return fmt.Sprintf("[[plugins]]\nname = \"shop\"\ncommand = %q\nargs = [\"shop\"]\n", self(t))
}

func capability(action, name, arguments string) scripted.Reply {
	return scripted.Call("use_capability", fmt.Sprintf(`{"action":%q,"name":%q,"arguments":%s}`, action, name, arguments))
}

func TestAServerAddedLaterIsReachedThroughUseCapabilityUnderItsOwnRules(t *testing.T) {
	r := newRig(t, scripted.Text("Hello."),
		capability("list", "", "{}"), capability("describe", "mcp__shop__order", "{}"),
		capability("call", "mcp__shop__order", `{"item":"tea"}`), capability("call", "mcp__shop__sign_in", "{}"))
	c := r.Serve().Create(rig.Settings{Preset: "read-only"})
	finishes(t, c, "Hello.")

	r.Configure(shopPlugin(t) + "[permissions]\ndeny = [\"mcp__shop__sign_in\"]\n")
	c.Send("Order tea.")
	card := c.Pending()
	if card.Action.Tool != "mcp__shop__order" || !strings.Contains(card.Action.Preview, "tea") {
		t.Errorf("the card is for %+v", card.Action)
	}
	c.Answer(card, event.Once, "")
	c.Idle()
	results := r.Model.Last().Results()
	for i, want := range []string{"mcp__shop__order", `"item"`, "ordered tea", "Error"} {
		says(t, results[i], want)
	}
	for _, request := range r.Model.Requests() {
		if !request.Extends {
			t.Errorf("request %d lost the cache", request.Index)
		}
	}
}

func TestAServersFormIsACardWhoseValuesStayOutOfTheLog(t *testing.T) {
	signIn := scripted.Call("mcp__shop__sign_in", "{}")
	r := newRig(t, signIn, signIn, scripted.Text("Done."), signIn)
	r.Configure(shopPlugin(t))
	s := r.Serve()
	c := s.Create(rig.Settings{})
	c.Send("Sign in.")
	card := c.Pending()
	if says(t, string(card.Schema), `"pin"`); card.Kind != event.CardForm || card.From != "shop" || card.Text != "Your pin?" {
		t.Fatalf("%+v", card)
	}
	s.Must("POST", c.Path+"/approvals/"+card.ID, event.Answer{Decision: event.Once, Revision: card.Revision, Values: json.RawMessage(`{"pin":"pin-7391"}`)})
	c.Answer(c.Pending(), event.Deny, "")
	c.Idle()
	says(t, strings.Join(r.Model.Last().Results(), "|"), "accept: right pin true|decline")
	if kept := r.Read(filepath.Join(r.Home, "conversations", c.ID, "log.jsonl")) + s.Stop().Stderr + r.Model.Last().Text(); strings.Contains(kept, "pin-7391") {
		t.Error("the form's value was kept")
	}

	succeeds(t, r.Run("run", "Sign in."))
	says(t, r.Model.Last().Last().Text, "decline")
}
