// Package todo holds todo_write, with which the model keeps a to-do list. The
// list lives in the log, as the detail of the latest call.
package todo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"reasonix/tools"
)

const maxItems = 100

//go:embed todo_write.md
var description string

func init() {
	tools.RegisterBuiltin(tools.New(tools.Spec{
		Name: "todo_write", Description: description, ReadOnly: true,
		Schema: `{"type":"object","required":["todos"],"properties":{"todos":{"type":"array","items":{"type":"object","required":["content","status"],
			"properties":{"content":{"type":"string"},"status":{"type":"string","enum":["pending","in_progress","completed"]}}}}}}`,
	}, write))
}

type arguments struct {
	Todos []tools.Todo `json:"todos"`
}

func write(_ context.Context, call *tools.Call, args arguments) (string, error) {
	if args.Todos == nil {
		return "", errors.New("todos is missing; send the whole list, or [] to clear it")
	}
	if len(args.Todos) > maxItems {
		return "", fmt.Errorf("the list has %d items; keep it to %d", len(args.Todos), maxItems)
	}
	completed := 0
	for i, item := range args.Todos {
		if strings.TrimSpace(item.Content) == "" {
			return "", fmt.Errorf("item %d has no content; say what is to be done", i+1)
		}
		switch item.Status {
		case "completed":
			completed++
		case "pending", "in_progress":
		default:
			return "", fmt.Errorf("item %d has the status %q; use pending, in_progress or completed", i+1, item.Status)
		}
	}
	call.Detail.Todos = args.Todos
	return fmt.Sprintf("Saved: %d of %d completed.", completed, len(args.Todos)), nil
}
