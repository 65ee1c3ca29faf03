package permission

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"

	"reasonix/tools"
	"reasonix/tools/disk/realpath"
)

const root = "/home/ada/build/[ws]"

type rules struct {
	mode, root       string
	allow, ask, deny []string
}

func newPolicy(t interface{ Fatal(...any) }, r rules) *Policy {
	p, err := NewPolicy(r.mode, r.allow, r.ask, r.deny, cmp.Or(r.root, root))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func inRoot(path string) string { return place{root: root}.resolve(path) }

func read(path string) tools.Action {
	return tools.Action{Tool: "read_file", Effect: tools.EffectRead, Target: inRoot(path), ReadOnly: true}
}

func write(path string) tools.Action {
	return tools.Action{Tool: "write_file", Effect: tools.EffectWrite, Target: inRoot(path), Crosses: !realpath.Within(inRoot(path), root)}
}

func fetch(host string, private bool) tools.Action {
	return tools.Action{Tool: "web_fetch", Effect: tools.EffectNetwork, Target: host, ReadOnly: true, Crosses: private}
}

func mcp(server, tool string, readOnly bool) tools.Action {
	return tools.Action{Tool: "mcp__" + server + "__" + tool, Effect: tools.EffectExternal, Target: server, ReadOnly: readOnly}
}

var remember = tools.Action{Tool: "remember", Effect: tools.EffectMemory, Target: "global/x"}

func list(texts ...string) []string { return texts }

func TestDecide(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	for _, c := range []struct {
		name   string
		rules  rules
		action tools.Action
		// want is under read-only, workspace-write and full access.
		want [3]Decision
	}{
		{"a read", rules{mode: "deny"}, read("a"), [3]Decision{Allow, Allow, Allow}},
		{"a sandboxed command", rules{mode: "deny"}, command("a | b $(c)"), [3]Decision{Allow, Allow, Allow}},
		{"a write inside", rules{}, write("a"), [3]Decision{Ask, Allow, Allow}},
		{"a write outside", rules{}, write("/etc/a"), [3]Decision{Ask, Ask, Allow}},
		{"mode allow still asks", rules{mode: "allow"}, write("/etc/a"), [3]Decision{Ask, Ask, Allow}},
		{"mode deny", rules{mode: "deny"}, write("/etc/a"), [3]Decision{Deny, Deny, Allow}},
		{"an MCP writer", rules{}, mcp("db", "put", false), [3]Decision{Ask, Allow, Allow}},
		{"an MCP reader", rules{}, mcp("db", "get", true), [3]Decision{Allow, Allow, Allow}},
		{"memory", rules{allow: list("remember", "*")}, remember, [3]Decision{Ask, Ask, Ask}},
		{"denied memory", rules{deny: list("Remember")}, remember, [3]Decision{Deny, Deny, Deny}},
		{"deny over ask", rules{ask: list("Edit"), deny: list("Write(a)")}, write("a"), [3]Decision{Deny, Deny, Deny}},
		{"ask over allow", rules{allow: list("Edit"), ask: list("edit(a)")}, write("a"), [3]Decision{Ask, Ask, Ask}},
		{"an allowed folder", rules{allow: list("Edit(docs/**)")}, write("docs/a/b"), [3]Decision{Allow, Allow, Allow}},
		{"a bare allow inside", rules{allow: list("Edit")}, write("a"), [3]Decision{Allow, Allow, Allow}},
		{"a bare allow outside", rules{allow: list("Edit", "Edit(**)", "Edit(a)", "*")}, write("/etc/a"), [3]Decision{Ask, Ask, Allow}},
		{"an allow in the home", rules{mode: "deny", allow: list("Edit(~/notes/**)")}, write("/home/ada/notes/a"), [3]Decision{Allow, Allow, Allow}},
		{"a read rule stops edits", rules{deny: list("Read(.env)")}, write(".env"), [3]Decision{Deny, Deny, Deny}},
		{"an edit rule lets reads be", rules{deny: list("Edit(a)")}, read("a"), [3]Decision{Allow, Allow, Allow}},
		{"a sibling tool", rules{deny: list("edit_file(a)")}, write("a"), [3]Decision{Deny, Deny, Deny}},
		{"a server", rules{deny: list("mcp__My-DB")}, mcp("my_db", "get", true), [3]Decision{Deny, Deny, Deny}},
		{"another server", rules{deny: list("mcp__db")}, mcp("db2", "get", true), [3]Decision{Allow, Allow, Allow}},
		{"a server's tools", rules{allow: list("mcp__db__*")}, mcp("db", "put", false), [3]Decision{Allow, Allow, Allow}},
		{"a subdomain", rules{deny: list("WebFetch(domain:example.com)")}, fetch("A.Example.com.:8443", false), [3]Decision{Deny, Deny, Deny}},
		{"an international domain", rules{deny: list("WebFetch(Bücher.example)")}, fetch("a.xn--bcher-kva.example", false), [3]Decision{Deny, Deny, Deny}},
		{"its subdomains", rules{allow: list("web_fetch(*.bücher.example:81)")}, fetch("a.xn--bcher-kva.example:81", true), [3]Decision{Allow, Allow, Allow}},
		{"a like domain", rules{deny: list("WebFetch(domain:example.com)")}, fetch("notexample.com", false), [3]Decision{Allow, Allow, Allow}},
		{"a named private host", rules{allow: list("web_fetch(http://localhost:3000/*)")}, fetch("localhost:3000", true), [3]Decision{Allow, Allow, Allow}},
		{"an unnamed one", rules{allow: list("WebFetch", "WebFetch(localhost:3000)")}, fetch("localhost:22", true), [3]Decision{Ask, Ask, Allow}},
	} {
		for i, preset := range Presets() {
			got := newPolicy(t, c.rules).Decide(c.action, preset, nil)
			if got.Decision != c.want[i] || (got.Reason.IsZero()) != (got.Decision == Allow) {
				t.Errorf("%s under %s: got %+v, want %v", c.name, preset, got, c.want[i])
			}
		}
	}
}

func TestPathPatterns(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	for pattern, paths := range map[string]map[string]bool{
		".env":          {".env": true, "a/b/.env": true, "/srv/.env": true, ".envrc": false},
		"./.env":        {".env": true, "a/.env": false},
		"*.pem":         {"a/key.pem": true, "key.pem.txt": false},
		"build/":        {"a/build/x": true, "src/x": false},
		"secrets/**":    {"secrets": true, "secrets/a/b": true, "a/secrets/b": false, "secrets2/a": false},
		"src/*.{c,h}":   {"src/a.h": true, "src/a/b.h": false},
		"app/[id].tsx":  {"app/[id].tsx": true},
		"~/.ssh":        {"/home/ada/.ssh/id": true, ".ssh/id": false},
		"../other/**":   {"/home/ada/build/other/a": true, "other/a": false},
		"/etc/**":       {"/etc/passwd": true, "etc/a": true},
		"//etc/passwd":  {"/etc/passwd": true, "etc/passwd": false},
		"**/private/**": {"a/private/b": true, "a/b": false},
	} {
		p := newPolicy(t, rules{deny: list("Read(" + pattern + ")")})
		for path, want := range paths {
			if denied, hidden := p.Decide(read(path), FullAccess, nil).Decision == Deny, p.Conceals(inRoot(path)); denied != want || hidden != want {
				t.Errorf("Read(%s) on %s: denied %v and concealed %v, want %v", pattern, path, denied, hidden, want)
			}
		}
	}
}

func TestLinksExtendDeniesButNotAllows(t *testing.T) {
	ws, outside := realpath.Of(t.TempDir()), realpath.Of(t.TempDir())
	for _, name := range []string{"docs", "keys"} {
		if err := os.Symlink(filepath.Join(outside, name+"-real"), filepath.Join(ws, name)); err != nil {
			t.Skip(err)
		}
		os.Mkdir(filepath.Join(outside, name+"-real"), 0o700)
	}
	for _, deny := range list("Read(keys/**)", "Read(keys)") {
		p := newPolicy(t, rules{root: ws, allow: list("Edit(docs/**)"), deny: list(deny)})
		if got := p.Decide(write(outside+"/docs-real/a"), WorkspaceWrite, nil); got.Decision != Ask {
			t.Errorf("a link carried an allow out of the workspace: %+v", got)
		}
		if got := p.Decide(read(outside+"/keys-real/a"), WorkspaceWrite, nil); got.Decision != Deny {
			t.Errorf("%s missed a linked folder: %+v", deny, got)
		}
	}
}

func TestGrants(t *testing.T) {
	t.Setenv("HOME", "/home/ada")
	p := newPolicy(t, rules{ask: list("Edit(docs/locked)", "Bash(curl:*)")})
	for _, c := range []struct {
		shown                   string
		granted, covered, other tools.Action
	}{
		{"write to " + root + "/docs/", write("docs/a"), write("docs/b/c"), write("docs2/a")},
		{"write to " + root + "/docs/", write("docs/a"), write("docs/a"), write("docs/locked")},
		{"write to " + root + "/docs/", write("docs/locked"), write("docs/locked"), write("a")},
		{"write to /home/ada/notes", write("/home/ada/notes"), write("/home/ada/notes"), write("/home/ada/.bashrc")},
		{"fetch from db:80", fetch("db:80", true), fetch("DB:80", true), fetch("db:81", true)},
		{"use mcp__db__put", mcp("db", "put", false), mcp("db", "put", false), mcp("db", "drop", false)},
		{"run curl …", command("curl a"), command("curl b"), escalated("curl a", WorkspaceWrite)},
	} {
		g := p.Decide(c.granted, ReadOnly, nil).Grant
		if g == nil || g.String() != c.shown {
			t.Fatalf("got the grant %v, want %s", g, c.shown)
		}
		if covered, other := p.Decide(c.covered, ReadOnly, []Grant{*g}), p.Decide(c.other, ReadOnly, []Grant{*g}); covered.Decision != Allow || other.Decision != Ask {
			t.Errorf("%v: %s gave %v and %s gave %v", g, c.covered.Target, covered.Decision, c.other.Target, other.Decision)
		}
	}
	if g := p.Decide(remember, FullAccess, nil).Grant; g != nil {
		t.Errorf("memory offers the grant %v", g)
	}
}

func TestDenies(t *testing.T) {
	p := newPolicy(t, rules{deny: list("Edit", "WebSearch(*)", "mcp__db", "Bash(rm:*)", "Skill")})
	for tool, want := range map[string]bool{
		"write_file": true, "edit_file": true, "web_search": true, "mcp__db__get": true, "run_skill": true, "bash": false, "read_file": false, "todo_write": false,
	} {
		if p.Denies(tool) != want {
			t.Errorf("Denies(%s) is %v", tool, !want)
		}
	}
}

func TestBadRulesAreRefused(t *testing.T) {
	for _, text := range list("", "Bash(rm", "Bash()", "rm -rf", "Edit(a/[b)") {
		if _, err := NewPolicy("", nil, nil, list(text), root); err == nil {
			t.Errorf("%q was taken as a rule", text)
		}
	}
}

func TestParsePreset(t *testing.T) {
	for name, want := range map[string]Preset{
		"read-only": ReadOnly, "ask": ReadOnly, "auto": WorkspaceWrite, "YOLO": WorkspaceWrite, "bypassPermissions": "",
		"danger-full-access": FullAccess, "full": "", "": "",
	} {
		if got, err := ParsePreset(name); got != want || (err == nil) != (want != "") {
			t.Errorf("ParsePreset(%q) = %q, %v", name, got, err)
		}
	}
}
