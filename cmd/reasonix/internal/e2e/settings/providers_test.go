package settings

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
)

const gatewayKey = "sk-gateway-4711"

func gateway(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+gatewayKey {
			http.Error(w, `{"error": {"message": "bad key"}}`, http.StatusUnauthorized)
			return
		}
		fmt.Fprint(w, `{"data": [{"id": "small"}, {"id": "large"}]}`)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

func TestAProviderIsAddedTestedEditedAndRemoved(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script()
	s := r.Serve()
	tab := visit(t, s.URL, "/settings/providers")
	tab.Click("a", "Add a provider")
	tab.Fill("[name=name]", "my-gateway")
	tab.Fill("[name=address]", gateway(t))
	tab.Fill("[name=key]", "sk-wrong")
	tab.Click("button", "Test it")
	tab.See("#tested .bad", "key")
	tab.Fill("[name=key]", gatewayKey)
	tab.Click("button", "Test it")
	tab.See("#tested .good", "It lists 2 models")
	tab.Click("button", "Save")
	tab.See(".form-error", "one model")
	tab.Fill("[name=models]", "small\nhuge")
	tab.Fill("[name=input]", "0.5")
	tab.Fill("[name=output]", "2")
	tab.Click("button", "Save")

	tab.Click("button", "Test my-gateway")
	tab.See(".entry .warn", "does not list huge")
	tab.Audit("settings-provider-tested")
	lacks(t, html(tab), gatewayKey, rig.Key)
	holds(t, r.Read(inHome(r, ".env")), "MY_GATEWAY_API_KEY="+gatewayKey, rig.Key)

	file := inHome(r, "config.toml")
	r.Write(file, r.Read(file)+"max_output_tokens = 900 # by hand\n")
	tab.Click("a", "Edit my-gateway")
	tab.Fill("[name=window]", "64,000")
	shown := r.Read(file)
	r.Write(file, shown+"vision = true\n")
	tab.Click("button", "Save")
	tab.See(".form-error", "changed since you opened it")
	r.Write(file, shown)
	lacks(t, html(tab), gatewayKey)
	tab.Click("button", "Save")
	tab.Click("button", "Test my-gateway")
	tab.See(".entry", "It answers")
	holds(t, r.Read(file), "context_window = 64000", "max_output_tokens = 900 # by hand", "input = 0.5")
	lacks(t, r.Read(file), gatewayKey)

	tab.Click("button", "Remove my-gateway")
	tab.Click("dialog label", "Delete its saved key")
	tab.Audit("settings-provider-remove")
	tab.Click("dialog .danger", "Remove")
	tab.Gone(".entry", "my-gateway")
	lacks(t, r.Read(file)+r.Read(inHome(r, ".env")), "my-gateway", gatewayKey)
	holds(t, r.Read(inHome(r, ".env")), rig.Key)
}

func TestAddingAProviderKeepsTheBuiltInOneInUse(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Write(inHome(r, ".env"), "DEEPSEEK_API_KEY=sk-unused\n")
	s := r.Serve()
	form := url.Values{"name": {"local"}, "kind": {"openai"}, "address": {gateway(t)}, "models": {"small"}}
	script := s.With("HX-Request: true")
	script.Must("POST", "/ui/settings/providers/new", form)
	if c := s.Create(rig.Settings{}); c.State().Model != "deepseek/deepseek-flash" {
		t.Errorf("the default became %q", c.State().Model)
	}
	if again := script.Do("POST", "/ui/settings/providers/new", form); again.StatusCode != http.StatusConflict {
		t.Errorf("the name was given out twice: %d", again.StatusCode)
	}
}
