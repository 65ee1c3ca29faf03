package service

import (
	"encoding/xml"
	"slices"
	"testing"
)

func TestALaunchdAgentKeepsItsArgumentsWhole(t *testing.T) {
	command := []string{"/Applications/My Tools/reasonix", "serve", `--dir=/Users/a/R&D <"new">`}
	d, err := Define("darwin", Spec{Command: command, Env: []string{"PATH=/a=b:/bin"}, Log: "/log"})
	var list struct {
		Command []string `xml:"dict>array>string"`
		Values  []string `xml:"dict>dict>string"`
	}
	if err != nil || xml.Unmarshal([]byte(d.Text), &list) != nil || !slices.Equal(list.Command, command) || !slices.Equal(list.Values, []string{"/a=b:/bin"}) {
		t.Errorf("%v: %+v from %s", err, list, d.Text)
	}
}
