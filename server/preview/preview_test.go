package preview

import (
	"flag"
	"io"
	"net/url"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func inserted(document string) string {
	changed, _ := insert(iotest.OneByteReader(strings.NewReader(document)), "|")
	all, _ := io.ReadAll(changed)
	return string(all)
}

func TestTheInspectorComesBeforeTheAppsScriptsAndAfterItsDoctype(t *testing.T) {
	for _, want := range []string{
		"<!DOCTYPE html>\r\n<HTML lang=\"a>b\">\n<HEAD>|\n<script></script>", "\ufeff<!doctype html><!-- <head> -->|<title>x</title>",
		"<!doctype html>|<header>x", "|plain words", "\ufeff|words", "|", "\xff\xfe<\x00h\x00",
	} {
		if got := inserted(strings.Replace(want, "|", "", 1)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNothingElseOfADocumentChanges(t *testing.T) {
	parts := rapid.SampledFrom([]string{"<!doctype html>", "<html>", "<head", ">", "<!--", "-->", " ", "\r\n", "\x00", "&amp;", "<", "汉", "<script>", "\ufeff"})
	rapid.Check(t, func(t *rapid.T) {
		document := strings.Join(rapid.SliceOf(parts).Draw(t, "parts"), "")
		if got := inserted(document); got == document || strings.Replace(got, "|", "", 1) != document {
			t.Fatalf("%q became %q", document, got)
		}
	})
}

func TestATypedPathStaysWithTheApp(t *testing.T) {
	for typed, want := range map[string]string{"": "/", "about": "/about", " /a%2Fb?c=d#e ": "/a%2Fb?c=d#e", "http://localhost:3000/x": "/x"} {
		if got := pathWithin(typed); got != want {
			t.Errorf("%q became %q", typed, got)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		typed := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"/", `\`, "@", ":", "other.test", "%2f", "?", "#", "\n", "https:"})).Draw(t, "parts"), "")
		if path := pathWithin(typed); path[0] != '/' {
			t.Fatalf("%q became %q", typed, path)
		} else if to, err := url.Parse("https://app.test" + path); err != nil || to.Host != "app.test" {
			t.Fatalf("%q leads to %v, %v", typed, to, err)
		}
	})
}

func TestAnAppsCookiesWorkInAFrameOfAnotherSite(t *testing.T) {
	for set, want := range map[string]string{
		"a=b": "a=b; SameSite=None; Secure; Partitioned",
		"domain=1; samesite=Lax; DOMAIN = x.test; Secure; HttpOnly": "domain=1; HttpOnly; SameSite=None; Secure; Partitioned",
	} {
		if got := (visit{framed: true}).confine(set); got != want {
			t.Errorf("%q became %q", set, got)
		}
	}
}
