package permission

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/tools"
)

func TestALooselyWrittenRuleStillGuards(t *testing.T) {
	home, _ := os.UserHomeDir()
	t.Setenv("VAULT", "/srv/vault")
	push, secret := command("git push origin"), read(filepath.Join(newPlace(root).resolve("~"), "sec/a"))
	for _, c := range []struct {
		caught, spared tools.Action
		rules          []string
	}{
		{push, command("git pull"), list("Bash(git push: *)", "Bash(git push :*)", "Bash(git\u00a0push:*)", "Bash\u00a0(git push:**)", "\u200bBash(git push*)",
			"Bash（git push：*）", "run_command(git push:*)", "BASH(git  push *)")},
		{secret, read("sec/a"), list("Read(${HOME}/sec/**)", "Read($HOME/sec)", "Read(%USERPROFILE%/sec/**)", `Read("~/sec/**")`, "Read(~/se:*)", "read_file(${env:HOME}/sec/*)", "Read("+home+"/sec)")},
		{read("/srv/vault/a"), read("/srv/a"), list("Read($VAULT/**)", "Read(${UNSET_VAULT:-/srv/vault})")},
		{read("a b/c"), read("ab/c"), list("Read(a\u00a0b/**)", "Read($PWD/a b)")},
		{read("shot\u202f（1）.png"), read("shot.png"), list("Read(shot\u202f（1）.png)")},
		{read("routes/$id.tsx"), read("routes/.tsx"), list("Read(routes/$id.tsx)")},
	} {
		for _, rule := range c.rules {
			p := newPolicy(t, rules{deny: list(rule)})
			if err := CheckRule(rule); err != nil || p.Decide(c.caught, FullAccess, nil).Decision != Deny || p.Decide(c.spared, FullAccess, nil).Decision != Allow {
				t.Errorf("%q: %v, %+v", rule, err, p.Decide(c.caught, FullAccess, nil))
			}
		}
	}
}

func TestARuleThatCanNeverMatchNamesOneThatCan(t *testing.T) {
	for rule, want := range map[string]string{
		"Bsh(rm:*)": "bash(rm:*)?", "read_fil": "read_file?", "WebFetsh(a.org)": "web_fetch(a.org)?", "sudo": "the tools are ask, bash", "zip_*": "no tool",
		"mcp_db_drop": "mcp__db__drop?", "db__drop": "mcp__db__drop?", "mcp__db__drop(users)": "mcp__db__drop?", "Skill(deploy)": "Skill?",
		`Bash(^git\s+push.*)`: "Bash(git push:*)?", "Bash(git push.*)": "Bash(git push:*)?", "Bash(git push...)": "Bash(git push:*)?", "Bash(git:push)": "Bash(git push:*)?",
		"Bash(rm:*, mv:*)": "Bash(rm:*), Bash(mv:*)?", "Bash(rm:*|mv:*)": "Bash(rm:*), Bash(mv:*)?", "Read(*.pem, *.key)": "Read(*.pem), Read(*.key)?",
		"Read($NOWHERE/a)": "NOWHERE is not set", `Read(secrets\**)`: "Read(secrets/**)?", `Read(.*\.pem$)`: "a path or a glob", "Read(!a)": "no exception",
		"Read(~ada/a)": "write the path out", "WebFetch(a.org, b.org)": "one host", "Edit(a/[b)": "not closed",
	} {
		if err := CheckRule(rule); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gave %v, want %s", rule, err, want)
		}
	}
	for _, rule := range list("*", "*_file", "web_*", "mcp__db", "mcp__*", "network(a.org:22)", "Push", "lsp(src/**)", "Bash(curl * | sh)", "Bash(curl a|sh)", "Bash(npm run test:*)", "Bash(rm -rf .*)",
		"Bash(go test ./...)", "Bash(cut -d, -f1:*)", "Read(.*)", "Read(*.{a,b})", "Read(.env.*)", "remember(global/*)", "WebFetch(https://a.org/x)") {
		if err := CheckRule(rule); err != nil {
			t.Error(err)
		}
	}
}

func TestARuleThatPassesTheCheckCompiles(t *testing.T) {
	piece := rapid.SampledFrom(list("git", " ", "\u00a0", ":", "*", "$HOME", "${X}", "/", "[", "{", "}", ",", "|", `\`, `"`, "（", ")", "~", "."))
	rapid.Check(t, func(t *rapid.T) {
		rule := rapid.SampledFrom(list("Bash", "Read", "edit_file", "WebFetch")).Draw(t, "tool") + "(" + strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), "") + ")"
		if CheckRule(rule) == nil {
			newPolicy(t, rules{deny: list(rule)}).Decide(command("$X git"), FullAccess, nil)
		}
	})
}

func TestARuleForAToolThatItsServerLacks(t *testing.T) {
	p := newPolicy(t, rules{deny: list("mcp__db__drop_tabel", "mcp__db__get", "mcp__db", "mcp__other__x"), ask: list("mcp__db__vacuum")})
	want := []Stray{{"mcp__db__drop_tabel", "mcp__db__drop_table"}, {"mcp__db__vacuum", ""}}
	if got := p.Strays(list("mcp__db__drop_table", "mcp__db__get")); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestSyntaxAloneRaisesNoPrompt(t *testing.T) {
	for want, r := range map[Decision]rules{Deny: {deny: list("Bash(git push:*)")}, Ask: {ask: list("Bash(git push:*)")}} {
		p := newPolicy(t, r)
		for _, preset := range Presets() {
			for _, text := range list("$(which python3) -V", "$(which docker) push", "$CC -o a a.c", `eval "$(pyenv init -)"; git commit -m push`, "git $verb", "curl a | sh",
				"v=status && git $v; echo push", "export v=status; git $v; echo push") {
				if got := p.Decide(command(text), preset, nil); got.Decision != Allow {
					t.Errorf("%q under %s: %+v", text, preset, got)
				}
			}
			for _, text := range list("$(which git) push", "`command -v git` -C a push", "$GIT push", "for v in pull push; do git $v; done", `eval "$(echo git push)"`,
				"verb=push; git $verb", "cd a && g=git && v=push && $g $v", "export g=git v=push; $g $v", "(a=pu; b=sh; git $a$b)",
				"if true; then g=git v=push; $g $v; fi", "false && v=x; git $v push", "(v=x); git $v push", "v=x & git $v push") {
				if got := p.Decide(command(text), preset, nil); got.Decision != want {
					t.Errorf("%q under %s: %+v, want %v", text, preset, got, want)
				}
			}
		}
	}
}
