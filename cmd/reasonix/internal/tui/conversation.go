package tui

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"reasonix/agent/conversation"
	"reasonix/agent/i18n"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/slash"
	"reasonix/cmd/reasonix/internal/tui/internal/draw"
	"reasonix/tools/sandbox"
)

func (m *chat) start() tea.Cmd {
	listen := m.enter(m.conversation)
	if m.pick {
		m.offerRecent()
	}
	return tea.Batch(listen, m.checkSandbox)
}

// enter shows what a conversation has so far, and follows it.
func (m *chat) enter(c *conversation.Conversation) tea.Cmd {
	m.conversation, m.state, m.history = c, c.State(), history{}
	t := &m.transcript
	*t = transcript{width: m.width, finished: t.finished}
	t.block(draw.Wrap(m.width, draw.Bold.Of("Reasonix"), draw.Dim.Of(" · "+joined(m.state.Dir, m.state.Title))))
	t.replay(c.Events())
	m.events = c.Subscribe(t.seq)
	return m.listen()
}

func (m *chat) listen() tea.Cmd {
	events := m.events
	return func() tea.Msg {
		batch, err := events.Next(m.ctx)
		return then(func() tea.Cmd {
			if events != m.events {
				return nil
			}
			return m.take(batch, err)
		})
	}
}

func (m *chat) take(batch []event.Event, err error) tea.Cmd {
	for _, e := range batch {
		m.transcript.take(e)
	}
	if err != nil {
		m.quitting = true
		return nil
	}
	m.refresh()
	return m.listen()
}

func (m *chat) refresh() {
	if m.state.Status == catalog.Idle {
		m.busy = time.Now()
	}
	m.state = m.conversation.State()
}

// leave lets go of the conversation, and returns its id unless it is empty. An
// empty one that this chat made is removed, so that looking in leaves no litter.
func (m *chat) leave() (id string) {
	if m.events != nil {
		m.events.Close()
	}
	state := m.conversation.State()
	m.conversation.Release()
	if state.Messages > 0 || state.Status != catalog.Idle {
		return state.ID
	}
	if state.Created >= m.began.UnixMilli() {
		// At worst the list keeps an empty entry.
		_ = m.host.Delete(m.host.Life, state.ID)
	}
	return ""
}

// open goes to another conversation.
func (m *chat) open(id string) tea.Cmd {
	if id == m.state.ID {
		return nil
	}
	if m.conversation.State().Status != catalog.Idle {
		m.transcript.problem("a turn is running here; stop it with Esc, then go on with /sessions " + id)
		return nil
	}
	c, err := m.host.Get(id)
	if !m.report(err) {
		return nil
	}
	m.leave()
	return m.enter(c)
}

const maxRecent = 20

// offerRecent opens a dialog of this workspace's other conversations.
func (m *chat) offerRecent() {
	d := &dialog{title: "Carry on with"}
	for _, s := range m.host.Catalog.List() {
		if s.Workspace == m.state.Workspace && s.ID != m.state.ID && s.Messages > 0 && !s.Archived && len(d.choices) < maxRecent {
			label := joined(cmp.Or(s.Title, s.ID), i18n.Moment(time.UnixMilli(s.Updated), time.Local))
			d.choices = append(d.choices, choice{label: label, pick: func(string) tea.Cmd { m.dialog = nil; return m.open(s.ID) }})
		}
	}
	if len(d.choices) == 0 {
		m.transcript.remark("This folder has no other conversation.")
		return
	}
	m.dialog = d
}

func (m *chat) checkSandbox() tea.Msg {
	status := sandbox.Probe()
	return then(func() tea.Cmd {
		if status.Problem != "" {
			m.transcript.notice(event.Warning, strings.TrimSpace(status.Problem+"\n"+status.Remedy))
		}
		return nil
	})
}

// send passes on the first unsent message.
func (m *chat) send() tea.Cmd {
	if m.abort != nil || len(m.unsent) == 0 {
		return nil
	}
	c, text := m.conversation, m.unsent[0]
	ctx, abort := context.WithCancel(m.ctx)
	m.abort = abort
	return func() tea.Msg {
		defer abort()
		receipt, err := slash.Send(ctx, c, conversation.Input{Text: text})
		return then(func() tea.Cmd {
			m.unsent, m.abort = m.unsent[1:], nil
			return tea.Batch(m.sent(text, receipt, err), m.send())
		})
	}
}

func (m *chat) sent(text string, receipt conversation.Receipt, err error) tea.Cmd {
	m.refresh()
	if !m.report(err) || receipt.Blocked {
		m.restore(text)
		return nil
	}
	if !receipt.Started && !receipt.Queued {
		m.transcript.message(event.User{Text: text})
	}
	m.transcript.prose(receipt.Text)
	if strings.EqualFold(strings.TrimSpace(text), "/help") {
		m.transcript.prose(keyHelp)
	}
	if receipt.Open != "" {
		return m.open(receipt.Open)
	}
	return nil
}

// restore puts a message back in the composer, above what has been typed since.
func (m *chat) restore(text string) {
	if !m.composer.Empty() {
		text += "\n" + m.composer.Text()
	}
	m.composer.Set(text)
	m.suggestions.dismiss(m.word())
}

// joined puts a dot between the parts that are not empty.
func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}
