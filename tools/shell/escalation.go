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

// denial records what the sandbox refused a command that then failed. It is good for one
// request to run a command in a wider boundary.
type denial struct {
	id  string
	why phrase.Phrase
}

// noteDenials returns what the model should know of a command's denials. Programs try much
// that they can do without, so of one that has not failed only the hosts are named, which
// its output may not do, and nothing counts as blocked.
func (s *Session) noteDenials(call *tools.Call, b *sandbox.Boundary, denials []sandbox.Denial, failed bool) (note string) {
	var liftable, local []phrase.Phrase
	for _, d := range denials {
		if d.Refusal != nil {
			note = lines(note, call.Detail.Note(phrase.New("[No connection was made to %s: %v.]", d.Refusal.To, d.Refusal.Cause)))
		} else {
			local = append(local, d.What)
		}
		if !d.Final() {
			liftable = append(liftable, d.What)
		}
	}
	if !failed {
		return note
	}
	if call.Detail.Denied = len(denials) > 0; len(local) > 0 {
		note = lines(note, call.Detail.Note(phrase.New("[The sandbox denied this command, which may be why it failed: %s.]", phrase.Join("; ", local...))))
	}
	if len(liftable) == 0 || b.Widen == nil {
		return note
	}
	return lines(note, "denial_id: "+s.remember(denial{strings.ToLower(rand.Text()[:10]), phrase.Join("; ", liftable...)}))
}

// remember returns the id under which a denial is kept. A repeat keeps the unused
// id that it had, so that its result is the same and a storm shows as one.
func (s *Session) remember(d denial) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.denials, func(old denial) bool { return old.why.Equal(d.why) }); i >= 0 {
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
		problem = "sandbox_permissions needs the unused denial_id of a command that failed; run it without, and with nothing that hides its exit code, or use request_access"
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
