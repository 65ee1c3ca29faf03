package permission

import (
	"strings"
	"testing"

	"reasonix/tools"
)

func command(text string) tools.Action {
	return tools.Action{Tool: "bash", Effect: tools.EffectCommand, Target: text}
}

// unconfined is a command on a system without a sandbox for commands.
func unconfined(text string) tools.Action {
	a := command(text)
	a.Crosses = true
	return a
}

func escalated(text string, to Preset) tools.Action {
	a := unconfined(text)
	a.Escalation = string(to)
	return a
}

// touching are commands that all run touch.
var touching = []string{
	"touch x", "touch", "true && touch x", "false || touch x", "true; touch x", "true\ntouch x", "true | touch x", "touch x &", "! touch x",
	"echo $(touch x)", `echo "a $(touch x)"`, "echo `touch x`", "cat <(touch x)", "echo ${A:-$(touch x)}", "A=$(touch x)", "export A=$(touch x)",
	"cat <<EOF\n$(touch x)\nEOF", "echo > $(touch x)", "[[ -n $(touch x) ]]", "echo $(( $(touch x) ))",
	"(touch x)", "{ touch x; }", "f() { touch x; }; f", "if true; then touch x; fi", "for i in 1; do touch x; done", "case a in a) touch x;; esac",
	"A=1 touch x", `t"ou"ch x`, `'touch' x`, `\touch x`, `tou\ch x`, `$'\x74ouch' x`, "tou\\\nch x", "{touch,x}", "touch${IFS}x", "T=touch; $T x",
	"/usr/bin/touch x", "./touch x", "/usr/bin/tou?h x", "TOUCH x", `"$HOME/bin/touch" x`,
	"env touch x", "env -i A=1 touch x", "env -u A touch x", "env - touch x", "env -S 'touch x'", "/usr/bin/env -- touch x",
	"sudo touch x", "sudo -Eu root touch x", "sudo -uroot touch x", "nohup touch x", "time touch x", "command touch x", "exec touch x",
	"timeout 5 touch x", "timeout -s KILL 5s touch x", "nice -n 5 touch x", "stdbuf -oL touch x", "busybox touch x", "flock f -c 'touch x'",
	"echo x | xargs touch", "xargs -n 1 -I {} touch {}", `find . -exec touch {} \;`, "find . -exec true {} + -execdir touch {} +",
	"eval touch x", `eval "true; touch x"`, "sh -c 'touch x'", `bash -lc "touch x"`, "bash -euo pipefail -c 'touch x'", "bash -c -- 'touch x'",
	`sh -c "sh -c 'env touch x'"`, "su root -c 'touch x'", "trap 'touch x' EXIT", "alias t=touch", "watch -n 1 'touch x'",
	"sh <<EOF\ntouch x\nEOF", "bash -s a <<'EOF'\ntouch $1\nEOF", "sudo sh <<< 'touch x'", "echo touch x | sh", "cat <<EOF | bash\ntouch x\nEOF",
	"touch x\nif", "if; 'tou'ch x", strings.Repeat("(", 20_000) + "touch x",
}

func TestDenyRulesSeeThroughSpelling(t *testing.T) {
	cases := map[string]map[Decision][]string{
		"Bash(touch:*)": {
			Deny: append([]string{"$(echo touch) x", "$(which touch) x", "${A:-touch} x", "(T=echo); $T touch x", "$T touch x; T=echo"}, touching...),
			Allow: {
				"echo touch", "echo 'a; touch x'", "touchy", "# touch x", "man touch", "command -v touch", "sudo -E echo touch", "env A=touch ls",
				"cat <<'EOF'\n$(touch x)\nEOF", "cat <<EOF\ntouch x\nEOF", "find . -name touch", "sh touch.sh", "sh -c 'echo touch'", "[ -f x ]",
				`PY=python3; $PY -V`, `"$HOME/bin/tool"`, "$PWD/run.sh", "bash --version", "source venv/bin/activate", "echo 'unclosed", "ls $(pwd) | xargs echo",
				"$T x", `eval "$A"`, "curl a | sh", "sh <(echo a)", "xargs env", "T=echo; read T; $T x", strings.Repeat(" ", 300_000) + "$T x",
			},
		},
		"Bash(git push*)": {
			Deny:  {"git push", "git push -f origin", "git -C dir push", "git -c a=b --no-pager push", "git --git-dir=x push", "git  'push'"},
			Allow: {"git status", "git commit -m push", "git stash push", `git -C "$dir" log`, `git add "$f"`},
		},
		"Bash(rm -rf*)": {
			Deny:  {"rm -rf x", "rm -fr x", "rm -r -f x", "rm x -rfv"},
			Allow: {"rm x", "rm -f x", `rm "$f"`, "ls -rf"},
		},
		"Bash(git push --force:*)": {Deny: {"git push origin main --force"}, Allow: {"git push origin", "git fetch --force"}},
		"Bash(rm -rf ~)":           {Deny: {"rm -rf ~", `rm -fr "$HOME"`}, Allow: {"rm -rf ~/build", "rm -rf build"}},
		"Bash(npm publish)":        {Deny: {"npm publish", "ls && npm publish"}, Allow: {"npm publish --dry-run"}},
		"Bash(*--no-verify*)":      {Deny: {"git commit --no-verify -m x"}, Allow: {"git commit"}},
		"Bash(curl * | sh)":        {Deny: {"curl -s a |sh"}, Allow: {"curl a | cat"}},
		"bash(/usr/bin/curl *)":    {Deny: {"curl a"}, Allow: {"curly"}},
		"Bash=ls *":                {Deny: {"ls *"}, Allow: {"ls a"}},
		"Bash":                     {Deny: {"ls", "", "'"}},
		"Edit(go.mod)":             {Deny: {"echo a >> go.mod", "sh -c 'echo > ./go.mod'", "cd a && echo > ../go.mod"}, Allow: {"cat < go.mod", "echo go.mod > list"}},
	}
	for rule, byDecision := range cases {
		p := newPolicy(t, rules{deny: []string{rule}})
		for want, commands := range byDecision {
			for _, text := range commands {
				if got := p.Decide(command(text), FullAccess, nil); got.Decision != want || got.Grant != nil {
					t.Errorf("deny %s, command %.60q: got %+v, want %v", rule, text, got, want)
				}
			}
		}
	}
}

func TestAllowRulesMustCoverEveryPart(t *testing.T) {
	p := newPolicy(t, rules{allow: []string{"Bash(go test:*)", "Bash(tail *)", "Bash(make)", "Bash(npm run test:*)", "Bash(CI=1 make)"}})
	for want, commands := range map[Decision][]string{
		Allow: {"go test", "go test ./... 2>&1 | tail -5", "go test >/dev/null && make", `go "test" $PKG`, "npm run test:unit", "CI=1 make"},
		Ask: {
			"go test && rm x", "go test; rm x", "go test $(rm x)", "go test <(rm x)", "go test > out", "go test >& out", "go testify", "'go test'", "make install",
			"./go test", "PATH=. go test", "PATH=.; go test", "go() { make; }; go test", "sudo go test", "sh -c 'go test'", "go test '", "", "$GO test",
			"for PATH in .; do make; done", "go test ${PATH:=.}", "go test ${A@P}", "export A=1; make", "go test\nif",
		},
	} {
		for _, text := range commands {
			if got := p.Decide(unconfined(text), WorkspaceWrite, nil); got.Decision != want {
				t.Errorf("%q: got %+v, want %v", text, got, want)
			}
		}
	}
	if got := p.Decide(escalated("go test", FullAccess), WorkspaceWrite, nil); got.Decision != Ask {
		t.Errorf("an allow rule let a command leave the sandbox: %+v", got)
	}
}

func TestCommandGrants(t *testing.T) {
	p := newPolicy(t, rules{})
	for _, c := range []struct{ granted, shown, covered, other string }{
		{"go test ./a", "go test …", "go test -v ./b", "go run ."},
		{"npm run build", "npm run build …", "npm run build -- -w", "npm run deploy"},
		{"git add . && git push", "git add …, git push …", "git push origin", "git push; rm x"},
		{"cp a '/etc/b c'", `cp a "/etc/b c"`, `cp a "/etc/b c"`, "cp a /etc/passwd"},
		{"rm /x/*", "rm /x/*", "rm /x/*", "rm /x/../y"},
		{"git -c a=b push", "git -c a=b push", "git -c a=b push", "git -c c=d push"},
		{"go test", "go test …", "go test .", "go test > /etc/x"},
	} {
		g := p.Decide(escalated(c.granted, FullAccess), WorkspaceWrite, nil).Grant
		if g == nil || g.String() != "run "+c.shown+" under danger-full-access" {
			t.Fatalf("%q gave the grant %v", c.granted, g)
		}
		for text, want := range map[string]Decision{c.covered: Allow, c.other: Ask} {
			if got := p.Decide(escalated(text, FullAccess), WorkspaceWrite, []Grant{*g}); got.Decision != want {
				t.Errorf("with %v, %q: got %v, want %v", g, text, got.Decision, want)
			}
		}
	}
	for _, text := range []string{"sh -c ls", "python3.12 x.py", "sudo ls", "env", "$X", "ls $(pwd)", "echo > x", "ls '"} {
		if got := p.Decide(escalated(text, FullAccess), WorkspaceWrite, nil); got.Decision != Ask || got.Grant != nil {
			t.Errorf("%q: got %+v, want a question without a grant", text, got)
		}
	}
	narrow := p.Decide(escalated("go test", WorkspaceWrite), ReadOnly, nil).Grant
	if got := p.Decide(escalated("go test", FullAccess), ReadOnly, []Grant{*narrow}); got.Decision != Ask {
		t.Errorf("a grant for workspace-write gave full access: %+v", got)
	}
}
