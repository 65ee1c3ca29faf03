package kept

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

// form posts as the page's scripts do.
func form(s *rig.Server, route string, pairs ...string) rig.Response {
	values := url.Values{}
	for ; len(pairs) > 0; pairs = pairs[2:] {
		values.Add(pairs[0], pairs[1])
	}
	return s.With("HX-Request: true").Must("POST", route, values)
}

func addProvider(s *rig.Server, name, address, key string, more ...string) rig.Response {
	return form(s, "/ui/settings/providers/new", append(more, "name", name, "kind", "openai", "address", address, "models", scripted.Name, "key", key)...)
}

func TestEachProviderKeepsItsOwnKey(t *testing.T) {
	names := []string{"gw", "GW", "Gw", "中转", "网关", "gw 国际", "gw国内", "g-w", "g_w", "1st"}
	r := repository(t)
	r.ScriptFunc(func(scripted.Request) scripted.Reply { return done })
	s := r.Serve()
	for _, name := range names {
		addProvider(s, name, r.Model.URL, "key-"+url.QueryEscape(name))
	}
	// The form for a vendor comes with that vendor's variable filled in.
	addProvider(s, "second", r.Model.URL, "key-second", "variable", "SCRIPTED_KEY")
	for _, name := range append(names, "second", "scripted") {
		s.Create(rig.Settings{Model: name}).Turn("Hi")
		want := "Bearer key-" + url.QueryEscape(name)
		if name == "scripted" {
			want = "Bearer " + rig.Key
		}
		equal(t, r.Model.Last().Header.Get("Authorization"), want)
	}
}

func TestAReplacedKeyComesBackAloneAndIsNeverShown(t *testing.T) {
	r := repository(t)
	s := r.Serve()
	id := entryOf(t, form(s, "/ui/settings/providers/edit", "name", "scripted", "key", "sk-the-new-one"))
	if added := addProvider(s, "later", r.Model.URL, "sk-added-later"); added.Header.Get("X-Reasonix-Kept") != "" {
		t.Error("adding lost nothing, and was kept all the same")
	}
	for _, shown := range []string{s.Must("GET", "/api/v1/kept/"+id, nil).Text, s.Must("GET", "/kept/"+id, nil).Text, r.Run("kept", "show", id).Stdout} {
		holds(t, shown, "SCRIPTED_KEY", "••••••")
		lacks(t, shown, rig.Key, "sk-the-new-one", "sk-added-later")
	}
	equal(t, r.Sh("grep -rl sk-the-new-one "+r.Home+"/kept || true"), "")
	restore(s.Client, id)
	equal(t, r.Sh("cd "+r.Home+"; cat .env; stat -c %a .env"), "SCRIPTED_KEY="+rig.Key+"\nLATER_API_KEY=sk-added-later\n600\n")
}

func TestWhatIsRemovedFromTheSettingsComesBack(t *testing.T) {
	r := repository(t)
	r.Configure("\n# mine\n[permissions]\ndeny = [\"Bash(rm *)\"]\n\n[[plugins]]\nname = \"db\"\nurl = \"http://127.0.0.1:1/mcp/path-secret\"\ndisabled = true\n" +
		"headers = { Authorization = \"Bearer header-secret\" }\n# old = \"comment-secret\"\n")
	r.Write(".mcp.json", `{"mcpServers": {"tool": {"command": "true", "args": ["--token", "arg-secret"], "env": {"A": "env-secret"}, "disabled": true}}}`)
	s := r.Serve()
	form(s, "/ui/settings/remotes/form", "name", "box", "url", "http://127.0.0.1:1", "token", "remote-secret")
	files := func() string { return r.Sh("cat .mcp.json " + r.Home + "/config.toml " + r.Home + "/.env") }
	before := files()
	for _, route := range []string{
		"providers/remove?name=scripted&forget=on", "mcp/remove?name=db", "mcp/remove?name=tool", "remotes/remove?name=box", "preference?key=permissions.deny&value=",
	} {
		id := entryOf(t, form(s, "/ui/settings/"+route))
		if files() == before {
			t.Errorf("%s changed nothing", route)
		}
		shown := s.Must("GET", "/api/v1/kept/"+id, nil).Text
		holds(t, shown, `"diff"`)
		lacks(t, shown, "-secret", rig.Key)
		restore(s.Client, id)
		equal(t, files(), before)
	}
	removed := r.Run("mcp", "remove", "db")
	holds(t, removed.Stderr, "reasonix kept restore "+list(s.Client)[0].ID)
}

func TestSetupWithARefusedKeyLeavesTheWorkingOne(t *testing.T) {
	t.Parallel()
	// As some gateways do, it lists its models to anyone.
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodGet:
			w.Write([]byte(`{"data":[{"id":"m"}]}`))
		case strings.Contains(r.Header.Get("Authorization"), "good"):
			w.Header().Set("Content-Type", "text/event-stream")
			w.Write([]byte("data: {\"choices\":[{\"delta\":{\"content\":\"Hi\"},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n"))
		default:
			http.Error(w, `{"error":{"message":"bad key"}}`, http.StatusUnauthorized)
		}
	}))
	defer provider.Close()
	r := rig.New(t)
	setup := func(key string) rig.Result {
		cmd := r.Command("setup", "--base-url", provider.URL, "--model", "m")
		cmd.Stdin = strings.NewReader(key)
		return r.Start(cmd).Wait()
	}
	equal(t, setup("sk-good").Code, 0)
	working := r.Read(r.Home + "/.env")
	holds(t, setup("sk-typo").Stderr, "the stored key stays")
	s := r.Serve()
	holds(t, s.Do("POST", "/ui/setup", url.Values{"address": {provider.URL}, "model": {"m"}, "key": {"sk-typo"}}).Text, "the stored key stays")
	equal(t, r.Read(r.Home+"/.env"), working)

	holds(t, setup("sk-good-too").Stderr, "reasonix kept restore")
	equal(t, r.Read(r.Home+"/.env"), strings.Replace(working, "sk-good", "sk-good-too", 1))
}

func TestAServerIsNotAddedThroughALinkOutOfTheProject(t *testing.T) {
	for name, content := range map[string]string{".mcp.json": `{"mcpServers":{"x":{"command":"a"}}}`, "reasonix.toml": "[[plugins]]\nname = \"x\"\ncommand = \"a\"\n"} {
		t.Run(name, func(t *testing.T) {
			r := repository(t)
			outside := r.Write(r.Outside+"/"+name, content)
			r.Sh("ln -s " + outside + " " + name)
			for _, command := range []string{"add --project y -- b", "add --project --replace x -- b", "add --replace x -- b", "disable x", "remove x"} {
				holds(t, r.Run(strings.Fields("mcp "+command)...).Stderr, name+" is a link to a file outside the project")
			}
			equal(t, r.Read(outside), content)
			r.Sh("rm " + outside)
			holds(t, r.Run("mcp", "add", "--project", "y", "--", "b").Stderr, "which does not exist")
			equal(t, r.Exists(outside), false)
		})
	}
}

func TestAMemoryComesBackHoweverItWent(t *testing.T) {
	r := repository(t, scripted.Call("forget", args{"name": "fruit"}), done, scripted.Call("remember", args{"name": "fruit", "description": "Other", "content": "Plums."}), done)
	s := r.Serve()
	c := s.Create(rig.Settings{})
	form(s, "/ui/settings/memory/new", "name", "fruit", "scope", "project", "description", "What to eat", "text", "Quinces.")
	all := func() string { return r.Sh("cd " + r.Home + "/memory; find . -name '*.md' | sort | xargs cat") }
	approved := func() {
		c.Send("Change it.")
		c.Answer(c.Pending(), "once", "")
		c.Idle()
	}
	before := all()
	for _, lose := range []func(){
		func() { form(s, "/ui/settings/memory/remove?name=fruit&scope=project") },
		func() {
			form(s, "/ui/settings/memory/edit", "name", "fruit", "scope", "project", "description", "Other", "text", "Plums.")
		},
		func() { c.Send("/memory delete fruit") },
		func() { c.Send("/memory edit fruit Plums.") },
		approved, approved,
		func() { holds(t, r.Run("run", "/memory delete fruit").Stderr, "`reasonix kept restore ") },
	} {
		lose()
		if all() == before {
			t.Fatal("nothing changed")
		}
		restore(s.Client, list(s.Client)[0].ID)
		equal(t, all(), before)
	}

	id := entryOf(t, form(s, "/ui/settings/memory/remove?name=fruit&scope=project"))
	form(s, "/ui/settings/memory/new", "name", "drink", "scope", "project", "description", "What to drink", "text", "Tea.")
	restore(s.Client, id)
	holds(t, r.Sh("cat "+r.Home+"/memory/*/MEMORY.md"), "What to eat", "What to drink")
}

func TestAProfileAndAnAutomationComeBack(t *testing.T) {
	r := repository(t)
	s := r.Serve()
	form(s, "/ui/settings/subagents/new", "name", "scout", "scope", "project", "description", "Looks", "text", "Look closely.")
	automation := []string{"name", "Nightly", "workspace", r.Workspace, "preset", "read-only", "cap", "1", "webhook", "on", "service", "slack", "address", "http://127.0.0.1:1/hook-secret"}
	form(s, "/ui/automations/new", append(automation, "text", "Review the day.")...)
	route := "/ui/automations/" + r.Sh("cd "+r.Home+"/automations; printf %s $(basename *.json .json)")
	all := func() string { return r.Sh("cat .reasonix/skills/*/* " + r.Home + "/automations/*.json || true") }
	before := all()
	for _, change := range [][]string{
		{"/ui/settings/subagents/edit", "name", "scout", "description", "Glances", "text", "Glance."},
		{"/ui/settings/subagents/remove", "name", "scout"},
		append([]string{route + "/edit", "text", "Something else."}, automation...),
		{route + "/secret"},
		{route + "/delete"},
	} {
		id := entryOf(t, form(s, change[0], change[1:]...))
		if all() == before {
			t.Errorf("%s changed nothing", change[0])
		}
		lacks(t, s.Must("GET", "/api/v1/kept/"+id, nil).Text, "hook-secret")
		restore(s.Client, id)
		equal(t, all(), before)
	}
	holds(t, r.Run("subagent", "delete", "scout", "--yes").Stderr, "reasonix kept restore")
}
