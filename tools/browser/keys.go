package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// keyEvent is the parameters of Input.dispatchKeyEvent.
type keyEvent struct {
	Type      string `json:"type"`
	Modifiers int    `json:"modifiers"`
	Key       string `json:"key"`
	Code      string `json:"code"`
	Number    int    `json:"windowsVirtualKeyCode"`
	Text      string `json:"text,omitempty"`
}

const alt, control, meta, shift = 1, 2, 4, 8

type namedKey struct {
	name, alias string
	number      int
	text        string
}

var (
	modifiers = []namedKey{{"Alt", "Option", alt, ""}, {"Control", "Ctrl", control, ""}, {"Meta", "Cmd", meta, ""}, {"Shift", "Shift", shift, ""}}
	namedKeys = []namedKey{
		{"Backspace", "Backspace", 8, ""}, {"Tab", "Tab", 9, ""}, {"Enter", "Return", 13, "\r"}, {"Escape", "Esc", 27, ""}, {"Space", " ", 32, " "},
		{"PageUp", "PgUp", 33, ""}, {"PageDown", "PgDn", 34, ""}, {"End", "End", 35, ""}, {"Home", "Home", 36, ""}, {"ArrowLeft", "Left", 37, ""},
		{"ArrowUp", "Up", 38, ""}, {"ArrowRight", "Right", 39, ""}, {"ArrowDown", "Down", 40, ""}, {"Delete", "Del", 46, ""},
	}
)

func lookUp(keys []namedKey, name string) (namedKey, bool) {
	i := slices.IndexFunc(keys, func(k namedKey) bool { return strings.EqualFold(k.name, name) || strings.EqualFold(k.alias, name) })
	if i < 0 {
		return namedKey{}, false
	}
	return keys[i], true
}

// parseKey reads a key after its modifiers, as in Control+Shift+Tab.
func parseKey(chord string) (e keyEvent, err error) {
	name := chord
	for {
		first, rest, _ := strings.Cut(name, "+")
		modifier, ok := lookUp(modifiers, first)
		if !ok || rest == "" {
			break
		}
		e.Modifiers, name = e.Modifiers|modifier.number, rest
	}
	if key, ok := lookUp(namedKeys, name); ok {
		if e.Key, e.Code, e.Number, e.Text = key.name, key.name, key.number, key.text; key.name == "Space" {
			e.Key = " "
		}
	} else if letters := []rune(name); len(letters) == 1 {
		e.Key, e.Text = name, name
		switch upper := unicode.ToUpper(letters[0]); {
		case upper >= 'A' && upper <= 'Z':
			e.Code, e.Number = "Key"+string(upper), int(upper)
		case upper >= '0' && upper <= '9':
			e.Code, e.Number = "Digit"+name, int(upper)
		}
	} else {
		var names []string
		for _, key := range namedKeys {
			names = append(names, key.name)
		}
		return e, fmt.Errorf("%.40q is not a key; give one character or one of %s, perhaps after Control+, Shift+, Alt+ or Meta+", chord, strings.Join(names, ", "))
	}
	if e.Modifiers&^shift != 0 {
		e.Text = ""
	}
	return e, nil
}

func (t *tab) press(ctx context.Context, chord string) error {
	e, err := parseKey(chord)
	if err != nil {
		return err
	}
	e.Type = "keyDown"
	if err := t.call(ctx, "Input.dispatchKeyEvent", e, nil); err != nil {
		return err
	}
	e.Type, e.Text = "keyUp", ""
	return t.call(ctx, "Input.dispatchKeyEvent", e, nil)
}
