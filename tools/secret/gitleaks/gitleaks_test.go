package gitleaks

import (
	"crypto/sha256"
	"fmt"
	"testing"
)

func TestTheRuleSetIsAsPublishedAndCompiles(t *testing.T) {
	if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(source))); sum != "e163e53b9e7e8a8511e77271e2b323ed057759542a6d988258afe3a1fa329caf" {
		t.Errorf("the rule set has changed: %s", sum)
	}
	rules := map[*rule]bool{}
	for _, words := range load() {
		for _, k := range words {
			rules[k.rule] = k.rule.pattern().MatchString("") || k.rule.allows("Zq7Kx2Vb9Lm4", "Zq7Kx2Vb9Lm4")
		}
	}
	for r, useless := range rules {
		if useless {
			t.Errorf("%s matches nothing at all, or allows everything", r.ID)
		}
	}
	if len(rules) < 200 {
		t.Errorf("only %d rules are in use", len(rules))
	}
}
