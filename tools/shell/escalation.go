package shell

import (
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

const (
	workspaceWrite = "workspace-write"
	fullAccess     = "danger-full-access"
	// maxDenials is how many unused denials a session remembers.
	maxDenials = 64
)

// denial records that the sandbox stopped a command. It is good for one request
// to run that command in a wider boundary.
type denial struct {
	id, command string
	why         phrase.Phrase
}

// noteDenial records the denial that an output shows, if any, and returns what
// the model should know of it.
func (s *Session) noteDenial(call *tools.Call, b *sandbox.Boundary, command, output string, code int) string {
	why := b.Denied(command, output, code != 0)
	if why.IsZero() {
		return ""
	}
	call.Detail.Denied = true
	note := "[The sandbox denied this command: " + why.String() + ".]"
	if b.Widen == nil {
		return note
	}
	return note + "\ndenial_id: " + s.remember(denial{strings.ToLower(rand.Text()[:10]), command, why})
}

// remember returns the id under which a denial is kept. A repeat keeps the unused
// id that it had, so that its result is the same and a storm shows as one.
func (s *Session) remember(d denial) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.denials, func(old denial) bool { return old.command == d.command && old.why.Equal(d.why) }); i >= 0 {
		return s.denials[i].id
	}
	s.denials = append(s.denials[max(0, len(s.denials)+1-maxDenials):], d)
	return d.id
}

// redeem uses up a denial, and returns the wider boundary and what was denied.
func (s *Session) redeem(b *sandbox.Boundary, args bashArgs) (*sandbox.Boundary, phrase.Phrase, error) {
	if args.Permissions != workspaceWrite && args.Permissions != fullAccess {
		return nil, phrase.Phrase{}, fmt.Errorf("sandbox_permissions must be %s or %s, or be left out", workspaceWrite, fullAccess)
	}
	var wider *sandbox.Boundary
	if b.Widen != nil {
		wider = b.Widen(args.Permissions)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.denials, func(d denial) bool { return d.id == args.DenialID })
	var problem string
	switch {
	case wider == nil:
		problem = "commands cannot leave the sandbox here; leave sandbox_permissions out"
	case i < 0:
		problem = "sandbox_permissions needs the unused id of a real denial; run the command without it first, and do not hide its error output"
	case s.denials[i].command != args.Command:
		problem = "that denial was for another command; repeat the denied one exactly"
	case strings.TrimSpace(args.Justification) == "":
		problem = "sandbox_permissions needs a justification for the user to read"
	case args.Permissions == workspaceWrite && !b.ReadOnly():
		problem = "commands already run under " + workspaceWrite + "; only " + fullAccess + " is wider"
	default:
		why := s.denials[i].why
		s.denials = slices.Delete(s.denials, i, i+1)
		return wider, why, nil
	}
	return nil, phrase.Phrase{}, errors.New("not run: " + problem)
}
