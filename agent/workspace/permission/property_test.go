package permission

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"reasonix/tools"
)

var (
	someRules = rapid.SliceOfN(rapid.SampledFrom(list(
		"Bash", "Bash(go test:*)", "Bash(rm -rf*)", "Edit", "Edit(docs/**)", "Edit(/etc/**)", "Read(.env)", "WebFetch(domain:db)", "mcp__db", "remember", "*",
	)), 0, 3)
	anAction = rapid.SampledFrom([]tools.Action{
		command("go test"), command("rm -rf x"), command("$X"), unconfined("go test"), unconfined("go test && rm -rf x"), escalated("go test", FullAccess),
		read(".env"), read("a"), write("docs/a"), write(".env"), write("/etc/a"), fetch("db", true), fetch("a.org", false), mcp("db", "put", false), remember,
	})
)

func TestPrecedence(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rules{mode: rapid.SampledFrom(list("ask", "allow", "deny")).Draw(t, "mode"),
			allow: someRules.Draw(t, "allow"), ask: someRules.Draw(t, "ask"), deny: someRules.Draw(t, "deny")}
		action, preset := anAction.Draw(t, "action"), rapid.SampledFrom(Presets()).Draw(t, "preset")
		var grants []Grant
		if g := newPolicy(t, rules{ask: r.ask}).Decide(anAction.Draw(t, "granted"), ReadOnly, nil).Grant; g != nil {
			grants = append(grants, *g)
		}
		got := newPolicy(t, r).Decide(action, preset, grants)

		if alone := newPolicy(t, rules{deny: r.deny}).Decide(action, FullAccess, nil); got.Decision < alone.Decision {
			t.Fatalf("%+v weakens what the deny rules alone say: %+v", got, alone)
		}
		if alone := newPolicy(t, rules{ask: r.ask}).Decide(action, FullAccess, grants); got.Decision < alone.Decision {
			t.Fatalf("%+v weakens what the ask rules alone say: %+v", got, alone)
		}
		if wider := newPolicy(t, r).Decide(action, FullAccess, grants); wider.Decision > got.Decision {
			t.Fatalf("full access gives %+v, but %s gives %+v", wider, preset, got)
		}
		if got.Grant != nil {
			if again := newPolicy(t, r).Decide(action, preset, append(grants, *got.Grant)); again.Decision != Allow {
				t.Fatalf("the grant %v does not cover its own action: %+v", got.Grant, again)
			}
		}
		if action.Escalation != "" && preset != FullAccess && newPolicy(t, r).Decide(action, preset, nil).Decision == Allow {
			t.Fatal("a command left the sandbox unasked")
		}
		slices.Reverse(r.allow)
		slices.Reverse(r.ask)
		slices.Reverse(r.deny)
		if reversed := newPolicy(t, r).Decide(action, preset, grants); reversed.Decision != got.Decision {
			t.Fatalf("the order of rules matters: %+v, then %+v", got, reversed)
		}
	})
}

func TestNestingNeverHidesACommand(t *testing.T) {
	denying, allowing := newPolicy(t, rules{deny: list("Bash(touch:*)")}), newPolicy(t, rules{allow: list("Bash(echo:*)", "Bash(true)")})
	quoting := list("sh -c %s", "eval %s", "env A=1 bash -lc %s", "echo %s | xargs -0 true; timeout 1 sh -c %[1]s", "bash <<< %s")
	plain := list("true && %s", "echo \"$( %s )\"", "( %s )", "%s | true", "f() { %s; }; f", "if true; then %s; fi", "echo <( %s )")
	rapid.Check(t, func(t *rapid.T) {
		text := "touch x"
		for _, form := range rapid.SliceOfN(rapid.SampledFrom(slices.Concat(quoting, plain)), 0, 5).Draw(t, "forms") {
			if slices.Contains(quoting, form) {
				text = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
			}
			text = fmt.Sprintf(form, text)
		}
		if got := denying.Decide(command(text), FullAccess, nil); got.Decision != Deny || strings.Contains(got.Reason.String(), "parsed") {
			t.Fatalf("%s: %+v", text, got)
		}
		if got := allowing.Decide(unconfined(text), WorkspaceWrite, nil); got.Decision != Ask {
			t.Fatalf("%s was allowed by %s", text, got.Rule)
		}
	})
}

func FuzzDecide(f *testing.F) {
	for _, text := range touching[:len(touching)-1] {
		f.Add("Bash(git push -f:*)", text)
	}
	f.Add("Edit(**/{a,b}/*)", "echo > a/b")
	f.Fuzz(func(t *testing.T, rule, text string) {
		p, err := NewPolicy("ask", list(rule), list(rule), list(rule, "Bash(touch:*)"), root)
		if err != nil {
			return
		}
		if got := p.Decide(escalated(text, FullAccess), WorkspaceWrite, nil); got.Decision == Allow {
			t.Fatalf("left the sandbox unasked: %+v", got)
		}
		if got := p.Decide(command("touch x\n"+text), FullAccess, nil); got.Decision != Deny {
			t.Fatalf("what follows hid a denied command: %+v", got)
		}
	})
}
