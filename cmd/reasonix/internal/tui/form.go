package tui

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/tui/internal/draw"
	"reasonix/web"
)

// form asks for the fields of an MCP server's form, one after the other.
type form struct {
	chat   *chat
	dialog *dialog
	fields []web.Field
	values url.Values
}

func (m *chat) startForm(d *dialog) {
	card := d.card
	d.title = "A server asks for input"
	d.body = func(width int) []string {
		return append(draw.Wrap(width, draw.Normal.Of(card.Text)), draw.Verbatim(width, draw.Underline.Of(card.URL))...)
	}
	(&form{m, d, web.FormFields(card.Schema), url.Values{}}).ask(0)
}

// ask shows a field, or after the last one the choice to send.
func (f *form) ask(i int) {
	d := f.dialog
	d.at, d.step = 0, ""
	d.words.Set("")
	if i < len(f.fields) {
		field := f.fields[i]
		d.step = joined(fmt.Sprintf("%s (%d of %d)", field.Label, i+1, len(f.fields)), field.Description)
		d.choices = f.choices(field, func(values ...string) tea.Cmd {
			if err := field.Check(values); err != nil {
				d.problem = err.Error()
			} else {
				f.values[field.Input] = values
				f.ask(i + 1)
			}
			return nil
		})
	} else {
		d.choices = []choice{{label: "Continue", pick: f.send}}
		for _, field := range f.fields {
			d.step += field.Label + ": " + strings.Join(f.values[field.Input], ", ") + "\n"
		}
	}
	if i > 0 {
		d.choices = append(d.choices, choice{label: "Back", pick: func(string) tea.Cmd { f.ask(i - 1); return nil }})
	}
	d.choices = append(d.choices, choice{label: "Decline", pick: func(string) tea.Cmd {
		return f.chat.answer(event.Answer{Decision: event.Deny})
	}})
}

func (f *form) choices(field web.Field, take func(values ...string) tea.Cmd) (choices []choice) {
	d := f.dialog
	given, answered := f.values[field.Input]
	if !answered {
		given = field.Defaults
	}
	if len(field.Values) == 0 {
		d.words.Set(strings.Join(given, ""))
		return []choice{{label: "Answer", hint: "Type it, then press Enter", pick: func(words string) tea.Cmd { return take(words) }}}
	}
	for i, value := range field.Values {
		c := choice{label: field.Titles[i]}
		if field.Multiple {
			c.ticked = slices.Contains(given, value)
		} else if c.pick = func(string) tea.Cmd { return take(value) }; slices.Contains(given, value) {
			d.at = i
		}
		choices = append(choices, c)
	}
	if field.Multiple {
		return append(choices, choice{label: "Next", pick: func(string) tea.Cmd { return take(d.ticked(field.Values)...) }})
	}
	if field.Check(nil) == nil && !slices.Contains(field.Values, "") {
		choices = append(choices, choice{label: "Leave empty", pick: func(string) tea.Cmd { return take() }})
	}
	return choices
}

func (f *form) send(string) tea.Cmd {
	values, err := web.FormValues(f.dialog.card.Schema, f.values)
	if err != nil {
		f.dialog.problem = err.Error()
		return nil
	}
	return f.chat.answer(event.Answer{Decision: event.Once, Values: values})
}
