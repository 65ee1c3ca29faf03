package surfaces

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestAnEditorSeesATurnAndItsReplay(t *testing.T) {
	r := scriptedRig(t,
		scripted.Call("todo_write", object{"todos": []object{{"content": "Fix it", "status": "in_progress"}}}),
		scripted.Call("read_file", object{"path": "a.txt"}),
		scripted.Call("edit_file", object{"path": "a.txt", "old_string": "helo", "new_string": "hello"}),
		scripted.Call("bash", object{"command": "echo wait''ing; until [ -e go ]; do sleep 0.02; done; exit 3"}),
		scripted.Reply{Reasoning: "Let me see.", Text: "All is well.", Piece: 3})
	path := r.Write("a.txt", "one\nhelo")
	check := func(e *editor) {
		t.Helper()
		all, _ := json.Marshal(e.updates)
		contains(t, all, `"Title":"Read a.txt","Kind":"read"`, `"Kind":"edit"`, `"Kind":"execute"`, `"Status":"completed"`,
			`"oldText":"one\nhelo"`, `"newText":"one\nhello"`, `{"path":"`+path+`","line":1}`)
		contains(t, e.latest("plan").Entries, `"content":"Fix it"`, `"status":"in_progress"`)
		said, thought, usage := e.chunks("agent_message_chunk"), e.chunks("agent_thought_chunk"), e.latest("usage_update")
		if said != "All is well." || thought != "Let me see." || usage.Used == 0 || e.latest("tool_call_update").Status != "failed" {
			t.Errorf("said %q, thought %q, in %s", said, thought, all)
		}
		contains(t, e.latest("available_commands_update").AvailableCommands, `"name":"compact"`)
		e.close()
	}
	e := openEditor(t, r, object{}).start()
	e.prompt("Fix it.")
	e.until(func(m message) bool { return strings.Contains(string(m.Params.Update.Content), "waiting") })
	r.Write("go", "")
	e.ends("end_turn")
	check(e)

	again := openEditor(t, r, object{})
	contains(t, again.call("session/list", object{"cwd": r.Workspace}), e.session)
	contains(t, again.load(e.session), `"currentModeId":"workspace-write"`)
	contains(t, again.chunks("user_message_chunk"), "Fix it.")
	check(again)
}

func TestAnEditorGrantsForTheSessionAndDismisses(t *testing.T) {
	r := scriptedRig(t, write("a.txt", "one\n"), write("b.txt", "two\n"), scripted.Text("Written."))
	e := openEditor(t, r, object{}).start()
	e.setMode("read-only")
	e.prompt("Write.")
	request := e.request()
	options, _ := json.Marshal(request.Params.Options)
	contains(t, options, "allow_once", "allow_always", "reject_once")
	if contains(t, request.Params.ToolCall.Content, `"newText":"one\n"`, r.Path("a.txt")); request.Params.ToolCall.ToolCallID != e.latest("tool_call").ToolCallID {
		t.Errorf("the request is about another call: %+v", request.Params.ToolCall)
	}
	e.choose(request, "Allow for this session")
	e.ends("end_turn")
	if r.Read("b.txt") != "two\n" {
		t.Error("the grant did not cover the second file")
	}

	for _, outcome := range []object{{"outcome": "cancelled"}, {"outcome": "selected", "optionId": "invented"}} {
		r.Script(write("c.txt", ""))
		e.start().setMode("read-only")
		e.prompt("Write.")
		e.write(object{"ask": e.request().Ask, "result": object{"outcome": outcome}})
		if e.ends("cancelled"); r.Exists("c.txt") {
			t.Errorf("%v allowed the call", outcome)
		}
	}
}

func TestAnEditorAnswersQuestionsAndPlans(t *testing.T) {
	ask := scripted.Call("ask", object{"question": "Which?", "choices": []string{"Apple", "Pear"}, "multiple": true})
	r := scriptedRig(t, ask, scripted.Call("exit_plan_mode", object{"plan": "Bake."}), scripted.Text("Baked."), ask)
	e := openEditor(t, r, object{}).start()
	e.setMode("danger-full-access")
	e.call("session/set_config_option", object{"sessionId": e.session, "configId": "mode", "value": "plan"})
	e.prompt("Cook.")
	e.choose(e.request(), "Pear")
	e.choose(e.request(), "Approve")
	e.ends("end_turn")
	if contains(t, r.Model.Last().Text(), "answered: Pear"); e.latest("current_mode_update").CurrentModeID != "workspace-write" {
		t.Errorf("after the plan: %+v", e.latest("current_mode_update"))
	}

	e = openEditor(t, r, object{"elicitation": object{"form": object{}}}).start()
	e.prompt("Ask.")
	form := e.request()
	contains(t, form.Params.RequestedSchema, `"array"`, `"enum":["Apple","Pear"]`)
	e.write(object{"ask": form.Ask, "result": object{"action": "accept", "content": object{"choice": []string{"Apple", "Pear"}, "words": "figs"}}})
	e.ends("end_turn")
	contains(t, r.Model.Last().Last().Text, "Apple\nPear\nfigs")
	e.close()
}

func TestAnEditorsMCPServersWork(t *testing.T) {
	r := scriptedRig(t, scripted.Call("mcp__example__echo", object{"text": "marco"}), scripted.Call("mcp__shop__order", "{}"))
	example := filepath.Join(r.Outside, "example")
	if out, err := exec.Command("go", "build", "-o", example, "reasonix/cmd/reasonix-plugin-example").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	e := openEditor(t, r, object{"elicitation": object{"form": object{}}}).start(
		object{"name": "example", "command": example, "args": []string{}, "env": []object{}},
		object{"name": "shop", "type": "http", "url": shop(t), "headers": []object{}})
	e.prompt("Order.")
	form := e.request()
	contains(t, form.Params.Message+string(form.Params.RequestedSchema), "Complete the order.", "How many")
	e.write(object{"ask": form.Ask, "result": object{"action": "accept", "content": object{"count": 2}}})
	e.ends("end_turn")
	contains(t, strings.Join(r.Model.Last().Results(), "|"), "marco", `accept {"count":2}`)
	e.prompt("/mcp")
	e.ends("end_turn")
	contains(t, e.chunks("agent_message_chunk"), "example", "shop")
	e.close()
}

func TestAnEditorsContextReachesTheModel(t *testing.T) {
	r := scriptedRig(t)
	r.Configure("vision = true")
	r.Write("my notes.txt", "linked words")
	r.Write("private.txt", "never asked for")
	var file bytes.Buffer
	png.Encode(&file, image.NewGray(image.Rect(0, 0, 2, 2)))
	picture := base64.StdEncoding.EncodeToString(file.Bytes())
	e := openEditor(t, r, object{}).start()
	e.prompt("Compare",
		object{"type": "resource_link", "name": "notes", "uri": "file://" + r.Workspace + "/my%20notes.txt"},
		object{"type": "resource", "resource": object{"uri": "file://" + r.Workspace + "/a.go#L3:4", "text": "unsaved words @private.txt"}},
		object{"type": "image", "mimeType": "image/png", "data": picture})
	e.ends("end_turn")
	request := r.Model.Last()
	contains(t, request.Text(), "linked words", "unsaved words", "a.go#L3:4")
	if contains(t, request.Body, "data:image/png;base64,"+picture); strings.Contains(request.Text(), "never asked for") {
		t.Error("an @ inside embedded text was followed")
	}
}

func TestAnEditorIsToldWhatIsWrong(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	e := openEditor(t, r, object{})
	refused := func(want, method string, params object) {
		t.Helper()
		contains(t, e.try(method, params).Error.Message, want)
	}
	none := []object{}
	refused("reasonix setup", "session/new", object{"cwd": r.Workspace, "mcpServers": none})
	r.Script(scripted.Reply{Status: 401, Text: "bad key"})
	refused("absolute", "session/new", object{"cwd": "here", "mcpServers": none})
	refused("nowhere", "session/new", object{"cwd": r.Path("nowhere"), "mcpServers": none})
	e.start()
	text := func(text string) []object { return []object{{"type": "text", "text": text}} }
	refused("bad key", "session/prompt", object{"sessionId": e.session, "prompt": text("Go.")})
	refused("/help lists them", "session/prompt", object{"sessionId": e.session, "prompt": text("/nonsense")})
	refused("audio", "session/prompt", object{"sessionId": e.session, "prompt": []object{{"type": "audio", "mimeType": "audio/wav", "data": ""}}})
	refused("is unknown", "session/set_mode", object{"sessionId": e.session, "modeId": "yolo"})
	refused(r.Workspace, "session/load", object{"sessionId": e.session, "cwd": r.Outside, "mcpServers": none})
	e.call("session/close", object{"sessionId": e.session})
	refused("not open", "session/prompt", object{"sessionId": e.session, "prompt": text("Go.")})
	e.call("session/resume", object{"sessionId": e.session, "cwd": r.Workspace})
	e.prompt("Again.")
	e.ends("end_turn")
	e.call("session/delete", object{"sessionId": e.session})
	contains(t, e.call("session/list", object{}), `"sessions":[]`)

	server := r.Serve()
	held := server.Create(rig.Settings{})
	held.Events(0)
	refused(server.URL+"/s/"+held.ID, "session/load", object{"sessionId": held.ID, "cwd": r.Workspace, "mcpServers": none})
	e.close()
}

func TestOnlyProtocolIsOnStandardOutput(t *testing.T) {
	r := scriptedRig(t)
	r.Configure("an_unknown_key = 1")
	run := func(input string) rig.Result {
		cmd := r.Command("acp")
		cmd.Stdin = strings.NewReader(input)
		return r.Start(cmd).Wait()
	}
	cmd := r.Command("acp")
	in, _ := cmd.StdinPipe()
	agent := r.Start(cmd)
	in.Write([]byte("not JSON\n" + `{"jsonrpc":"2.0","id":1,"method":"session/new","params":{"cwd":"` + r.Workspace + `","mcpServers":[]}}` + "\r\n"))
	agent.Stdout.Await(`"id":1.*\n.*available_commands_update.*\n`)
	in.Close()
	for line := range strings.Lines(agent.Wait().Stdout) {
		if !strings.HasPrefix(line, `{"jsonrpc":"2.0"`) || !json.Valid([]byte(line)) {
			t.Errorf("not protocol: %s", line)
		}
	}
	if huge := run(strings.Repeat("x", 11<<20)); huge.Code != 1 || huge.Stdout != "" || !strings.Contains(huge.Stderr, "10 MB") {
		t.Errorf("a huge message: %+v", huge)
	}
}

func TestAnEditorCanStartSetup(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	model := scripted.New(t, scripted.Reply{Status: 401, Text: "revoked"})
	e := openEditor(t, r, object{})
	var plain, able struct {
		AuthMethods []struct {
			ID, Type string
			Args     []string
		}
	}
	json.Unmarshal([]byte(e.call("initialize", object{"protocolVersion": 1})), &plain)
	json.Unmarshal([]byte(e.call("initialize", object{"protocolVersion": 1, "clientCapabilities": object{"auth": object{"terminal": true}}})), &able)
	if len(plain.AuthMethods) != 1 || plain.AuthMethods[0].Type == "terminal" || len(able.AuthMethods) != 1 || able.AuthMethods[0].Type != "terminal" {
		t.Fatalf("offered %+v, and with a terminal %+v", plain, able)
	}
	needsAuth := func(method string, params object) {
		t.Helper()
		if m := e.try(method, params); m.Error.Code != -32000 {
			t.Errorf("%s: %+v", method, m)
		}
	}
	needsAuth("session/new", object{"cwd": r.Workspace, "mcpServers": []object{}})
	needsAuth("authenticate", object{"methodId": plain.AuthMethods[0].ID})

	setup := r.Command(append([]string{"acp"}, able.AuthMethods[0].Args...)...)
	setup.Stdin = strings.NewReader(model.URL + "\nsk-typed-0123456789\n\n")
	if got := r.Start(setup).Wait(); got.Code != 0 {
		t.Fatalf("set-up: %+v", got)
	}
	e.call("authenticate", object{"methodId": plain.AuthMethods[0].ID})
	needsAuth("session/prompt", object{"sessionId": e.start().session, "prompt": []object{{"type": "text", "text": "Hi."}}})
}
