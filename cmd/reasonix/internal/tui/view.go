package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"reasonix/agent/i18n"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/tui/internal/draw"
)

const promptWidth = 2

// hideComposer is true while a modal overlay has the keys. Suggestions belong to
// the composer, and leave it in view.
func (m *chat) hideComposer() bool { return m.dialog != nil }

// View stacks the work in progress, the composer or a dialog, and the status line.
// It stays shorter than the screen, or its top would be left in the scrollback.
func (m *chat) View() tea.View {
	if m.quitting || m.width == 0 {
		return tea.NewView(" ")
	}
	room := m.height - 3
	var above, input, below []string
	var cursor *tea.Cursor
	if m.hideComposer() {
		input, cursor = m.dialog.view(m.width, room)
	} else {
		input, cursor = m.composerView(max(1, room/2))
		below = m.suggestions.view(room - len(input))
		above = slices.Concat(m.transcript.live(m.state), m.activity(), m.queue())
	}
	above = append(last(above, room-len(input)-len(below)), "")
	lines := slices.Concat(above, input, below, []string{m.status()})
	for i, line := range lines {
		lines[i] = draw.Fit(line, m.width)
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	if view.Cursor = cursor; cursor != nil {
		cursor.Y += len(above)
	}
	return view
}

func last(lines []string, n int) []string { return lines[max(0, len(lines)-max(0, n)):] }

func (m *chat) composerView(height int) ([]string, *tea.Cursor) {
	rows, x, y := m.composer.View(m.width-promptWidth, height)
	if m.composer.Empty() {
		rows = []string{draw.Dim.Paint(m.placeholder())}
	}
	return draw.Hang(draw.Accent.Paint("❯")+" ", "  ", rows), tea.NewCursor(x+promptWidth, y)
}

func (m *chat) placeholder() string {
	switch idle, queued := m.state.Status == catalog.Idle, len(m.state.Queue) > 0; {
	case idle && queued:
		return "Enter sends what is queued, Up takes it back"
	case queued:
		return "Up takes the queued message back"
	case !idle:
		return "Type to queue a message"
	}
	return "Type a task, / for commands, @ for files"
}

func spinner() string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[time.Now().UnixMilli()/frameTime.Milliseconds()%int64(len(frames))])
}

func (m *chat) activity() []string {
	if !m.working() {
		return nil
	}
	if retry := m.state.Retry; retry != nil {
		wait := max(0, time.Until(time.UnixMilli(retry.At))+time.Second-1) / time.Second
		countdown := fmt.Sprintf("Retry %d of %d in %d s", retry.Attempt, retry.Of, wait)
		text := draw.Wrap(m.width-2, draw.Warn.Of(countdown), draw.Dim.Of(" · "+joined(retry.Cause, "Esc stops")))
		return append([]string{""}, draw.Hang(draw.Warn.Paint(spinner())+" ", "  ", text)...)
	}
	if silence := m.state.Silence; silence != nil {
		lasted := i18n.English.Duration(time.Since(time.UnixMilli(silence.Since)).Truncate(time.Second).Milliseconds())
		text := draw.Wrap(m.width-2, draw.Warn.Of(silence.Model+" has been silent for "+lasted), draw.Dim.Of(" · "+joined("/retry asks again", "Esc stops")))
		return append([]string{""}, draw.Hang(draw.Warn.Paint(spinner())+" ", "  ", text)...)
	}
	doing := cmp.Or(m.state.Copying.String(), "Working")
	for _, todo := range m.state.Todos {
		if todo.Status == "in_progress" {
			doing = ansi.Truncate(todo.Content, m.width-26, "…")
		}
	}
	elapsed := ""
	if seconds := time.Since(m.busy) / time.Second; seconds > 0 {
		elapsed = i18n.English.Duration(int64(seconds) * 1000)
	}
	return []string{"", draw.Accent.Paint(spinner()) + " " + draw.Dim.Paint(joined(doing, elapsed, "Esc stops"))}
}

func (m *chat) queue() (lines []string) {
	for _, queued := range m.state.Queue {
		lines = append(lines, draw.Dim.Paint("↳ Queued: "+headline(queued.Text)))
	}
	return lines
}

// status drops the model, then the hit rate, when the line is too short for all.
func (m *chat) status() string {
	if m.warned {
		return draw.Warn.Paint("Ctrl+C again leaves")
	}
	s := m.state
	var cost, cached, context, jobs string
	if s.Totals.Requests > 0 {
		cost, cached = i18n.English.Cost(s.Totals), i18n.Percent(s.Totals.HitRate())+" cached"
	}
	if context = i18n.Count(s.Context.Used) + " tokens"; s.Context.Window > 0 {
		context = i18n.Percent(float64(s.Context.Used)/float64(s.Context.Window)) + " context"
	}
	if running := s.RunningJobs(); running > 0 {
		jobs = i18n.English.N(running, "1 job", "%d jobs")
	}
	model := strings.TrimSpace(s.Model[strings.IndexByte(s.Model, '/')+1:] + " " + s.Effort)
	var line string
	for _, figures := range []string{joined(model, cost, cached, context, jobs), joined(cost, cached, context, jobs), joined(cost, context)} {
		if line = m.stanceLabel() + draw.Dim.Paint(" · "+figures); ansi.StringWidth(line) <= m.width {
			break
		}
	}
	return line
}

func (m *chat) stanceLabel() string {
	shown, mode := m.stance(), m.state.Mode
	if m.choosing != nil {
		if shown = *m.choosing; shown.plan {
			mode = event.ModePlan
		} else if mode == event.ModePlan {
			mode = event.ModeNormal
		}
	}
	label := draw.Dim.Paint(i18n.English.PresetName(string(shown.preset)))
	if shown.preset == yolo.preset {
		if label = draw.Bad.And(draw.Bold).Paint("YOLO"); m.choosing != nil {
			label += draw.Dim.Paint("? Enter confirms")
		}
	}
	switch name := draw.Accent.Paint(i18n.English.ModeName(mode)); {
	case shown == planning:
		return name
	case mode != event.ModeNormal:
		return name + draw.Dim.Paint(" · ") + label
	}
	return label
}
