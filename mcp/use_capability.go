package mcp

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reasonix/tools"
	"reasonix/tools/disk/document"
)

//go:embed use_capability.md
var useCapabilityDescription string

const (
	// maxShown is how many tools a listing gives with their descriptions.
	maxShown   = 40
	maxSummary = 160
)

// UseCapability makes the use_capability tool, one fixed schema through which a
// model reaches tools that are not in its prefix. reachable lists them afresh for
// each use. Rules and hooks judge a call under the inner tool's own name.
func UseCapability(reachable func(context.Context) []*Tool) tools.Tool {
	spec := tools.Spec{
		Name:        "use_capability",
		Description: useCapabilityDescription,
		Schema: `{"type":"object","required":["action"],"properties":{"action":{"type":"string","enum":["list","describe","call"]},
			"query":{"type":"string"},"name":{"type":"string"},"arguments":{"type":"object"}}}`,
		Guarded: true,
	}
	return tools.New(spec, func(ctx context.Context, call *tools.Call, args capabilityArgs) (string, error) {
		all := reachable(ctx)
		switch args.Action {
		case "list", "search":
			return listCapabilities(all, args.Query), nil
		case "describe", "call":
		default:
			return "", errors.New("action must be list, describe or call")
		}
		at := slices.IndexFunc(all, func(t *Tool) bool { return t.name == args.Name })
		if at < 0 {
			return listCapabilities(all, args.Name), fmt.Errorf("no tool named %q can be reached", args.Name)
		}
		if args.Action == "describe" {
			return fmt.Sprintf("%s%s\n%s\n\nArguments: %s", all[at].name, all[at].mark(), all[at].Description(), all[at].Schema()), nil
		}
		return call.Run(ctx, all[at], json.RawMessage(cmp.Or(string(args.Arguments), "{}")))
	})
}

type capabilityArgs struct {
	Action    string          `json:"action"`
	Query     string          `json:"query"`
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

// listCapabilities describes the best matches and only names the rest.
func listCapabilities(all []*Tool, query string) string {
	if len(all) == 0 {
		return "No MCP tools are available."
	}
	var text strings.Builder
	found := document.Search(all, strings.TrimPrefix(query, Prefix), func(t *Tool) (string, string) { return t.server + " " + t.spec.Name, t.Description() })
	if len(found) == 0 {
		if found = all; query != "" {
			text.WriteString("Nothing matches, so here is every tool.\n")
		}
	}
	for i, t := range found {
		if i < maxShown {
			fmt.Fprintf(&text, "%s%s: %s\n", t.name, t.mark(), document.Clip(document.OneLine(t.Description()), maxSummary))
		} else {
			fmt.Fprintln(&text, t.name)
		}
	}
	return strings.TrimSpace(text.String())
}

func (t *Tool) mark() string {
	switch {
	case t.Destructive():
		return " (destructive)"
	case t.ReadOnly():
		return " (read-only)"
	}
	return ""
}
