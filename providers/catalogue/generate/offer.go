package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"reasonix/providers/catalogue"
)

// families names the models of each preset, the default first, with * for a version.
var families = map[string][]string{
	catalogue.DeepSeek:   {"deepseek-flash", "deepseek-v*-pro"},
	"openai":             {"gpt-*-terra", "gpt-*-sol", "gpt-*-luna"},
	"anthropic":          {"claude-sonnet-*", "claude-opus-*", "claude-haiku-*"},
	catalogue.OpenRouter: {"deepseek/deepseek-v*-flash", "deepseek/deepseek-v*-pro", "anthropic/claude-sonnet-*", "openai/gpt-*-terra"},
}

// offer picks the newest model of each family.
func offer(models []catalogue.Model) (map[string][]string, error) {
	offered := map[string][]string{}
	for vendor, names := range families {
		for _, family := range names {
			pattern := regexp.MustCompile("^" + regexp.MustCompile(`\*`).ReplaceAllLiteralString(family, `(\d\d?)(?:[.-](\d\d?))?`) + "$")
			newest, best := "", []int(nil)
			for _, m := range models {
				if v := version(pattern, m.ID); m.Vendor == vendor && slices.Compare(v, best) > 0 {
					newest, best = m.ID, v
				}
			}
			if newest == "" {
				return nil, fmt.Errorf("%s no longer has a model like %s; change the families", vendor, family)
			}
			offered[vendor] = append(offered[vendor], newest)
		}
	}
	return offered, nil
}

// version is nil for a name that does not match.
func version(pattern *regexp.Regexp, id string) (numbers []int) {
	for _, group := range pattern.FindStringSubmatch(id) {
		n, _ := strconv.Atoi(group)
		numbers = append(numbers, n)
	}
	return numbers
}
