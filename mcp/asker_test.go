package mcp

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/tools"
)

// crowd is a server's flights, with who was asked.
type crowd struct {
	flights
	t      *testing.T
	asked  chan string
	answer chan struct{}
}

func (c *crowd) call(conversation string) *flight {
	return c.begin(c.t.Context(), nil, "far", time.Hour, &tools.Call{Conversation: conversation, Fill: func(ctx context.Context, _ tools.Form) (tools.FormAnswer, error) {
		c.asked <- conversation
		<-c.answer
		return tools.FormAnswer{Accepted: true}, nil
	}})
}

func (c *crowd) question() {
	go func() {
		if result, _ := c.elicit(c.t.Context(), &sdk.ElicitRequest{Params: &sdk.ElicitParams{}}); result.Action == "decline" {
			c.asked <- "nobody"
		}
	}()
	synctest.Wait()
}

func (c *crowd) expect(want string) {
	c.t.Helper()
	synctest.Wait()
	got := ""
	for len(c.asked) > 0 {
		got += <-c.asked
	}
	if got != want {
		c.t.Errorf("asked %q, want %q", got, want)
	}
}

func TestAQuestionGoesOnlyToTheConversationThatRaisedIt(t *testing.T) {
	for name, play := range map[string]func(c *crowd){
		"once the other's call has ended": func(c *crowd) {
			c.call("ada")
			other := c.call("bo")
			c.question()
			c.expect("")
			c.call("late")
			c.finish(other)
			c.expect("ada")
		},
		"at once among its own calls": func(c *crowd) {
			c.call("ada")
			c.call("ada")
			c.question()
			c.expect("ada")
		},
		"while the other's card waits": func(c *crowd) {
			c.call("ada")
			c.question()
			c.call("bo")
			c.question()
			c.expect("adabo")
		},
		"or to nobody if its call was stopped": func(c *crowd) {
			stopped := c.call("ada")
			c.call("bo")
			c.question()
			stopped.cancel(nil)
			c.finish(stopped)
			c.expect("nobody")
			c.question()
			c.expect("nobody")
			time.Sleep(afterthought)
			c.question()
			c.expect("bo")
		},
		"and two at once do not wait for each other": func(c *crowd) {
			c.call("ada")
			declined := c.call("bo")
			c.question()
			c.question()
			c.expect("nobody")
			c.finish(declined)
			c.expect("ada")
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := &crowd{t: t, asked: make(chan string, 9), answer: make(chan struct{})}
				defer close(c.answer)
				play(c)
			})
		})
	}
}

func TestToolsThatADeclarationLeavesOut(t *testing.T) {
	server := pingServer(t, nil)
	addTool(server, "drop", nil, pong)
	addTool(server, "other", nil, pong)
	declared := remote(t, handlerOf(server))
	declared.EnabledTools, declared.DisabledTools = []string{"ping", "drop"}, []string{"Drop"}
	r := newRig(t, Options{}, declared)
	if _, err := r.try("mcp__far__drop", "{}"); err == nil || len(r.Known()) != 1 || r.call("mcp__far__ping", "{}") != "pong" {
		t.Errorf("%d tools are offered, and the one left out gave %v", len(r.Known()), err)
	}
}
