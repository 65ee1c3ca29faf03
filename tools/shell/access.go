package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
)

type accessArgs struct {
	Path          string `json:"path"`
	Write         bool   `json:"write"`
	Host          string `json:"host"`
	Justification string `json:"justification"`
}

// errNoNeed is for what commands can reach as it is.
var errNoNeed = phrase.Errorf("commands can reach that already")

// requestAccess asks for one path or host. A yes opens it to the next command, and one for
// the session is a grant, which opens it to all.
func (s *Session) requestAccess(ctx context.Context, call *tools.Call, args accessArgs) (string, error) {
	var action tools.Action
	var err error
	switch b := call.Boundary; {
	case (args.Path == "") == (args.Host == ""):
		err = errors.New(`give either "path" or "host"`)
	case strings.TrimSpace(args.Justification) == "":
		err = errors.New(`the argument "justification" is required, for the user to read`)
	case !b.ConfinesCommands():
		err = errNoNeed
	case args.Host != "":
		action, err = hostAccess(b, args.Host)
	default:
		action, err = s.pathAccess(b, args.Path, args.Write)
	}
	if errors.Is(err, errNoNeed) {
		return call.Detail.Note(phrase.New("Nothing was asked: %v.", err)), nil
	} else if err != nil {
		return "", err
	}
	action.Justification = args.Justification
	if err := call.Authorize(ctx, action); err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.allowed = append(s.allowed, action)
	if action.Preview != "" {
		return call.Detail.Note(phrase.New("Allowed: if your next command is the one that missed it, unchanged, it can reach %s. Others can only if the user allowed it for the session.", action.Target)), nil
	}
	return call.Detail.Note(phrase.New("Allowed: your next command can reach %s. Later ones can only if the user allowed it for the session.", action.Target)), nil
}

func hostAccess(b *sandbox.Boundary, host string) (action tools.Action, err error) {
	to, err := egress.Parse(host, 443)
	switch {
	case err != nil || to.Barred() != nil:
		return action, cmp.Or(err, to.Barred())
	case !b.Online:
		return action, egress.ErrShut
	case b.Lists(to):
		return action, errNoNeed
	}
	return tools.Connection(to, false), nil
}

func (s *Session) pathAccess(b *sandbox.Boundary, name string, write bool) (tools.Action, error) {
	p, err := b.Resolve(name)
	action := tools.Action{Tool: tools.RequestAccess, Effect: tools.EffectWrite, Target: p.Real}
	hidden, credential := errors.AsType[*sandbox.CredentialError](err)
	switch {
	case credential && write:
		return action, fmt.Errorf("%w, which can be opened only for reading", err)
	case credential:
		action.Effect, action.Target, action.Secret = tools.EffectRead, hidden.Path.Real, true
		action.Cross(phrase.New("%s; a command could show them to the model, or send them to a host that it may reach", hidden.Phrase()))
		// If a command has just missed them, the card shows it, and a yes is for no other.
		if action.Preview = s.takeWanting(action.Target); action.Preview != "" {
			action.Cross(phrase.New("%s; this command could show them to the model, or send them to a host that it may reach", hidden.Phrase()))
		}
		return action, nil
	case err != nil:
		return action, err
	case !write || p.Writable:
		return action, errNoNeed
	case p.Protected:
		return action, sandbox.ErrProtected
	}
	action.Cross(phrase.New("%s is read-only in the sandbox", p.Display))
	return action, nil
}

// extend gives a call's boundary what has been allowed for the next command. The caller
// spends that once the command may run.
func (s *Session) extend(call *tools.Call, command string) (spend func()) {
	s.mu.Lock()
	allowed := slices.Clone(s.allowed)
	s.mu.Unlock()
	call.Extend(slices.DeleteFunc(slices.Clone(allowed), func(a tools.Action) bool { return a.Preview != "" && a.Preview != command }))
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.allowed = s.allowed[min(len(allowed), len(s.allowed)):]
	}
}
