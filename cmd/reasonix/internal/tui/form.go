package tui

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"reasonix/agent/form"
	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/tui/internal/draw"
)

// concealed stands on the screen for a password of any length.
const concealed = "********"

// filling asks for the fields of an MCP server's form, one after the other.
type filling struct {
	chat   *chat
	dialog *dialog
	fields []form.Field
	values url.Values
}

func (m *chat) startForm(d *dialog) {
	card := d.card
	if d.title = "A server asks for input"; card.From == event.FromGit {
		d.title = "Git asks you"
	}
	d.body = func(width int) []string {
		return append(draw.Wrap(width, draw.Normal.Of(card.Text)), draw.Verbatim(width, draw.Underline.Of(card.URL))...)
	}
	(&filling{m, d, form.Fields(card.Schema), url.Values{}}).ask(0)
}

// ask shows a field, or after the last one the choice to send.
func (f *filling) ask(i int) {
	d := f.dialog
	d.at, d.step = 0, ""
	d.words.Set("")
	if i < len(f.fields) {
		field := f.fields[i]
		d.secret = field.InputType() == "password"
		d.step = joined(fmt.Sprintf("%s (%d of %d)", field.Label(), i+1, len(f.fields)), field.Description)
		d.choices = f.choices(field, func(values ...string) tea.Cmd {
			if err := field.Check(values); err != nil {
				d.problem = err.Error()
			} else {
				f.values[field.Input()] = values
				f.ask(i + 1)
			}
			return nil
		})
	} else {
		d.choices = []choice{{label: "Continue", pick: f.send}}
		for _, field := range f.fields {
			given := strings.Join(f.values[field.Input()], ", ")
			if field.InputType() == "password" {
				given = concealed
			}
			d.step += field.Label() + ": " + given + "\n"
		}
	}
	if i > 0 {
		d.choices = append(d.choices, choice{label: "Back", pick: func(string) tea.Cmd { f.ask(i - 1); return nil }})
	}
	d.choices = append(d.choices, choice{label: "Decline", pick: func(string) tea.Cmd {
		return f.chat.answer(event.Answer{Decision: event.Deny})
	}})
}

func (f *filling) choices(field form.Field, take func(values ...string) tea.Cmd) (choices []choice) {
	d := f.dialog
	options, defaults, multiple := field.Options(), field.Defaults(), field.Type == "array"
	if field.Type == "boolean" {
		options, defaults = []form.Option{{Const: "true", Title: "Yes"}, {Title: "No"}}, []string{strings.TrimPrefix(defaults[0], "false")}
	}
	given, answered := f.values[field.Input()]
	if !answered {
		given = defaults
	}
	if len(options) == 0 {
		d.words.Set(strings.Join(given, ""))
		return []choice{{label: "Answer", hint: "Type it, then press Enter", pick: func(words string) tea.Cmd { return take(words) }}}
	}
	var values []string
	for i, option := range options {
		c, value := choice{label: option.Title}, option.Const
		values = append(values, value)
		if multiple {
			c.ticked = slices.Contains(given, value)
		} else if c.pick = func(string) tea.Cmd { return take(value) }; slices.Contains(given, value) {
			d.at = i
		}
		choices = append(choices, c)
	}
	if multiple {
		return append(choices, choice{label: "Next", pick: func(string) tea.Cmd { return take(d.ticked(values)...) }})
	}
	if field.Check(nil) == nil && !slices.Contains(values, "") {
		choices = append(choices, choice{label: "Leave empty", pick: func(string) tea.Cmd { return take() }})
	}
	return choices
}

func (f *filling) send(string) tea.Cmd {
	values, err := form.Values(f.dialog.card.Schema, f.values)
	if err != nil {
		f.dialog.problem = err.Error()
		return nil
	}
	return f.chat.answer(event.Answer{Decision: event.Once, Values: values})
}
