package mcp

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/tools"
)

func TestAPersonsTimeIsNotTheServers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var fs flights
		slow := &tools.Call{Fill: func(context.Context, tools.Form) (tools.FormAnswer, error) {
			time.Sleep(time.Hour)
			return tools.FormAnswer{Accepted: true}, nil
		}}
		f := fs.begin(t.Context(), nil, "far", time.Minute, slow)
		if result, err := fs.elicit(t.Context(), &sdk.ElicitRequest{Params: &sdk.ElicitParams{}}); err != nil || result.Action != "accept" {
			t.Errorf("%+v, %v", result, err)
		}
		<-f.ctx.Done()
		contains(t, context.Cause(f.ctx), "timed out")
	})
}

func TestVisitThatAServerRequires(t *testing.T) {
	server, address, visited := pingServer(t, nil), make(chan string, 1), make(chan string, 1)
	addTool(server, "pay", nil, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		select {
		case where := <-visited:
			return said("paid at " + where), nil
		default:
			return nil, sdk.URLElicitationRequiredError([]*sdk.ElicitParams{{Mode: "url", URL: <-address, ElicitationID: "1"}})
		}
	})
	r := newRig(t, Options{}, remote(t, handlerOf(server)))
	ctx, rec := t.Context(), recording()
	rec.Fill = func(_ context.Context, form tools.Form) (tools.FormAnswer, error) {
		visited <- form.URL
		return tools.FormAnswer{Accepted: true}, nil
	}
	address <- "https://pay.example"
	text, _ := r.execute(ctx, rec, "mcp__far__pay", `{}`)
	contains(t, text, "paid at https://pay.example")

	address <- "javascript:alert(1)"
	if text, err := r.execute(ctx, rec, "mcp__far__pay", `{}`); err == nil {
		t.Errorf("a script address was shown: %s", text)
	}
}
