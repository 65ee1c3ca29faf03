// Package pushes puts the agent's git pushes to a person: a card that says what would be
// sent where, and then whatever git or ssh must know to send it.
package pushes

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"

	"reasonix/agent/gate"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace"
	"reasonix/agent/workspace/git/courier"
	"reasonix/agent/workspace/git/remote"
	"reasonix/agent/workspace/permission"
	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/egress"
)

// Clerk decides about the pushes of one command.
type Clerk struct {
	tools.Command
	Gate  *gate.Gate
	Setup *workspace.Setup
	// Card gives the Call and From of each card.
	Card event.Card
}

// Serve answers one push.
func (c Clerk) Serve(ctx context.Context, conn net.Conn) {
	person := c.Setup.Person(c.Boundary.Tmp)
	// A grant may have opened more to this command than the settings do.
	person.Boundary.Writable = append(person.Boundary.Writable, c.Boundary.Writable...)
	if c.Gate.Attended() {
		person.Ask = c.ask
	}
	remote.Desk{Boundary: c.Boundary, Permit: c.Permit, Person: person, Approve: c.approve}.Serve(ctx, conn)
}

func (c Clerk) approve(ctx context.Context, push remote.Push) error {
	defer c.Pause()()
	for _, address := range push.Addresses {
		if err := c.reachable(address); err != nil {
			return err
		}
		request := gate.Request{Action: c.action(push, address), Policy: c.Setup.Policy, Card: c.Card}
		err := tools.ErrStale
		for errors.Is(err, tools.ErrStale) {
			request.Preset = c.Gate.Preset()
			err = c.Gate.Authorize(ctx, request)
		}
		if err != nil {
			return fmt.Errorf("nothing was pushed: %w", err)
		}
		// Only now is the name looked up. One that only ssh's config knows has no answer.
		if to, ok := address.Endpoint(); ok {
			found, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", to.Host)
			if err := egress.Barred(to.Port, found...); err != nil {
				return err
			}
		}
	}
	return nil
}

// reachable holds a push to what the user has said of the network.
func (c Clerk) reachable(address courier.Address) error {
	if _, local := address.Path(); local {
		return nil
	} else if !c.Boundary.Online {
		return egress.ErrShut
	}
	to, ok := address.Endpoint()
	if !ok {
		return nil
	}
	if verdict := c.Setup.Policy.Decide(tools.Connection(to, true), c.Gate.Preset(), nil); verdict.Decision == permission.Deny {
		return phrase.Errorf("denied: %s", verdict.Reason)
	}
	return to.Barred()
}

// shownUpdates is how many refs have their commits on a card.
const shownUpdates = 10

func (c Clerk) action(push remote.Push, address courier.Address) tools.Action {
	action := tools.Action{Tool: tools.Push, Effect: tools.EffectPush, Target: address.String()}
	var grave, plain []phrase.Phrase
	var preview strings.Builder
	for i, u := range push.Updates {
		name := strings.TrimPrefix(strings.TrimPrefix(u.Ref, "refs/heads/"), "refs/")
		switch {
		case u.Object == "":
			grave = append(grave, phrase.New("This DELETES %s on the remote.", name))
		case u.Dropped > 0:
			grave = append(grave, phrase.New("This FORCES %s, and drops at least %d of its commits on the remote.", name, u.Dropped))
		case u.Force:
			grave = append(grave, phrase.New("This FORCES %s, and drops any commits that only the remote has there.", name))
		case i < shownUpdates:
			plain = append(plain, phrase.New("New commits for %s: %d.", name, u.Count))
		}
		if fmt.Fprintln(&preview, name); i < shownUpdates && u.Object != "" {
			fmt.Fprintln(&preview, "  "+strings.Join(u.Commits, "\n  "))
			if u.Count > len(u.Commits) {
				fmt.Fprintf(&preview, "  … +%d\n", u.Count-len(u.Commits))
			}
		}
	}
	for _, option := range push.Options {
		fmt.Fprintln(&preview, "--push-option="+option)
	}
	action.Destroys, action.Preview = grave != nil, c.Setup.Mask(strings.TrimSpace(preview.String()))
	switch push.Origin {
	case remote.AddedByAgent:
		grave = append(grave, phrase.New("The agent added this remote; you did not."))
	case remote.OpenRepository:
		grave = append(grave, phrase.New("The agent made this repository or could write its settings, so it may have added this remote."))
	case remote.Given:
		grave = append(grave, phrase.New("The agent chose this address; it is not one of the repository's remotes."))
	}
	if push.Recounted {
		grave = append(grave, phrase.New("The remote lacks more commits than the last card said."))
	}
	action.Cross(phrase.Join("\n", append(append(grave, plain...), phrase.New("A push leaves the sandbox, with your credentials."))...))
	return action
}

// ask uses a form, whose values stay out of the log.
func (c Clerk) ask(ctx context.Context, q courier.Question) (string, error) {
	defer c.Pause()()
	card := c.Card
	card.Kind, card.From, card.Phrase = event.CardForm, event.FromGit, q.Text.Map(c.Setup.Mask)
	card.Text = card.Phrase.String()
	switch q.Kind {
	case courier.Secret:
		card.Schema = json.RawMessage(`{"type":"object","properties":{"answer":{"type":"string","title":"Password","format":"password"}}}`)
	case courier.Plain:
		card.Schema = json.RawMessage(`{"type":"object","properties":{"answer":{"type":"string","title":"Username"}}}`)
	}
	answer, err := c.Gate.Ask(ctx, card)
	if err == nil && answer.Decision == event.Deny {
		err = courier.ErrDeclined
	}
	var values struct{ Answer string }
	if err == nil && answer.Values != nil {
		err = json.Unmarshal(answer.Values, &values)
	}
	return values.Answer, err
}
