package catalogue

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestEveryRowIsSoundAndCanBeFound(t *testing.T) {
	for line := range strings.Lines(rows) {
		var m Model
		if err := json.Unmarshal([]byte(line), &m); err != nil || m.Window <= 0 || m.Output <= 0 || !reflect.DeepEqual(row(m.Vendor, m.ID), m) {
			t.Errorf("%s: %v", line, err)
		}
		for i, price := range m.Prices {
			if min(price.Input, price.CacheHit, price.Output) < 0 || i > 0 && price.Above <= m.Prices[i-1].Above {
				t.Errorf("%s has the prices %v", m.ID, m.Prices)
			}
		}
	}
}

func TestEveryHostedPresetOffersModelsWithAPrice(t *testing.T) {
	for _, preset := range Presets() {
		if preset.KeyEnv != "" && len(preset.Models) == 0 {
			t.Errorf("%s offers nothing", preset.Name)
		}
		for _, name := range preset.Models {
			if m := Find(preset.BaseURL, name); preset.KeyEnv != "" && (!m.Sure() || len(m.Prices) == 0) {
				t.Errorf("%s offers %s, of which we know %+v", preset.Name, name, m)
			}
		}
	}
	first := Presets()[0]
	if m := Find(first.BaseURL, first.Models[0]); m.ID != "deepseek-flash" || !m.Vision || m.Window < 1e6 || !slices.Contains(m.Efforts, "max") {
		t.Errorf("the default is %+v", m)
	}
}

func TestFind(t *testing.T) {
	for _, c := range []struct {
		address, name, id string
		guessed, vision   bool
	}{
		{"https://API.deepseek.com/v1/", "deepseek-v4-flash", "deepseek-flash", false, true},
		{"api.deepseek.com", "gpt-4o", "", false, false},
		{"http://gateway.invalid/api.deepseek.com", "deepseek-flash", "deepseek-flash", true, true},
		{"http://gateway.invalid", "deepseek-v4-flash", "deepseek-flash", true, false},
		{"http://gateway.invalid", "deepseek/deepseek-v4-pro", "", false, false},
		{"https://api.anthropic.com", "claude-sonnet-4-5-20250929", "claude-sonnet-4-5", false, true},
		{"localhost", `deepseek-flash","vendor":"deepseek`, "", false, false},
		{"", "", "", false, false},
	} {
		if m := Find(c.address, c.name); m.ID != c.id || m.Guessed != c.guessed || m.Vision != c.vision {
			t.Errorf("%+v: got %+v", c, m)
		}
	}
}
