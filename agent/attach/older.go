package attach

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"reasonix/agent/log/catalog"
	"reasonix/agent/refusal"
	"reasonix/providers/phrase"
)

// older speaks the routes of the npm package's server, which all concern the one
// conversation that it has open.
type older struct{ *greeting }

type olderSession struct {
	HostID, SessionID, Path string
	Name, Title, Preview    string
	Turns                   int
	Current, Running        bool
	MtimeMilli              int64
}

// id falls back on what the oldest servers have.
func (s olderSession) id() string { return cmp.Or(s.SessionID, s.Name, s.Path) }

func (s olderSession) summary() catalog.Summary {
	summary := catalog.Summary{ID: s.id(), Updated: s.MtimeMilli, Messages: s.Turns, Status: catalog.Idle}
	if summary.Title = cmp.Or(s.Title, s.Preview); s.Running {
		summary.Status = catalog.Running
	}
	if s.Current {
		// It is listed even while it is empty.
		summary.Messages = max(1, s.Turns)
	}
	return summary
}

type olderStatus struct {
	SessionID, Label string
	Running          bool
}

func (o older) status(ctx context.Context) (olderStatus, error) {
	return optional[olderStatus](ctx, o.greeting, "/status")
}

// optional is get for a route that not every version has.
func optional[T any](ctx context.Context, g *greeting, route string) (answer T, err error) {
	if answer, err = get[T](ctx, g, route); errors.Is(err, errNoRoute) {
		return *new(T), nil
	}
	return answer, err
}

// sessions marks the open one, even where the server does not.
func (o older) sessions(ctx context.Context) ([]olderSession, error) {
	sessions, err := get[[]olderSession](ctx, o.greeting, "/sessions")
	if errors.Is(err, errNoRoute) {
		_, err = get[[]olderMessage](ctx, o.greeting, "/history")
	}
	if err != nil || slices.ContainsFunc(sessions, func(s olderSession) bool { return s.Current }) {
		return sessions, err
	}
	status, err := o.status(ctx)
	i := slices.IndexFunc(sessions, func(s olderSession) bool { return s.id() == status.SessionID })
	switch {
	case i >= 0:
		sessions[i].Current = true
	case len(sessions) == 1 && status.SessionID == "":
		sessions[0].Current = true
	default:
		sessions = append(sessions, olderSession{SessionID: status.SessionID, Name: "current", Current: true})
	}
	return sessions, err
}

func (o older) session(ctx context.Context, id string) (olderSession, error) {
	sessions, err := o.sessions(ctx)
	if i := slices.IndexFunc(sessions, func(s olderSession) bool { return s.id() == id }); i >= 0 {
		return sessions[i], err
	}
	return olderSession{}, cmp.Or[error](err, o.fail(refusal.NotFound, phrase.New("there is no such conversation")))
}

func (o older) list(ctx context.Context) (summaries []catalog.Summary, err error) {
	sessions, err := o.sessions(ctx)
	for _, s := range sessions {
		summaries = append(summaries, s.summary())
	}
	return summaries, err
}

// leave checks that the open conversation may be closed.
func (o older) leave(ctx context.Context) error {
	status, err := o.status(ctx)
	if err == nil && status.Running {
		return o.fail(refusal.Conflict, phrase.New("it works on one conversation at a time, and a turn is running; wait for that, or stop it"))
	}
	return err
}

func (o older) create(ctx context.Context) (string, error) {
	if err := o.leave(ctx); err != nil {
		return "", err
	}
	if err := o.do(ctx, http.MethodPost, "/new", struct{}{}); err != nil {
		return "", err
	}
	sessions, err := o.sessions(ctx)
	if err != nil {
		return "", err
	}
	return sessions[slices.IndexFunc(sessions, func(s olderSession) bool { return s.Current })].id(), nil
}

func (o older) resume(ctx context.Context, id string) error {
	s, err := o.session(ctx, id)
	if err != nil || s.Current {
		return err
	}
	if err := o.leave(ctx); err != nil {
		return err
	}
	return o.do(ctx, http.MethodPost, "/resume", map[string]string{"hostId": s.HostID, "sessionId": s.SessionID, "path": s.Path})
}
