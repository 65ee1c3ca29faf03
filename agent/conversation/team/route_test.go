package team

import (
	"os"
	"strings"
	"testing"

	"reasonix/agent/log/event"
)

func way(r event.Route) string {
	if r.Route == planAndExecute {
		return r.Depth
	}
	return r.Route
}

func TestRoutes(t *testing.T) {
	table, err := os.ReadFile("testdata/routes.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := 0
	for line := range strings.Lines(string(table)) {
		want, text, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if !ok {
			continue
		}
		rows++
		text = strings.ReplaceAll(text, `\n`, "\n")
		if got := route(text, situation{mode: event.ModeNormal}); way(got) != want {
			t.Errorf("%q goes %s (%s), want %s", text, way(got), got.Reason, want)
		}
	}
	if rows < 60 {
		t.Errorf("the table has only %d requests", rows)
	}
}

func TestOnlyARequestToSeeAPlanStopsForOne(t *testing.T) {
	table, err := os.ReadFile("testdata/plan_first.tsv")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		if want, text, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok && wantsPlanFirst(text) != (want == "stop") {
			t.Errorf("%q should %s: %s", text, want, route(text, situation{}).Reason)
		}
	}
}

func TestTheHostsKnowledgeOutranksTheWords(t *testing.T) {
	for _, tc := range []struct {
		text string
		situation
		want string
	}{
		{"Plan first, then rewrite the parser.", situation{mode: event.ModePlan}, executorOnly},
		{"Plan first, then rewrite the parser.", situation{synthetic: true}, executorOnly},
		{"Add a --quiet flag to the exporter.", situation{mode: event.ModeGoal}, full},
		{"Fix the typo in README.md.", situation{mode: event.ModeGoal}, executorOnly},
		{"Explain how the cache works.", situation{mode: event.ModeGoal}, executorOnly},
	} {
		if got := way(route(tc.text, tc.situation)); got != tc.want {
			t.Errorf("%q in %+v goes %s, want %s", tc.text, tc.situation, got, tc.want)
		}
	}
}

func TestABoundaryAfterAHugePasteStillHolds(t *testing.T) {
	text := "Fix this crash.\n```\n" + strings.Repeat("just do it\n", 5000) + "```\n" + strings.Repeat("log line\n", 5000) + "Wait for my approval before changing anything."
	if got := way(route(text, situation{})); got != planForApproval {
		t.Errorf("it goes %s", got)
	}
}

func TestParseGoal(t *testing.T) {
	for text, want := range map[string]GoalRequest{
		`/goal Ship it`: {Objective: "Ship it"},
		`/goal --check "go test ./... && echo \"ok\"" Ship it`: {Objective: "Ship it", Check: `go test ./... && echo "ok"`},
		"/goal --check make test\nShip it":                     {Objective: "Ship it", Check: "make test"},
		"/goal Add a `--check` flag":                           {Objective: "Add a `--check` flag"},
		`/goal Ship it —check “make test”`:                     {Objective: "Ship it", Check: "make test"},
		"/goal --research --check='make' 加快构建":                 {Objective: "加快构建", Check: "make", Research: true},
		`/goal Add a --checksum flag --simple`:                 {Objective: "Add a --checksum flag", Simple: true},
		`/goal resume`:                                         {Objective: "resume", Resume: true},
	} {
		if got, typed, err := ParseGoal(text); got != want || !typed || err != nil {
			t.Errorf("ParseGoal(%q) = %+v, %v, %v", text, got, typed, err)
		}
	}
	for _, text := range []string{"/goal --check make test", "/goal Ship it --check", "/goal Add a --check flag to the tool"} {
		if _, _, err := ParseGoal(text); err == nil {
			t.Errorf("ParseGoal(%q) gave no error", text)
		}
	}
}
