package memory

import (
	"context"
	_ "embed"
	"fmt"
	"strings"

	"reasonix/tools"
	"reasonix/tools/disk/document"
)

var (
	//go:embed memory.md
	memoryDescription string
	//go:embed remember.md
	rememberDescription string
	//go:embed forget.md
	forgetDescription string
)

const (
	scopeSchema = `"scope":{"type":"string","enum":["project","global"]}`
	maxHits     = 8
)

type lookup struct {
	Name  string `json:"name"`
	Scope Scope  `json:"scope"`
	Query string `json:"query"`
}

// Tools returns memory, remember and forget, or none when memory is Off.
func (s *Store) Tools() []tools.Tool {
	if Off() {
		return nil
	}
	return []tools.Tool{
		tools.New(tools.Spec{
			Name: "memory", Description: memoryDescription, ReadOnly: true,
			Schema: `{"type":"object","properties":{"name":{"type":"string"},"query":{"type":"string"},` + scopeSchema + `}}`,
		}, s.recall),
		tools.New(tools.Spec{
			Name: "remember", Description: rememberDescription, Guarded: true,
			Schema: `{"type":"object","properties":{"name":{"type":"string"},"description":{"type":"string","description":"One line"},"content":{"type":"string"},` +
				`"type":{"type":"string","enum":["user","feedback","project","reference"]},` + scopeSchema + `},"required":["name","description","content"]}`,
		}, s.remember),
		tools.New(tools.Spec{
			Name: "forget", Description: forgetDescription, Guarded: true,
			Schema: `{"type":"object","properties":{"name":{"type":"string"},` + scopeSchema + `},"required":["name"]}`,
		}, s.forget),
	}
}

func (s *Store) recall(_ context.Context, _ *tools.Call, args lookup) (string, error) {
	if args.Name != "" {
		fact, err := s.Read(args.Scope, args.Name)
		if err != nil {
			return "", fmt.Errorf("%w; call memory without a name to list them", err)
		}
		return fact.show(), nil
	}
	facts, _ := s.List()
	if args.Scope != "" {
		facts, _ = s.list(args.Scope)
	}
	if len(facts) == 0 {
		return "Nothing is remembered yet.", nil
	}
	var parts []string
	if strings.TrimSpace(args.Query) == "" {
		for _, fact := range facts {
			parts = append(parts, "- "+fact.heading())
		}
		return bounded(parts, 2*maxPinned), nil
	}
	hits := document.Search(facts, args.Query, func(f Fact) (string, string) { return f.Name + " " + f.Description, f.Content })
	for _, fact := range hits[:min(len(hits), maxHits)] {
		parts = append(parts, document.Clip(fact.show(), 1500))
	}
	return strings.Join(append(parts, fmt.Sprintf("%d of %d memories match.", len(hits), len(facts))), "\n\n"), nil
}

func (s *Store) remember(ctx context.Context, call *tools.Call, fact Fact) (string, error) {
	fact, old, err := s.prepare(fact)
	if err != nil {
		return "", err
	}
	preview := fact.show()
	if old.Path != "" {
		preview += "\n\n--- It replaces ---\n" + old.show()
	}
	if err := call.Authorize(ctx, fact.action("remember", preview)); err != nil {
		return "", err
	}
	if _, err := s.Save(ctx, fact); err != nil {
		return "", err
	}
	return fmt.Sprintf("Saved %s to %s memory.", fact.Name, fact.Scope), nil
}

func (s *Store) forget(ctx context.Context, call *tools.Call, args lookup) (string, error) {
	fact, err := s.Read(args.Scope, args.Name)
	if err != nil {
		return "", err
	}
	if err := call.Authorize(ctx, fact.action("forget", fact.show())); err != nil {
		return "", err
	}
	if err := s.archive(ctx, fact); err != nil {
		return "", err
	}
	return fmt.Sprintf("Archived %s from %s memory. Disregard it from now on.", fact.Name, fact.Scope), nil
}

func (f Fact) action(tool, preview string) tools.Action {
	return tools.Action{Tool: tool, Effect: tools.EffectMemory, Target: string(f.Scope) + "/" + f.Name, Preview: preview}
}

func (f Fact) heading() string {
	return fmt.Sprintf("%s (scope %s, type %s): %s", f.Name, f.Scope, f.Type, f.Description)
}

func (f Fact) show() string { return f.heading() + "\n\n" + f.Content }
