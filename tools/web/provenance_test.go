package web

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"reasonix/tools/egress"
)

func TestWhichAddressesWereGiven(t *testing.T) {
	texts := slices.Values([]string{
		"See https://a.test/doc?v=1. Or (http://b.test/x), <https://c.test>, and d.test/guide!",
		`[Go](https://e.test/Go_(language) "title"), [![x](https://f.test/i.png)](https://g.test/p#top).`,
		"看看https://h.test/说明，还有https://i.test/a的内容",
	})
	for want, addresses := range map[bool]string{
		true: `https://a.test/doc?v=1 https://A.test:443/doc?v=1#part https://b.test/x https://c.test/ https://d.test/guide
			https://e.test/Go_(language) https://f.test/i.png https://g.test/p https://h.test/说明 https://i.test/a`,
		false: `https://a.test/doc?v=2 https://a.test/doc?v=1&s=x https://a.test/doc https://a.test/do https://a.test/DOC?v=1 https://a.test/
			https://secret@c.test/ https://c.test:8443/ https://s.c.test/ https://c.test/? https://c.test/%2F https://b.test/x/../x`,
	} {
		for text := range strings.FieldsSeq(addresses) {
			if address, _ := parseAddress(text); given(address, texts) != want {
				t.Errorf("%s: want given %v", text, want)
			}
		}
	}
}

func TestAnAddressThatTheModelMadeUpAsks(t *testing.T) {
	// Every request goes to this proxy, and no name is looked up.
	f := staged(serve(t, func(w http.ResponseWriter, r *http.Request) {
		if to := r.URL.Query().Get("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	}), nil)
	f.Allowed = egress.ListOf("*.listed.test")
	for address, want := range map[string]string{
		"http://a.test/?to=http://b.test/":   "a.test false, b.test false",
		"http://a.test/?to=http://b.test/?s": "a.test true, b.test true",
		"http://a.test/?to=/moved":           "a.test true, a.test false",
		"http://x.listed.test/?to=//b.test":  "x.listed.test false, b.test true",
	} {
		call, p := watching(true)
		call.Sources = slices.Values([]string{"Read http://a.test/?to=http://b.test/"})
		if _, err := f.fetch(t.Context(), call, fetchArgs{address}); err != nil || strings.Join(p.asked, ", ") != want {
			t.Errorf("%s: %v, %v", address, p.asked, err)
		}
	}
}
