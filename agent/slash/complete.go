package slash

import (
	"context"
	"slices"
	"strings"

	"reasonix/agent/conversation/mention"
	"reasonix/agent/conversation/turn"
	"reasonix/agent/settings"
	"reasonix/agent/workspace"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

const (
	maxCompletions = 50
	// maxMatches leaves room for the resources of MCP servers.
	maxMatches = 20
)

// Completion is one way to go on with what is being typed.
type Completion struct {
	// Insert replaces the word that was asked about. It ends in a space unless
	// more is likely to follow, as after a folder.
	Insert string `json:"insert"`
	Label  string `json:"label"`
	// Detail is the English of Phrase, where there is one.
	Detail string        `json:"detail,omitempty"`
	Phrase phrase.Phrase `json:"-"`
}

// Complete offers completions for a word that starts with @, in the folder work, or for
// a message that so far is a slash command, with or without the start of its argument.
func Complete(ctx context.Context, w *workspace.Workspace, work, word string) []Completion {
	list := []Completion{}
	if typed, ok := strings.CutPrefix(word, "/"); ok && !strings.Contains(typed, " ") {
		for _, c := range matching(Commands(w), typed, func(c Command) string { return c.Name }) {
			list = append(list, Completion{"/" + c.Name + " ", strings.TrimSpace("/" + c.Name + " " + c.Usage), c.Description, c.Phrase})
		}
	} else if s, err := w.SetupIn(work); err == nil && ok {
		name, arg, _ := strings.Cut(typed, " ")
		for _, choice := range matching(choices(s, name), arg, func(s string) string { return s }) {
			list = append(list, Completion{Insert: "/" + name + " " + choice + " ", Label: choice})
		}
	} else if typed, ok := strings.CutPrefix(word, "@"); err == nil && ok {
		list = completeReference(ctx, s, typed)
	}
	return list[:min(len(list), maxCompletions)]
}

// choices lists the first arguments that a built-in command takes.
func choices(s *workspace.Setup, command string) (choices []string) {
	switch command {
	case "model":
		choices = settings.ModelRefs(s.Config)
	case "effort":
		choices = append([]string{"auto"}, providers.Efforts...)
	case "skill":
		for _, skill := range s.Skills().Skills {
			choices = append(choices, skill.Name)
		}
	}
	return choices
}

func completeReference(ctx context.Context, s *workspace.Setup, typed string) []Completion {
	list := []Completion{}
	// The entries of the folder that was typed come first, and then matches from anywhere.
	paths, query := turn.References(s, s.Reader()).Complete(ctx, typed), mention.Unquote(typed)
	if len(paths) > 0 && strings.HasSuffix(query, "/") {
		query = ""
	}
	for _, path := range s.FindFiles(ctx, query, maxMatches) {
		if found := mention.CompletionOf(path); !slices.Contains(paths, found) {
			paths = append(paths, found)
		}
	}
	for _, found := range paths {
		if !strings.HasSuffix(found.Path, "/") {
			found.Insert += " "
		}
		list = append(list, Completion{Insert: found.Insert, Label: found.Path})
	}
	for _, resource := range s.Workspace.Servers.Resources() {
		if name := resource.Server + ":" + resource.URI; strings.HasPrefix(name, typed) {
			list = append(list, Completion{Insert: "@" + name + " ", Label: name, Detail: resource.Name})
		}
	}
	return list
}

// matching returns the items whose name starts with typed, then those that hold it.
func matching[T any](items []T, typed string, name func(T) string) []T {
	var starts, holds []T
	for _, item := range items {
		if at := strings.Index(strings.ToLower(name(item)), strings.ToLower(typed)); at == 0 {
			starts = append(starts, item)
		} else if at > 0 {
			holds = append(holds, item)
		}
	}
	return slices.Concat(starts, holds)
}
