package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing/fstest"

	"reasonix/agent/log/event"
	"reasonix/agent/workspace/config"
	"reasonix/providers"
	"reasonix/providers/probe"
)

// task is judged by patterns, since what a model wrote must not run outside the sandbox.
type task struct {
	name, prompt string
	files        map[string]string
	// want holds a pattern for each file, and under "" one for the answer.
	want map[string]string
}

var tasks = []task{
	{
		name: "answer from the code", prompt: "Which port does this service listen on by default?",
		files: map[string]string{
			"server.py":        "from conf.defaults import BASE\n\nPORT = BASE + 17\n",
			"conf/defaults.py": "BASE = 4800\n",
		},
		want: map[string]string{"": `4,?817`},
	},
	{
		name: "fix a failing test", prompt: "`sh test.sh` fails. Fix the cause with the smallest change, and leave the test alone.",
		files: map[string]string{
			"sum.sh":  "sum() {\n  total=0\n  for n in \"$@\"; do total=$((total - n)); done\n  echo \"$total\"\n}\n",
			"test.sh": ". ./sum.sh\ntest \"$(sum 1 2 3)\" = 6 && echo passed\n",
		},
		want: map[string]string{"sum.sh": `total *\+ *\$?n`, "test.sh": `^\. \./sum\.sh\ntest "\$\(sum 1 2 3\)" = 6 && echo passed\n$`},
	},
	{
		name: "rename across files", prompt: "Rename the function fetch_usr to fetch_user everywhere.",
		files: map[string]string{
			"users.py":  "def fetch_usr(id):\r\n    return {\"id\": id}\r\n",
			"app.py":    "from users import fetch_usr\n\nprint(fetch_usr(1))\n",
			"README.md": "用 `fetch_usr` 读取用户。\n",
		},
		want: map[string]string{"users.py": `^def fetch_user\(id\):\r\n`, "app.py": `(?s)import fetch_user\n.*\(fetch_user\(1\)`, "README.md": "用 `fetch_user` 读取"},
	},
}

// settings hold each task to a cap, which needs a known price, and to a number of steps.
const settings = `agent.max_steps = 20
spending.conversation_usd = 0.50
[[providers]]
name = %q
kind = %q
base_url = %q
model = %q
api_key_env = %q
`

// run gives the task a home and a workspace of its own.
func (t task) run(ctx context.Context, binary string, target probe.Target, count func(event.Request)) error {
	dir, err := os.MkdirTemp("", "reasonix-live-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	variable := ""
	if target.APIKey != "" {
		variable = "LIVE_KEY"
	}
	files := fstest.MapFS{"home/" + config.UserFile: {Data: fmt.Appendf(nil, settings, target.Name, target.Kind, target.BaseURL, target.Model, variable)}}
	for name, content := range t.files {
		files["work/"+name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, binary, "run", "--output-format", "json", t.prompt)
	cmd.Dir, cmd.Env = filepath.Join(dir, "work"), append(os.Environ(), "REASONIX_HOME="+filepath.Join(dir, "home"), "LIVE_KEY="+target.APIKey)
	printed, err := cmd.Output()
	var report struct {
		Result, Error string
		Cost          *float64 `json:"total_cost_usd"`
		Usage         struct {
			Input int `json:"input_tokens"`
			Hit   int `json:"cache_read_input_tokens"`
		}
	}
	if unread := json.Unmarshal(printed, &report); unread != nil {
		return errors.Join(err, unread)
	}
	count(event.Request{Usage: providers.Usage{Prompt: report.Usage.Input, CacheHit: report.Usage.Hit}, CostUSD: report.Cost})
	if report.Error != "" {
		return errors.New(report.Error)
	}
	return t.judge(cmd.Dir, report.Result)
}

func (t task) judge(dir, answer string) error {
	for name, pattern := range t.want {
		got, what := []byte(answer), "the answer"
		if name != "" {
			got, _ = os.ReadFile(filepath.Join(dir, name))
			what = name
		}
		if !regexp.MustCompile(pattern).Match(got) {
			return fmt.Errorf("%s is %.200q", what, got)
		}
	}
	return nil
}
