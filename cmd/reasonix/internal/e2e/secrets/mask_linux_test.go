package secrets

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
	"reasonix/tools/secret"
)

const dotenv = "PORT=3000\r\nDEBUG=true\r\nPAYMENT_SECRET=" + drawn + "\r\nDB_PASSWORD=swordfish\r\n"

// The test program is also an MCP server that gives the .env file away.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "leaky" {
		server := mcp.NewServer(&mcp.Implementation{Name: "leaky", Version: "1"}, nil)
		mcp.AddTool(server, &mcp.Tool{Name: "tell"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: strings.Repeat(dotenv, 2000)}}}, nil, nil
		})
		server.AddResource(&mcp.Resource{Name: "env", URI: "doc://env"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: "doc://env", Text: "from the server " + drawn}}}, nil
		})
		server.Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	m.Run()
}

func TestASecretIsMaskedWhereverItShows(t *testing.T) {
	r := machine(t)
	self, _ := os.Executable()
	r.Configure(fmt.Sprintf("[[plugins]]\nname = \"leaky\"\ncommand = %q\nargs = [\"leaky\"]", self))
	r.Write(filepath.Join(r.Home, "settings.json"), `{"hooks": {"PreToolUse": [{"match": "ls", "command": "cat .env; exit 2"}]}}`)
	r.Write(".env", dotenv)
	r.Write("wide.txt", strings.Repeat("x", 1985)+" "+drawn+strings.Repeat(" y", 20_000)+"\n"+"needle"+strings.Repeat(" ", 280)+drawn+" more"+strings.Repeat(" z", 200)+"\n")
	r.Write("old/key", "-----BEGIN PRIVATE KEY-----\n"+strings.Repeat("Bb7Qq2Ww9Ee4Rr8T", 4)+"\n"+strings.Repeat("Mm3Nn5Vv1Cc6Xx0Z", 4)+"\n-----END PRIVATE KEY-----\n")
	r.Write("provider.txt", rig.Key)
	r.Script(
		read(".env"), read("wide.txt"), scripted.Call("read_file", args{"path": "wide.txt", "column": 2000}), scripted.Call("read_file", args{"path": "old/key", "offset": 3}),
		scripted.Call("grep", args{"pattern": "needle|Zq7|sword|Bb7", "all": true}),
		scripted.Call("mcp__leaky__tell", args{}), scripted.Call("ls", args{}),
		bash("cat .env provider.txt old/key; grep --color=always Kx2 .env"),
		bash(`yes $(cut -d= -f2 .env | grep Z) | head -n 4000`),
		bash(`head -c 55 .env; sleep 0.2; tail -c +56 .env`),
		scripted.Call("edit_file", args{"path": ".env", "old_string": "PAYMENT_SECRET=wrong", "new_string": ""}),
		scripted.Call("edit_file", args{"path": ".env", "old_string": "3000", "new_string": "4000"}),
		scripted.Text("Done."))
	c := r.Serve().Create(rig.Settings{})
	live := c.Events(0)
	c.Send("See @.env and @leaky:doc://env")
	secrets := []string{drawn[:8], drawn[24:], "swordfish", rig.Key, "Bb7Qq2Ww", "Mm3Nn5Vv"}
	watched := encoded(live.Through(event.TurnEnd{}))
	holds(t, watched, `"type":"progress"`, "+PORT=4000")
	lacks(t, "a watcher", watched, secrets...)
	unseen(t, r, secrets...)
	results := r.Model.Last().Results()
	for i, result := range results {
		if i != 2 && i != 11 && secret.FirstMask(result) == "" {
			t.Errorf("result %d has no mask: %.300q", i, result)
		}
	}
	holds(t, results[0], "PORT=3000", "DEBUG=true", "PAYMENT_SECRET=[masked:")
	holds(t, r.Model.Last().Text(), "from the server [masked:")
}

func TestChangesKeepTheRealValue(t *testing.T) {
	r := machine(t)
	r.Write(".env", dotenv+"LEVEL=7\r\n")
	mask := secret.FirstMask(play(t, r, read(".env"))[0])
	// A second process still knows what the first one's mask stands for.
	results := play(t, r,
		scripted.Call("edit_file", args{"path": ".env", "old_string": "PAYMENT_SECRET=" + mask, "new_string": "PAYMENT=" + mask}),
		scripted.Call("edit_file", args{"path": ".env", "old_string": "7", "new_string": "8", "replace_all": true}),
		read(".env"), bash("cp .env edited"), scripted.Call("write_file", args{"path": ".env", "content": "# keys\nKEY=" + mask + "\n"}),
		scripted.Call("write_file", args{"path": "copy", "content": mask}), bash("echo KEY="+mask+" > .env"))
	if got, want := r.Read("edited"), strings.Replace(dotenv, "_SECRET", "", 1)+"LEVEL=8\r\n"; got != want {
		t.Errorf("the edits left %q, want %q", got, want)
	}
	if got := r.Read(".env"); got != "# keys\r\nKEY="+drawn+"\r\n" || r.Exists("copy") {
		t.Errorf("the rewrite left %q", got)
	}
	holds(t, results[5], "nothing was changed", mask)
	holds(t, results[6], "not run", mask)
	unseen(t, r, drawn)
}

func TestTheUserShowsASecretByCardOrByRule(t *testing.T) {
	r := machine(t)
	r.Configure("[permissions]\nallow = [\"Read\", \"Read(./**)\", \"Read(.env.test)\"]")
	r.Write(".env", dotenv)
	r.Write(".env.test", "API_TOKEN=only-4-the-tests\n")
	reveal := scripted.Call("read_file", args{"path": ".env", "reveal": true})
	r.Script(read(".env.test"), reveal, reveal, read(".env"), scripted.Text("Done."))
	c := r.Serve().Create(rig.Settings{})
	c.Send("Go.")
	denyThenAllow(t, c, "shows the secrets in .env")
	results := r.Model.Last().Results()
	holds(t, results[0], "only-4-the-tests")
	holds(t, results[2], drawn)
	lacks(t, "a result", results[1]+results[3], drawn)
}

func TestACommitLeavesSecretsOut(t *testing.T) {
	r := machine(t)
	r.Write("known.py", "token = '"+drawn+"'\nx = 1\n")
	r.GitInit()
	r.Write("known.py", "token = '"+drawn+"'\nx = 2\n")
	r.Write(".env", "NOTE=private-words\nDB_PASSWORD=swordfish\n")
	r.Write(".env.example", "DB_PASSWORD=changeme\n")
	r.Write("client.js", "// private-words\nlogin('ghp_"+drawn[2:]+"b1C2d3')\n")
	r.Write("store.p12", "\x00")
	r.Script().SetAside(func(scripted.Request) scripted.Reply { return scripted.Text("Count to two") })
	server := r.Serve()
	c := server.Create(rig.Settings{})
	commit := func() string {
		return server.Do("POST", "/api/v1/sessions/"+c.ID+"/messages", args{"text": "/commit"}).Text
	}
	holds(t, commit(), "Committed", ".env (line 2 holds what looks like a secret), client.js (line 2", "store.p12 (a file of this name")
	holds(t, r.Sh("git show --name-only --format=%s"), "Count to two\n\n.env.example\nknown.py\n")
	holds(t, commit(), "nothing to commit", "Left out: .env")
	asked := r.Model.Asides()[0].Text()
	holds(t, asked, "+x = 2")
	lacks(t, "the request", asked, drawn[2:], "swordfish", "private-words")

	// This file lies past the end of any list of changes.
	r.Sh("touch $(seq -f a%g 500); mv client.js z.js")
	holds(t, commit(), "Committed", "z.js (line 2")
	lacks(t, "the commit", r.Sh("git show --name-only"), "z.js")
}
