package host

import (
	"context"
	"errors"
	"strings"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/providers/scripted"
	"reasonix/tools"
)

func TestStopLeavesADeafToolBehindAndAllowsItNothing(t *testing.T) {
	began, release, answer := make(chan struct{}), make(chan struct{}), make(chan error)
	withTool(t, tools.New(tools.Spec{Name: "deaf", Schema: "{}", Guarded: true}, func(ctx context.Context, call *tools.Call, _ struct{}) (string, error) {
		close(began)
		<-release
		answer <- call.Authorize(ctx, tools.Action{Tool: "deaf", Effect: tools.EffectOther})
		return "", nil
	}))
	c := newRig(t, scripted.New(t, scripted.Call("deaf", args{})), "").new(conversation.New{})
	c.send("Go.")
	<-began
	c.Cancel()
	if end := c.end(); end.Outcome != event.Stopped || !strings.Contains(c.results()[0], "interrupted") {
		t.Errorf("%+v, %q", end, c.results())
	}
	if close(release); !errors.Is(<-answer, context.Canceled) {
		t.Error("it was allowed to act after the stop")
	}
}
