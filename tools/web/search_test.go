package web

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"testing"

	"reasonix/providers"
)

func free(_ context.Context, _, _ string, search func() (*providers.Usage, error)) error {
	_, err := search()
	return err
}

func searching(t *testing.T, engine string, handler http.HandlerFunc) (string, error) {
	endpoint := serve(t, handler)
	call, p := watching(false)
	text, err := Options{Engine: engine, Endpoint: endpoint.String() + "/", Key: "key", Buy: free}.search(t.Context(), call, searchArgs{Query: "go & 中文", Limit: 1})
	if !slices.Equal(p.asked, []string{endpoint.Host + " false"}) {
		t.Errorf("asked %q", p.asked)
	}
	return text, err
}

func TestEngines(t *testing.T) {
	const q = "q=go+%26+%E4%B8%AD%E6%96%87"
	for engine, c := range map[string]struct{ uri, key, answer string }{
		"": {"/search?" + q, "", `<ul class="results-standard"> <li class="r1"><a class="ob" href="https://go.dev/">go.dev</a>
			<h2><a class="title" href="https://go.dev/">Go &amp; you</a></h2><p class="s">A <strong>fast</strong>
			language</p></li><li><h2><a href="https://b.test">Second</a></h2></li></ul>`},
		"searxng": {"/search?format=json&" + q, "", `{"results":[{"title":"Go & you","url":"https://go.dev/","content":"A fast\nlanguage"},{"title":"Second"}]}`},
		"brave":   {"/res/v1/web/search?count=1&" + q, "key", `{"web":{"results":[{"title":"Go &amp; you","url":"https://go.dev/","description":"A <strong>fast</strong> language"}]}}`},
	} {
		text, err := searching(t, engine, func(w http.ResponseWriter, req *http.Request) {
			if req.RequestURI != c.uri || req.Header.Get("X-Subscription-Token") != c.key {
				t.Errorf("%s: %s with %v", engine, req.RequestURI, req.Header)
			}
			io.WriteString(w, c.answer)
		})
		if text != "1. Go & you\nhttps://go.dev/\nA fast language" {
			t.Errorf("%s: %q, %v", engine, text, err)
		}
	}
}

func TestSearchFailuresNameARemedy(t *testing.T) {
	_, err := searching(t, "searxng", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	wantError(t, err, "search.formats")
	_, err = searching(t, "mojeek", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "<p>A new layout") })
	wantError(t, err, "choose another engine")
	_, err = searching(t, "brave", http.RedirectHandler(unreached(t).String(), http.StatusFound).ServeHTTP)
	wantError(t, err, "302")
	if text, err := searching(t, "brave", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "{}") }); text != "No results." {
		t.Errorf("%q, %v", text, err)
	}

	endpoint := unreached(t).String()
	for want, options := range map[string]Options{
		"needs a key":           {Engine: "brave", Endpoint: endpoint},
		"set endpoint":          {Engine: "searxng"},
		"network is turned off": {Endpoint: endpoint, Offline: true},
	} {
		call, _ := watching(false)
		_, err := options.search(t.Context(), call, searchArgs{Query: "go"})
		wantError(t, err, want)
	}
}

func TestACaptchaSaysWhatToDoInstead(t *testing.T) {
	for engine, handler := range map[string]http.HandlerFunc{
		"mojeek": func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "<title>Captcha</title>", http.StatusForbidden)
		},
		"": http.RedirectHandler("/captcha", http.StatusFound).ServeHTTP,
		"searxng": func(w http.ResponseWriter, _ *http.Request) {
			io.WriteString(w, `{"results":[],"unresponsive_engines":[["google","CAPTCHA"]]}`)
		},
	} {
		_, err := searching(t, engine, handler)
		wantError(t, err, "asks for a captcha")
	}
}

func TestDeepSeeksSearch(t *testing.T) {
	const hit = `{"type":"web_search_result","title":"Go","url":"https://go.dev/"}`
	answering := func(status int, answer string) (string, error) {
		return searching(t, "deepseek", func(w http.ResponseWriter, req *http.Request) {
			body, _ := io.ReadAll(req.Body)
			if req.URL.Path != "/v1/messages" || req.Header.Get("X-Api-Key") != "key" || !json.Valid(body) || !bytes.Contains(body, []byte("中文")) || !bytes.Contains(body, []byte(`"web_search_20250305"`)) {
				t.Errorf("%s with %v: %s", req.URL, req.Header, body)
			}
			w.WriteHeader(status)
			io.WriteString(w, answer)
		})
	}
	text, err := answering(200, `{"content":[{"type":"text","text":"Let me search."},{"type":"web_search_tool_result","content":[`+hit+`,`+hit+`]},
		{"type":"text","text":"It is fast.","citations":[{"url":"https://go.dev/","cited_text":"A fast language"}]}]}`)
	if text != "1. Go\nhttps://go.dev/\nA fast language\n\nWhat the search's own model made of them: It is fast." {
		t.Errorf("%q, %v", text, err)
	}
	_, err = answering(200, `{"content":[{"type":"web_search_tool_result","content":{"error_code":"unavailable"}},{"type":"text","text":"From memory."}]}`)
	wantError(t, err, "without searching")
	_, err = answering(401, `{"error":{"message":"Your key is invalid"}}`)
	wantError(t, err, "Your [hidden] is invalid")
}
