package attach

import (
	"context"
	"net/http"
	"slices"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// olderPermission is the answer of /permission.
type olderPermission struct {
	Revision              int
	Preset, WorkspaceRoot string
	Grants                []olderGrant
	Capabilities          struct{ Backend, Enforcement, UnavailableReason string }
}

type olderGrant struct {
	Scope  string `json:"scope"`
	Target string `json:"target"`
}

func (g olderGrant) id() string { return g.Scope + " " + g.Target }

func (o older) driver(ctx context.Context, id string) (Driver, error) {
	s, err := o.session(ctx, id)
	if err != nil {
		return nil, err
	}
	if !s.Current {
		return nil, o.fail(refusal.Conflict, phrase.New("it has another conversation open; switch it to this one first"))
	}
	// The header makes the server refuse if somebody switches it meanwhile.
	bound := *o.greeting
	if bound.header = o.header.Clone(); s.SessionID != "" {
		bound.header.Set("X-Reasonix-Expected-Session-Id", s.SessionID)
	}
	return olderDriver{&bound, ctx}, nil
}

type olderDriver struct {
	*greeting
	ctx context.Context
}

func (d olderDriver) unsupported() error {
	return d.fail(refusal.Invalid, phrase.New("from here, this version takes only text, answers and a preset; use its own page, or upgrade it"))
}

func (d olderDriver) Send(text string, files []File) (conversation.Receipt, error) {
	if len(files) > 0 {
		return conversation.Receipt{}, d.unsupported()
	}
	if status, err := (older{d.greeting}).status(d.ctx); err == nil && status.Running {
		return conversation.Receipt{}, d.fail(refusal.Conflict, phrase.New("a turn is running; wait for it to end, or stop it first"))
	}
	return conversation.Receipt{}, d.do(d.ctx, http.MethodPost, "/submit", map[string]string{"input": text})
}

func (d olderDriver) Cancel() error {
	return d.do(d.ctx, http.MethodPost, "/cancel", struct{}{})
}

// Answer checks the card itself, since the server says yes to any id and uses its
// ids again after a restart.
func (d olderDriver) Answer(card string, answer event.Answer) error {
	prompts, err := get[[]frame](d.ctx, d.greeting, "/pending-prompts")
	if err != nil {
		return err
	}
	i := slices.IndexFunc(prompts, func(f frame) bool {
		pending := f.card()
		return pending.ID == unalias(card) && pending.Revision == answer.Revision
	})
	switch {
	case i < 0:
		return d.fail(refusal.Conflict, phrase.New("that card has been answered, or the permissions have changed"))
	case prompts[i].Ask != nil:
		return d.do(d.ctx, http.MethodPost, "/answer", prompts[i].Ask.reply(answer))
	}
	a := prompts[i].Approval
	return d.do(d.ctx, http.MethodPost, "/approve", struct {
		ID         string `json:"id"`
		Allow      bool   `json:"allow"`
		Session    bool   `json:"session"`
		Generation int    `json:"generation"`
		Revision   int    `json:"permissionRevision"`
	}{a.ID, answer.Decision == event.Once || answer.Decision == event.Session, answer.Decision == event.Session, a.Generation, a.PermissionRevision})
}

func (d olderDriver) Configure(change conversation.Change) error {
	if change.Preset == nil || change != (conversation.Change{Preset: change.Preset}) {
		return d.unsupported()
	}
	now, err := get[olderPermission](d.ctx, d.greeting, "/permission")
	if err != nil {
		return err
	}
	return d.do(d.ctx, http.MethodPost, "/permission/preset", struct {
		Preset   string `json:"preset"`
		Revision int    `json:"expectedRevision"`
	}{*change.Preset, now.Revision})
}

func (d olderDriver) Revoke(grant string) error {
	now, err := get[olderPermission](d.ctx, d.greeting, "/permission")
	i := slices.IndexFunc(now.Grants, func(g olderGrant) bool { return g.id() == unalias(grant) })
	if i < 0 {
		return err
	}
	return d.do(d.ctx, http.MethodPost, "/permission/grants/revoke", struct {
		olderGrant
		Revision int `json:"expectedRevision"`
	}{now.Grants[i], now.Revision})
}

func (d olderDriver) SendQueued() error               { return d.unsupported() }
func (d olderDriver) EditQueued(string, string) error { return d.unsupported() }
func (d olderDriver) Withdraw(string) error           { return d.unsupported() }
