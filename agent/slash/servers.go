package slash

import (
	"context"
	"time"

	"reasonix/agent/markdown"
	"reasonix/agent/refusal"
	"reasonix/agent/settings"
	"reasonix/agent/workspace"
	"reasonix/providers/phrase"
)

// serverPatience is how long /mcp waits for servers that are starting.
const serverPatience = 3 * time.Second

func servers(in invocation) (receipt, error) {
	name := in.args
	switch verb, rest := firstWord(in.args); {
	case verb == "restart" && rest == "":
		return receipt{}, refusal.Invalid.Errorf("name the server, as in /mcp restart NAME")
	case verb == "restart":
		return say(phrase.New("%s is starting again. %s shows how it is doing.", code(rest), code("/mcp "+rest))), settings.RestartServer(in.c.Workspace, rest)
	case verb == "status", verb == "list":
		name = rest
	}
	s, err := in.c.Setup()
	if err != nil {
		return receipt{}, err
	}
	ctx, cancel := context.WithTimeout(in.ctx, serverPatience)
	defer cancel()
	s.SyncServers()
	s.Workspace.Servers.Wait(ctx)
	var list listing
	for _, server := range s.Servers() {
		if server.Name == name {
			return say(serverDetails(server)), nil
		}
		list.add(serverLine(server))
	}
	if name != "" {
		return receipt{}, refusal.NotFound.Errorf("there is no MCP server %q; /mcp lists them", name)
	}
	says := list.or(phrase.New("There are no MCP servers. Add one in the settings, or with `reasonix mcp add`."))
	for _, warning := range s.Config.ServerWarnings {
		says = paragraphs(says, escaped(warning))
	}
	return say(says), nil
}

func serverLine(server workspace.Server) phrase.Phrase {
	state := phrase.Verbatim(string(server.State))
	switch {
	case server.Waiting:
		state = phrase.New("waits for you to accept it, on the page or with `reasonix trust`")
	case !server.Error.IsZero():
		state = phrase.Join(": ", state, escaped(server.Error))
	case len(server.Tools) == 1:
		state = phrase.New("%s, 1 tool", state)
	case len(server.Tools) > 1:
		state = phrase.New("%s, %d tools", state, len(server.Tools))
	}
	if server.Confined && server.Error.IsZero() {
		state = phrase.New("%s, in the sandbox until you accept it", state)
	}
	return phrase.New("%s (%s, from %s) %s", code(server.Name), server.Transport, code(server.Source), state)
}

func serverDetails(server workspace.Server) phrase.Phrase {
	var offers listing
	for _, tool := range server.Tools {
		offers.add(code(tool.Name()), blurb(tool.Description()))
	}
	for _, prompt := range server.Prompts {
		offers.add(code("/"+prompt.Command+" "+prompt.Usage()), blurb(prompt.Description))
	}
	says := paragraphs(serverLine(server), offers.phrase())
	if server.Stderr != "" {
		says = paragraphs(says, phrase.New("Its standard error ends:"), phrase.Verbatim(markdown.Fenced("", server.Stderr)))
	}
	return says
}
