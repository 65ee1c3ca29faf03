package browser

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"reasonix/cmd/reasonix/internal/rig"
)

//go:embed audit.js
var auditor string

// readable has the looks of text whose contrast has passed, as audit.js describes them.
var readable struct {
	sync.Mutex
	looks []string
}

// Audit fails the test for each violation that axe-core finds on the screen, in
// either theme, and if the page is wider than the window.
func (tab *Tab) Audit(screen string) {
	tab.t.Helper()
	for _, violation := range tab.violations(screen) {
		tab.t.Errorf("%s, %s", screen, violation)
	}
}

func (tab *Tab) violations(screen string) (all []string) {
	tab.t.Helper()
	tab.Idle()
	if !Eval[bool](tab, `"axe" in window`) {
		axe, err := os.ReadFile(filepath.Join(rig.Source(tab.t), "cmd/reasonix/internal/browser/testdata/npm/node_modules/axe-core/axe.min.js"))
		if err != nil {
			tab.t.Fatalf("%v; `make test` installs it", err)
		}
		Eval[bool](tab, string(axe)+"\n;"+auditor+"true")
	}
	// Only contrast differs between the themes.
	for _, pass := range []struct{ theme, options string }{
		{"dark", `{runOnly: ["color-contrast", "link-in-text-block"]}`},
		{"light", `{rules: {"target-size": {enabled: true}}}`},
	} {
		tab.SystemTheme(pass.theme)
		violations := tab.runAxe(pass.options)
		// An update that lands while axe-core reads the page shows it a state that never was.
		if len(violations) > 0 {
			tab.Idle()
			violations = tab.runAxe(pass.options)
		}
		for _, violation := range violations {
			all = append(all, pass.theme+": "+violation)
		}
		tab.Screenshot(screen + "-" + pass.theme)
	}
	if Eval[bool](tab, `document.documentElement.scrollWidth > document.documentElement.clientWidth`) {
		all = append(all, "the page is wider than the window")
	}
	return all
}

func (tab *Tab) runAxe(options string) (violations []string) {
	tab.t.Helper()
	readable.Lock()
	known, _ := json.Marshal(readable.looks)
	readable.Unlock()
	found := Eval[struct {
		Violations []string `json:"violations"`
		Passed     []string `json:"passed"`
	}](tab, fmt.Sprintf("driver.audit(%s, %s)", options, known))
	if len(found.Violations) == 0 {
		readable.Lock()
		defer readable.Unlock()
		readable.looks = slices.Compact(slices.Sorted(slices.Values(append(readable.looks, found.Passed...))))
	}
	return found.Violations
}
