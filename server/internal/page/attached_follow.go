package page

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"reasonix/agent/attach"
	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/web"
	"reasonix/web/transcript"
	"reasonix/web/ui"
)

// mirrored is a conversation on another server, as last read.
type mirrored struct {
	*attach.Mirror
	attach.Reading
	server  *attach.Server
	segment string
}

func mirror(ctx context.Context, s *attach.Server, segment string) (mirrored, error) {
	m, err := s.Follow(ctx, segment)
	if err != nil {
		return mirrored{}, err
	}
	return mirrored{m, m.Read(0), s, segment}, nil
}

func (m mirrored) state() conversation.State { return m.State }

func (m mirrored) transcript() *transcript.Transcript { return m.fold(m.Events) }

func (m mirrored) driver(ctx context.Context) (attach.Driver, error) {
	return m.server.Drive(ctx, m.segment)
}

func (m mirrored) view() web.Attached {
	return web.Attached{Server: m.server.Name(), Link: m.server.Link(m.segment, m.Basic), View: m.View}
}

// edition names what a page was built on, and cannot be patched out of.
func (m mirrored) edition() string { return fmt.Sprint(m.Mirror.ID, m.view().Drivable(), m.Unread) }

// fold leaves out the live events of finished turns, which a rewind would not remove.
func (m mirrored) fold(events []event.Event) *transcript.Transcript {
	var kept []event.Event
	finished := false
	for _, e := range slices.Backward(events) {
		if finished = finished || event.Is[event.TurnEnd](e); e.Seq > 0 || !finished {
			kept = append(kept, e)
		}
	}
	slices.Reverse(kept)
	return transcript.Fold(m.State.ID, true, kept)
}

// mirrorFollower is follower for a conversation on another server.
type mirrorFollower struct {
	mirrored
	shownEdition string
	shown        *transcript.Transcript
	// position counts the mirror's events that the page has.
	position int
	regions  map[string]string
	// row is what the sidebar shows of the conversation.
	row catalog.Summary
}

func (p *Page) followAttached(r *http.Request) (*mirrorFollower, error) {
	s, err := p.server(r.FormValue("server"))
	if err != nil {
		return nil, errStale
	}
	m, err := mirror(r.Context(), s, r.FormValue("conversation"))
	if err != nil {
		return nil, errStale
	}
	after := min(max(0, number(r.FormValue("after"))), len(m.Events))
	return &mirrorFollower{mirrored: m, shownEdition: r.FormValue("edition"), shown: m.fold(m.Events[:after]), position: after}, nil
}

func (f *mirrorFollower) close()                 { f.Release() }
func (f *mirrorFollower) ready() <-chan struct{} { return f.Changed }
func (f *mirrorFollower) poll() <-chan time.Time { return nil }

func (f *mirrorFollower) report(ctx context.Context, u *update) error {
	if f.Reading = f.Read(f.position); f.Ended != nil || f.edition() != f.shownEdition {
		return errStale
	}
	var patches []ui.Patch
	if f.regions == nil {
		f.regions, patches = map[string]string{}, []ui.Patch{f.shown.Rejoin()}
	}
	f.position += len(f.Events)
	if slices.ContainsFunc(f.Events, event.Is[event.Rewound]) {
		f.shown, f.Events = f.fold(f.Read(0).Events[:f.position]), nil
		patches = []ui.Patch{f.shown.Redraw(), f.shown.Rejoin()}
	}
	for _, e := range f.Events {
		f.shown.Add(e)
	}
	f.shown.Await(f.Pending)
	if err := u.add(ctx, patches...); err != nil {
		return err
	}
	if row := (catalog.Summary{Label: f.Label, Status: f.Status}); row.Label != f.row.Label || row.Status != f.row.Status {
		f.row, u.Signals = row, append(u.Signals, "rx:attached")
	}
	u.Seq = f.position
	if err := u.add(ctx, f.shown.Patches(ctx)...); err != nil {
		return err
	}
	return u.addChanged(ctx, f.view().Conversation(f.shown.Began()).AttachedRegions(), f.regions)
}
