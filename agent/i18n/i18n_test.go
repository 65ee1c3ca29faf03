package i18n

import (
	"fmt"
	"testing"

	"reasonix/providers/phrase"
)

func TestMatch(t *testing.T) {
	for accepted, want := range map[string]Language{
		"":                        English,
		"zh-CN,zh;q=0.9,en;q=0.8": Chinese,
		"en-GB,zh;q=0.5":          English,
		"fr, ZH-hans;q=0.7":       Chinese,
		"de":                      English,
	} {
		if got := Match(accepted); got != want {
			t.Errorf("Match(%q) = %s, want %s", accepted, got, want)
		}
	}
}

func TestSayTranslatesKeysAndLeavesValuesAlone(t *testing.T) {
	err := fmt.Errorf("a.go: %w", phrase.Errorf("Outside the workspace: %s", phrase.Join(", ", phrase.New("Image"), phrase.Verbatim("Image"))))
	for language, want := range map[Language]string{English: err.Error(), Chinese: "a.go: 工作区之外：图片, Image"} {
		if got := language.Say(phrase.Of(err)); got != want {
			t.Errorf("%s: got %q, want %q", language, got, want)
		}
	}
}
