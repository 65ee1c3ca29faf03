package settings

import (
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"reasonix/cmd/reasonix/internal/browser"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestAnErrorStandsByItsFieldInItsWords(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script()
	s := r.Serve()
	tab := visit(t, s.URL, "/settings")
	tab.Fill("#value-agent-temperature", "7")
	tab.Press(kb.Enter)
	lacks(t, tab.See(".pref .form-error", "Temperature is 7; use a number from 0 to 2"), "agent.")
	tab.Fill("#value-agent-temperature", "1")
	tab.Press(kb.Enter)
	tab.See(".saved", "")

	tab.Go(s.URL + "/settings/providers/edit?name=scripted")
	for _, bad := range []struct{ field, value, says string }{
		{"address", "example.com", "Address must be an address that starts with"},
		{"window", "-5", "Context window is -5"},
		{"variable", "sk-1234", "Variable that holds the key must be the name"},
		{"key", "two words", "copy it again"},
		{"models", " ", "at least one model"},
	} {
		field := "[name=" + bad.field + "]"
		was := valueOf(tab, field)
		tab.Fill(field, bad.value)
		tab.Click("button", "Save")
		lacks(t, tab.See(".field:has("+field+"[aria-invalid]:focus) > .form-error", bad.says), "providers.")
		if bad.field == "window" {
			tab.Audit("field-error")
		}
		tab.Fill(field, "x")
		tab.Gone(".form-error", bad.says)
		browser.Eval[string](tab, `document.activeElement.value = "`+was+`"`)
	}
}

func TestWhatNamesAModelFollowsItsRename(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	model := scripted.New(t, scripted.Text("One."))
	r.Configure(`default_model = "local/old" # mine
[agent]
subagent_model = "old"
subagent_models = {review = "local/old", explore = "local/other"}

[[providers]]
name = "local"
base_url = "` + model.URL + `"
models = ["other", "old"]
default = "old"
prices = {old = {input = 3, output = 4}}
`)
	r.Write("reasonix.toml", "default_model = \"local/old\"\n")
	r.Run("subagent", "create", "scout", "--description", "Looks.", "--prompt", "Look.", "--model", "Local/Old")
	s := r.Serve()
	c := s.Create(rig.Settings{Model: "local/old"})
	s.Must("POST", "/ui/automations/new", url.Values{"name": {"Triage"}, "text": {"Look."}, "workspace": {r.Workspace}, "preset": {"read-only"}, "cap": {"1"}, "model": {"old"}})
	tab := visit(t, s.URL, "/settings/providers/edit?name=local")
	tab.Fill("[name=models]", "other\n"+scripted.Name)
	tab.Click("button", "Save")
	tab.See(".entry", scripted.Name)
	tab.Gone("#broken-settings .callout", "")
	ref := "local/" + scripted.Name
	tab.Toasted("automations of old; moved to " + ref + ": the default model, the subagents' model, the subagent review")
	holds(t, r.Read(inHome(r, "config.toml")), `default_model = "`+ref+`" # mine`, `subagent_model = "`+ref+`"`, `review = "`+ref+`"`, `explore = "local/other"`, `default = "`+scripted.Name+`"`)
	if state := c.Turn("Hello."); state.Model != ref || state.Totals.CostUSD == 0 {
		t.Errorf("the conversation runs on %s, for $%v", state.Model, state.Totals.CostUSD)
	}
	for _, path := range []string{"/settings/subagents", "/settings/subagents/edit?name=scout", "/automations", "/settings/general?scope=project"} {
		if page := s.Must("GET", path, nil).Text; !strings.Contains(page, ref) || strings.Contains(strings.ToLower(page), "local/old") {
			t.Errorf("%s does not show the model by its new name", path)
		}
	}
	tab.Click("#new-conversation", "")
	tab.See("#model-picker", scripted.Name)

	// One that is only taken away hands its place to the provider's default.
	tab.Go(s.URL + "/settings/providers/edit?name=local")
	tab.Fill("[name=models]", scripted.Name)
	tab.Click("button", "Save")
	tab.See(".entry", scripted.Name)
	tab.Toasted("local; moved to " + ref + ": the subagent explore")
	holds(t, r.Read(inHome(r, "config.toml")), `explore = "`+ref+`"`)
}
