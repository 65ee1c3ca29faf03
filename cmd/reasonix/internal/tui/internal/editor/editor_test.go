package editor

import (
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
)

func ctrl(letter rune) tea.KeyPressMsg { return tea.KeyPressMsg{Code: letter, Mod: tea.ModCtrl} }

func TestKeys(t *testing.T) {
	backspace, left := tea.KeyPressMsg{Code: tea.KeyBackspace}, tea.KeyPressMsg{Code: tea.KeyLeft}
	long := strings.Repeat("line\n", 50)
	for _, c := range []struct {
		pastes []string
		keys   []tea.KeyPressMsg
		want   string
	}{
		{[]string{"a👨‍👩‍👧e\u0301"}, []tea.KeyPressMsg{left, backspace}, "a|e\u0301"},
		{[]string{"one two  "}, []tea.KeyPressMsg{ctrl('w')}, "one |"},
		{[]string{"one\r\ntwo\rthree"}, []tea.KeyPressMsg{ctrl('u'), ctrl('u'), ctrl('a')}, "one\n|two"},
		{[]string{"one two"}, []tea.KeyPressMsg{{Code: 'b', Mod: tea.ModAlt}, ctrl('k')}, "one |"},
		{nil, []tea.KeyPressMsg{backspace, left, ctrl('d'), ctrl('w'), ctrl('k'), ctrl('u')}, "|"},
		{[]string{"a", long}, []tea.KeyPressMsg{left}, "a|" + long},
		{[]string{"a", long}, []tea.KeyPressMsg{backspace}, "a|"},
	} {
		var e Editor
		for _, text := range c.pastes {
			e.Paste(text)
		}
		for _, key := range append(c.keys, tea.KeyPressMsg{Code: '|', Text: "|"}) {
			e.Press(key)
		}
		if e.Text() != c.want {
			t.Errorf("%q after %v is %q, not %q", c.pastes, c.keys, e.Text(), c.want)
		}
	}
}

func TestTheCursorCountsCells(t *testing.T) {
	var e Editor
	e.Set("a中文字\nxy")
	if rows, x, y := e.View(6, 2); !slices.Equal(rows, []string{"字", "xy"}) || x != 2 || y != 1 {
		t.Errorf("%q at %d, %d", rows, x, y)
	}
	if moved := [3]bool{e.MoveRow(6, -1), e.MoveRow(6, -1), e.MoveRow(6, -1)}; moved != [3]bool{true, true, false} || e.Before() != "a" {
		t.Errorf("the cursor climbed to %q", e.Before())
	}
}
