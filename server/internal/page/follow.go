package page

import (
	"context"
	"slices"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/web"
	"reasonix/web/transcript"
	"reasonix/web/ui"
)

// follower keeps a page's conversation up to date.
type follower struct {
	page         *Page
	conversation *conversation.Conversation
	events       *store.Subscription
	transcript   *transcript.Transcript
	view         web.Conversation
	running      runningWatch
	// seq is the last stored event in the transcript.
	seq int
	// regions holds the HTML last sent for each, and is nil at first.
	regions map[string]string
}

// follow takes over a page that shows the stored events through after.
func (p *Page) follow(id string, after int) (*follower, error) {
	c, err := p.Host.Get(id)
	if err != nil {
		return nil, err
	}
	events := c.Events()
	if after < 0 || after > len(events) {
		// A power cut has cost events that the page shows.
		c.Release()
		return nil, errStale
	}
	view := p.viewOf(c)
	return &follower{
		page: p, conversation: c, events: c.Subscribe(after), view: view, seq: after,
		transcript: transcript.Fold(id, view.Parent != "", events[:after]),
	}, nil
}

func (f *follower) close() {
	f.events.Close()
	f.conversation.Release()
}

func (f *follower) ready() <-chan struct{} {
	return f.events.Ready()
}

// poll fires while subagents work, whose steps are in logs of their own, and while
// anything runs beside the turns.
func (f *follower) poll() <-chan time.Time {
	if len(f.transcript.Children) == 0 && !f.running.mayChange(f.conversation) {
		return nil
	}
	return time.After(500 * time.Millisecond)
}

func (f *follower) report(ctx context.Context, u *update) error {
	events, err := f.events.Take()
	if err != nil {
		return err
	}
	var patches []ui.Patch
	stateDue := f.regions == nil
	if stateDue {
		f.regions, patches = map[string]string{}, []ui.Patch{f.transcript.Rejoin()}
	}
	for _, e := range events {
		f.seq = max(f.seq, e.Seq)
		stateDue = stateDue || e.Seq > 0 || event.Is[event.Changed](e)
		if event.Is[event.Rewound](e) {
			f.transcript = transcript.Fold(f.view.ID, f.view.Parent != "", f.conversation.Events()[:e.Seq])
			patches = nil
			if err := u.add(ctx, f.transcript.Redraw()); err != nil {
				return err
			}
			continue
		}
		f.transcript.Add(e)
	}
	if slices.ContainsFunc(events, changesFiles) {
		f.view = f.page.viewOf(f.conversation)
		u.Signals = append(u.Signals, "rx:turn")
	}
	portsChanged, commandsChanged := f.running.look(f.conversation)
	f.view.Beside = f.running.Running
	if stateDue = stateDue || portsChanged; stateDue {
		f.view.State = f.conversation.State()
		u.Seq, u.Signals = f.seq, append(u.Signals, "rx:step")
	}
	f.page.observe(ctx, f.transcript, &f.view)
	if err := u.add(ctx, append(patches, f.transcript.Patches(ctx)...)...); err != nil || !stateDue && !commandsChanged {
		return err
	}
	return u.addChanged(ctx, f.view.Regions(), f.regions)
}

func changesFiles(e event.Event) bool {
	if note, ok := e.Payload.(event.Note); ok {
		return slices.Contains([]string{"commit", "git", "worktree", "discarded"}, note.Code)
	}
	return event.Is[event.TurnEnd](e) || event.Is[event.Undone](e) || event.Is[event.Redone](e) || event.Is[event.Amended](e) || event.Is[event.Ran](e)
}

// addChanged adds the regions whose HTML is not what was last sent.
func (u *update) addChanged(ctx context.Context, regions []web.Region, sent map[string]string) error {
	for _, region := range regions {
		var drawn update
		if err := drawn.add(ctx, ui.Morph(region.ID, region.View)); err != nil {
			return err
		}
		if html := drawn.Patches[0].HTML; html != sent[region.ID] {
			sent[region.ID] = html
			u.Patches = append(u.Patches, drawn.Patches...)
		}
	}
	return nil
}
