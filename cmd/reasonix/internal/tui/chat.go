package tui

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"reasonix/agent/conversation"
	"reasonix/agent/host"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/store"
	"reasonix/cmd/reasonix/internal/tui/internal/editor"
)

// chat is the Bubble Tea model. Only its Update changes it.
type chat struct {
	ctx   context.Context
	host  *host.Host
	began time.Time
	// pick offers the earlier conversations at the start.
	pick          bool
	colours       colorprofile.Profile
	width, height int

	conversation *conversation.Conversation
	events       *store.Subscription
	state        conversation.State
	transcript   transcript

	composer    editor.Editor
	history     history
	suggestions suggestions
	dialog      *dialog
	// unsent are the messages on their way to the host, which takes one at a time.
	unsent []string
	// abort gives up the first of them, whose hooks or command may be slow.
	abort context.CancelFunc
	// beforeYOLO is what Ctrl+Y goes back to.
	beforeYOLO stance
	// choosing is the stop of the Shift+Tab cycle that shows and is not yet in force.
	choosing *stance
	// typed is when the composer last took a key, and busy when the turn began.
	typed, busy time.Time

	printing, ticking bool
	// warned is set after a first Ctrl+C, and quitting once the chat is to end.
	warned, quitting bool
}

// then is what a command that ran in the background has the chat do next.
type then func() tea.Cmd

func newChat(ctx context.Context, h *host.Host, c *conversation.Conversation) *chat {
	return &chat{ctx: ctx, host: h, conversation: c, state: c.State(), beforeYOLO: workspaceWrite}
}

// Init leaves the start to the first size, since printed lines cannot be wrapped again.
func (m *chat) Init() tea.Cmd { return nil }

func (m *chat) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		// The last column stays empty, because terminals differ on a full line.
		m.width, m.height = max(msg.Width-1, 10), max(msg.Height, 4)
		if m.transcript.width = m.width; m.events == nil {
			cmd = m.start()
		}
	case tea.KeyPressMsg, tea.PasteMsg:
		if m.events == nil {
			// Keys typed ahead can arrive before the size does.
			m.width, m.height, m.transcript.width = 79, 24, 79
			cmd = m.start()
		}
		cmd = tea.Batch(cmd, m.input(msg), m.suggest())
	case then:
		cmd = msg()
	default:
		return m, nil
	}
	m.showCards()
	return m, tea.Batch(cmd, m.print(), m.tick())
}

// print hands finished lines to the scrollback. Commands run side by side, so the
// next lines wait until these are out.
func (m *chat) print() tea.Cmd {
	switch {
	case m.printing:
		return nil
	case len(m.transcript.finished) == 0 && m.quitting:
		return tea.Quit
	case len(m.transcript.finished) == 0:
		return nil
	}
	var text strings.Builder
	filter := colorprofile.Writer{Forward: &text, Profile: m.colours}
	// A builder takes every write.
	_, _ = filter.WriteString(strings.Join(m.transcript.finished, "\n"))
	m.transcript.finished, m.printing = nil, true
	return tea.Sequence(tea.Println(text.String()), func() tea.Msg {
		return then(func() tea.Cmd { m.printing = false; return nil })
	})
}

const frameTime = 120 * time.Millisecond

// tick keeps the spinner and the countdown moving. An idle chat never wakes.
func (m *chat) tick() tea.Cmd {
	if m.ticking || !m.working() {
		return nil
	}
	m.ticking = true
	return tea.Tick(frameTime, func(time.Time) tea.Msg {
		return then(func() tea.Cmd { m.ticking = false; return nil })
	})
}

func (m *chat) working() bool {
	return m.dialog == nil && (m.state.Status != catalog.Idle || len(m.unsent) > 0)
}

// report shows an error, if there is one, and says whether there was none.
func (m *chat) report(err error) (ok bool) {
	if err != nil {
		m.transcript.problem(err.Error())
	}
	return err == nil
}
