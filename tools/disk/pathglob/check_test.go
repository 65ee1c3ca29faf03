package pathglob

import (
	"strings"
	"testing"
)

func TestCheck(t *testing.T) {
	nested := strings.Repeat("{a,{a,b}}", 30)
	for glob, ok := range map[string]bool{
		"": true, "{src,lib,test}/**/*.{js,jsx,ts,tsx}": true, strings.Repeat(`\{a,b\}`, 30): true, strings.Repeat("*a", 500): true,
		nested: false, "[{]" + nested: false, "{x," + nested + "}": false, strings.Repeat("{,}", 30): false,
		"a[": false, strings.Repeat("a", maxLength+1): false,
	} {
		if err := Check(glob); (err == nil) != ok {
			t.Errorf("%.40s: %v", glob, err)
		}
	}
}
