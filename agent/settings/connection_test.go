package settings

import (
	"cmp"
	"testing"

	"reasonix/agent/workspace/config"
	"reasonix/providers"
)

func TestANewProviderTakesTheListedWindow(t *testing.T) {
	for want, listed := range map[int][]providers.Model{
		0: {{ID: "a", Window: 1}, {ID: "b", Window: 2}}, 3: {{ID: "a", Window: 1}, {ID: "local", Window: 3}}, 4: {{ID: "only.gguf", Window: 4}},
	} {
		if p := Settle(config.Provider{Default: "local"}, listed); *cmp.Or(p.ContextWindow, new(0)) != want || len(p.Models) != 1 {
			t.Errorf("%v gave %+v", listed, p)
		}
	}
}

func TestAWindowThatTheCatalogueKnowsIsNotWrittenDown(t *testing.T) {
	p := config.Vendors()[0].Provider
	if p.Default = p.Models[0]; Settle(p, []providers.Model{{ID: p.Default, Window: 5}}).ContextWindow != nil {
		t.Error("it would outrank later catalogues")
	}
}
