package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"reasonix/tools"
)

func TestUseCapability(t *testing.T) {
	var reachable []*Tool
	for i := range 50 {
		reachable = append(reachable, newTool(nil, "db", toolSpec{Name: fmt.Sprint("table", i), Description: "Reads rows."}))
	}
	reachable = append(reachable,
		newTool(nil, "git", toolSpec{Name: "log", Description: "Commits,\nwith each issue.", hints: hints{ReadOnly: true}}),
		newTool(nil, "git", toolSpec{Name: "close_issue", Description: "Closes.", Schema: []byte(`{"type":"object"}`), hints: hints{Destructive: true}}))
	tool := UseCapability(func(context.Context) []*Tool { return reachable })
	call := &tools.Call{Run: func(_ context.Context, t tools.Tool, args json.RawMessage) (string, error) {
		return fmt.Sprintf("ran %s with %s", t.Name(), args), nil
	}}
	for args, want := range map[string]string{
		`{"action":"list","query":"Issue"}`:                            "mcp__git__close_issue (destructive): Closes.\nmcp__git__log (read-only): Commits, with each issue.",
		`{"action":"list"}`:                                            "\nmcp__git__log\nmcp__git__close_issue",
		`{"action":"describe","name":"mcp__git__close_issue"}`:         `Arguments: {"type":"object"}`,
		`{"action":"call","name":"mcp__git__log","arguments":{"n":1}}`: `ran mcp__git__log with {"n":1}`,
		`{"action":"call","name":"mcp__git__log"}`:                     `ran mcp__git__log with {}`,
	} {
		if got, err := tool.Execute(t.Context(), call, []byte(args)); err != nil || !strings.HasSuffix(got, want) {
			t.Errorf("%s gave %q, %v", args, got, err)
		}
	}
	near, err := tool.Execute(t.Context(), call, []byte(`{"action":"call","name":"git_push"}`))
	contains(t, err, "can be reached")
	contains(t, near, "mcp__git__log")
}
