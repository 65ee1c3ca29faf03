package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"reasonix/tools"
)

func everythingScript(t *testing.T) string {
	path, _ := filepath.Abs("testdata/npm/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	if _, err := os.Stat(path); err != nil {
		t.Fatal("mcp/testdata/npm has no node_modules; run `npm ci` there, or `make test`")
	}
	return path
}

// everythingOver starts the reference server. Given a port it would listen on
// every interface, so it gets a socket file, with a proxy on loopback in front.
func everythingOver(t *testing.T, mode, kind, path string) Server {
	dir, _ := os.MkdirTemp("", "mcp")
	t.Cleanup(func() { os.RemoveAll(dir) })
	socket := filepath.Join(dir, "s")
	cmd := exec.Command("node", everythingScript(t), mode)
	cmd.Env = append(os.Environ(), "PORT="+socket)
	stderr, _ := cmd.StderrPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { cmd.Process.Kill(); cmd.Wait() })
	for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.Contains(lines.Text(), socket); {
	}
	go io.Copy(io.Discard, stderr)

	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", socket) }}
	server := remote(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A response that begins closes the request's body. If the proxy is still reading
		// that, it cuts the stream, so it gets a copy.
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	}))
	server.Type, server.URL = kind, strings.TrimSuffix(server.URL, "/mcp")+path
	return server
}

func TestReferenceServer(t *testing.T) {
	for name, declare := range map[string]func(*testing.T) Server{
		"stdio": func(t *testing.T) Server {
			return Server{Name: "far", Type: "stdio", Command: "node", Args: []string{everythingScript(t), "stdio"}}
		},
		"http":                 func(t *testing.T) Server { return everythingOver(t, "streamableHttp", "http", "/mcp") },
		"sse":                  func(t *testing.T) Server { return everythingOver(t, "sse", "sse", "/sse") },
		"sse declared as http": func(t *testing.T) Server { return everythingOver(t, "sse", "http", "/sse") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, Options{}, declare(t))
			if status := r.settled(); status.State != Ready {
				t.Fatalf("%+v", status)
			}
			checkResults(t, r)
			checkCallbacks(t, r)
			checkPromptsAndResources(t, r)
		})
	}
}

func checkResults(t *testing.T, r *rig) {
	ctx, rec := t.Context(), recording()
	text, _ := r.execute(ctx, rec, "mcp__far__echo", `{"message":"你好"}`)
	contains(t, text, "Echo: 你好")
	want := tools.Action{Tool: "mcp__far__echo", Effect: tools.EffectExternal, Target: "far", ReadOnly: true, Preview: "{\n  \"message\": \"你好\"\n}"}
	if !reflect.DeepEqual(rec.actions, []tools.Action{want}) {
		t.Errorf("authorized %+v", rec.actions)
	}
	r.execute(ctx, rec, "mcp__far__get-tiny-image", `{}`)
	if len(rec.Images) != 1 || rec.Images[0].MediaType != "image/png" {
		t.Errorf("%d images", len(rec.Images))
	}
	if text := r.call("mcp__far__get-structured-content", `{"location":"Chicago"}`); strings.Count(text, "humidity") != 1 {
		t.Errorf("structured result: %s", text)
	}
	contains(t, r.call("mcp__far__get-resource-links", `{"count":1}`), "[resource demo://")
	if text, err := r.try("mcp__far__get-sum", `{"a":"one"}`); err == nil || !strings.Contains(text, "get-sum") {
		t.Errorf("bad arguments gave %q, %v", text, err)
	}
}

func checkCallbacks(t *testing.T, r *rig) {
	contains(t, r.call("mcp__far__get-roots-list", `{}`), "file://"+r.options.Workspace)

	ctx, rec := t.Context(), recording()
	stopped, stop := context.WithCancel(ctx)
	show := rec.Progress
	rec.Progress = func(text string) { show(text); stop() }
	if text, err := r.execute(stopped, rec, "mcp__far__trigger-long-running-operation", `{"duration":60,"steps":600}`); err != context.Canceled || !strings.HasPrefix(text, "1/600\n") {
		t.Errorf("a stopped call gave %q, %v", text, err)
	}

	contains(t, r.call("mcp__far__trigger-elicitation-request", `{}`), "declined")
	var form tools.Form
	rec.Fill = func(_ context.Context, c tools.Form) (tools.FormAnswer, error) {
		form = c
		return tools.FormAnswer{Accepted: true, Values: json.RawMessage(`{"name":"Ada"}`)}, nil
	}
	text, _ := r.execute(ctx, rec, "mcp__far__trigger-elicitation-request", `{}`)
	contains(t, text, "Name: Ada")
	if form.From != "far" || !strings.Contains(string(form.Schema), `"name"`) {
		t.Errorf("form %+v", form)
	}
	text, _ = r.execute(ctx, rec, "mcp__far__trigger-url-elicitation", `{"url":"https://example.com/pay"}`)
	if contains(t, text, "accept"); form.URL != "https://example.com/pay" {
		t.Errorf("form %+v", form)
	}
}

func checkPromptsAndResources(t *testing.T, r *rig) {
	prompt, _ := r.GetPrompt(t.Context(), "mcp__far__args-prompt", []string{"state=Oregon", "Salem"})
	contains(t, prompt.Text, "Salem, Oregon")
	_, err := r.GetPrompt(t.Context(), "mcp__far__args-prompt", nil)
	contains(t, err, "use /mcp__far__args-prompt <city> [state]")

	listed := r.Resources()
	if len(listed) == 0 || len(r.Prompts()) < 3 {
		t.Fatalf("%d resources, %d prompts", len(listed), len(r.Prompts()))
	}
	document, _ := r.ReadResource(t.Context(), "far", listed[0].URI)
	contains(t, document.Text, "Everything Server")
	blob, _ := r.ReadResource(t.Context(), "far", "demo://resource/dynamic/blob/2")
	contains(t, blob.Text, "Resource 2")
	_, err = r.ReadResource(t.Context(), "far", "demo://nothing")
	contains(t, err, "not found")
}

func TestExamplePlugin(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", dir, "reasonix/cmd/reasonix-plugin-example").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	// The command is found on the PATH that its own declaration sets.
	r := newRig(t, Options{}, Server{Name: "example", Type: "stdio", Command: "reasonix-plugin-example", Env: map[string]string{"PATH": dir}})
	contains(t, r.call("mcp__example__echo", `{"text":"hi"}`), "hi")
	contains(t, r.call("mcp__example__wordcount", `{"text":"two 词"}`), `"characters":5`)
	prompt, _ := r.GetPrompt(t.Context(), "mcp__example__review", []string{"main.go"})
	contains(t, prompt.Text, "Read main.go")
	style, _ := r.ReadResource(t.Context(), "example", "doc://style")
	contains(t, style.Text, "Comments say why")
}
