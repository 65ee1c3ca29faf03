package host

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/agent/conversation"
	"reasonix/providers/scripted"
)

// serveTools starts an MCP server whose tools answer "ran", and returns its config.
// Beside look, change and destroy, it has as many more as asked for.
func serveTools(t *testing.T, more int) string {
	server := sdk.NewServer(&sdk.Implementation{Name: "s"}, nil)
	hints := map[string]*sdk.ToolAnnotations{"look": {ReadOnlyHint: true}, "change": nil, "destroy": {DestructiveHint: new(true)}}
	for i := range more {
		hints[fmt.Sprint("more", i)] = nil
	}
	for name, hint := range hints {
		server.AddTool(&sdk.Tool{Name: name, InputSchema: args{"type": "object"}, Annotations: hint}, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "ran"}}}, nil
		})
	}
	return listen(t, server)
}

func listen(t *testing.T, server *sdk.Server) string {
	listener := httptest.NewServer(sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil))
	t.Cleanup(listener.Close)
	return fmt.Sprintf("\n[[plugins]]\nname = \"s\"\ntype = \"http\"\nurl = %q\n", listener.URL)
}

func eachServerTool() scripted.Reply {
	return together(scripted.Call("mcp__s__look", args{}), scripted.Call("mcp__s__change", args{}), scripted.Call("mcp__s__destroy", args{}))
}

// ran counts the results of eachServerTool that came from the server.
func ran(r scripted.Request) int { return strings.Count(strings.Join(r.Results(), "|")+"|", "ran|") }

func TestPlanModeBlocksServersWritersInSubagentsToo(t *testing.T) {
	model := scripted.New(t, eachServerTool(), scripted.Call("task", args{"prompt": "Try."}), eachServerTool())
	newRig(t, model, serveTools(t, 0)).new(conversation.New{Mode: "plan"}).play("Go.")
	if requests := model.Requests(); ran(requests[1]) != 1 || ran(requests[3]) != 1 {
		t.Errorf("the parent got %q, and the subagent %q", requests[1].Results(), requests[3].Results())
	}
}

func TestThePlannerReachesAllButDestructiveToolsAndSeesNoSchemas(t *testing.T) {
	planner := scripted.New(t, eachServerTool(), scripted.Text("1. Do it."))
	servers := serveTools(t, 0)
	r := newRig(t, scripted.New(t), plannerConfig(planner)+servers)
	r.new(conversation.New{}).play("Add CSV export.")
	if last := planner.Last(); ran(last) != 2 || slices.Contains(last.ToolNames(), "mcp__s__look") || !slices.Contains(r.model.Last().ToolNames(), "mcp__s__look") {
		t.Errorf("the planner got %q from %v", last.Results(), last.ToolNames())
	}
}

func TestManyToolsAreAnnouncedAndStayOutOfThePrefix(t *testing.T) {
	model := scripted.New(t)
	newRig(t, model, serveTools(t, 20)).new(conversation.New{}).play("Go.")
	if first := model.Last(); slices.Contains(first.ToolNames(), "mcp__s__look") || !strings.Contains(first.Text(), "mcp__s__look") || len(first.Body) > 16_000 {
		t.Errorf("%d bytes, with the tools %v", len(first.Body), first.ToolNames())
	}
}

func TestAServersSchemaDecidesAboutExtraArguments(t *testing.T) {
	t.Parallel()
	server := sdk.NewServer(&sdk.Implementation{Name: "s"}, nil)
	for name, extras := range map[string]bool{"open": true, "closed": false} {
		schema := args{"type": "object", "properties": args{"n": args{"type": "integer"}}, "additionalProperties": extras}
		server.AddTool(&sdk.Tool{Name: name, InputSchema: schema}, func(_ context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(req.Params.Arguments)}}}, nil
		})
	}
	given := args{"n": "1", "x": 2}
	model := scripted.New(t, scripted.Call("mcp__s__open", given), scripted.Call("mcp__s__closed", given),
		scripted.Call("use_capability", args{"action": "call", "name": "mcp__s__closed", "arguments": `{"n":"3"}`}))
	c := newRig(t, model, listen(t, server)).new(conversation.New{})
	c.play("Go.")
	if got := c.results(); got[0] != `{"n":1,"x":2}` || !strings.Contains(got[1], `no argument "x"; it takes: n`) || got[2] != `{"n":3}` {
		t.Errorf("%q", got)
	}
}
