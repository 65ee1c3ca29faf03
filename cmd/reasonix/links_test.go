package main

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheManualsLinksLeadSomewhereAndTheReadmesListEveryPage(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	readmes := []string{"../../README.md", "../../README.zh-CN.md"}
	code, link := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`"), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range append(pages, readmes...) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(string(text), ""), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(match[1], filepath.Base(page)))
			linked, err := os.ReadFile(target)
			heading := regexp.MustCompile(`(?mi)^#+ ` + strings.ReplaceAll(match[2], "-", "[ -]") + `$`)
			if err != nil || match[2] != "" && !heading.MatchString(strings.NewReplacer("'", "", ",", "").Replace(string(linked))) {
				t.Errorf("%s links to %s, which does not exist", page, match[0])
			}
		}
	}
	for _, readme := range readmes {
		text, _ := os.ReadFile(readme)
		for _, page := range pages {
			if !strings.Contains(string(text), "(docs/"+filepath.Base(page)+")") {
				t.Errorf("%s does not list %s", readme, page)
			}
		}
	}
}
