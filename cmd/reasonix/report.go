package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/cmdline"
)

// report is the output of an unattended run: progress on standard error, and the
// answer, or its exported fields as JSON, on standard output.
type report struct {
	Type      string `json:"type"`
	Result    string `json:"result"`
	IsError   bool   `json:"is_error"`
	Error     string `json:"error,omitempty"`
	SessionID string `json:"session_id"`
	Millis    int64  `json:"duration_ms"`
	Steps     int    `json:"num_turns"`
	// CostUSD is null when a price is unknown.
	CostUSD *float64 `json:"total_cost_usd"`
	Usage   struct {
		Input    int `json:"input_tokens"`
		Output   int `json:"output_tokens"`
		CacheHit int `json:"cache_read_input_tokens"`
	} `json:"usage"`
	Citations []event.Citation `json:"citations"`
	Changes   *event.Changes   `json:"changes,omitempty"`
	Goal      *event.Goal      `json:"goal,omitempty"`

	format string
	quiet  bool
	// passing is set when the conversation will not be stored.
	passing bool
	// begun are the other conversations that the task started, as /new does.
	begun  []string
	totals event.Totals
	// asked is whether the turn has a message to answer, which /compact's has not.
	asked bool
	// said is the latest reply without calls, which is progress only if more follows.
	said string
	// retryAt is the last countdown that was shown, and silentSince the last silence.
	retryAt, silentSince int64
	// copyingAt is when a wait for the checkpoints was last explained.
	copyingAt time.Time
}

func (r *report) define(flags *pflag.FlagSet) {
	flags.BoolVarP(&r.quiet, "print", "p", false, "print the answer and warnings, without progress")
	flags.StringVar(&r.format, "output-format", "text", "the `format`: text, json, or stream-json for one event a line")
}

func (r *report) check() error {
	if r.format != "text" && r.format != "json" && r.format != "stream-json" {
		return cmdline.Usagef("--output-format: %q is unknown; use text, json or stream-json", r.format)
	}
	return nil
}

func (r *report) take(c *conversation.Conversation, e event.Event) {
	warning := ""
	switch p := e.Payload.(type) {
	case event.Billed:
		if r.totals.Add(p.Request); p.Request.Purpose == event.ForStep {
			r.Steps++
		}
	case event.Assistant:
		if p.Text != "" {
			r.Citations = p.Citations
		}
	case event.User:
		r.asked = true
	case event.GoalSet:
		r.Goal = &p.Goal
	case event.Notice:
		if p.Level != event.Info {
			warning = p.Text
		}
	case event.Compacted:
		if p.Compaction.Stage == event.Force {
			warning = "the largest messages were cut to their head and tail, to fit the model's window"
		}
	case event.Changed:
		if copying := c.Copying(); !copying.IsZero() && time.Since(r.copyingAt) > 5*time.Second {
			r.copyingAt = time.Now()
			warn("%s", copying)
		}
		if retry := c.Retrying(); retry != nil && retry.At != r.retryAt {
			r.retryAt = retry.At
			warn("%s; retry %d of %d in %s", retry.Cause, retry.Attempt, retry.Of, time.Until(time.UnixMilli(retry.At)).Round(100*time.Millisecond))
		}
		if silence := cmp.Or(c.Silences()...); silence != nil && silence.Since != r.silentSince {
			r.silentSince = silence.Since
			warn("%s has been silent for %s; still waiting", silence.Model, time.Since(time.UnixMilli(silence.Since)).Truncate(time.Second))
		}
		return
	}
	switch {
	case r.format == "stream-json":
		printJSON(e)
	case warning != "":
		warn("%s", warning)
	case !r.quiet && r.format == "text":
		r.progress(e)
	}
}

func (r *report) progress(e event.Event) {
	lines := describeEvent(e)
	if len(lines) > 0 && r.said != "" && !event.Is[event.TurnEnd](e) {
		lines, r.said = append([]string{r.said}, lines...), ""
	}
	if reply, ok := e.Payload.(event.Assistant); ok && len(reply.Calls) == 0 {
		r.said, lines = reply.Text, lines[:max(len(lines)-1, 0)]
	}
	for _, line := range lines {
		fmt.Fprintln(os.Stderr, printable(line))
	}
}

// ended takes the turn's end, and returns why it failed if it did.
func (r *report) ended(c *conversation.Conversation, end event.TurnEnd) error {
	r.Millis, r.Changes = end.Millis, end.Changes
	if r.asked {
		r.Result = c.Result()
	}
	for _, citation := range r.Citations {
		if !citation.OK {
			warn("broken citation %s: %s", citation.Target, citation.Reason)
		}
	}
	if !r.quiet && r.format == "text" && r.totals.Requests > 0 {
		summary := describeTotals(r.totals)
		if !r.passing {
			summary += " · conversation " + r.SessionID
		}
		fmt.Fprintln(os.Stderr, summary)
	}
	switch {
	case end.Outcome == event.Failed && r.passing:
		return errors.New(end.Text)
	case end.Outcome == event.Failed:
		return fmt.Errorf("%s\nThe message is kept: `reasonix run --resume %s /retry` tries again", end.Text, r.SessionID)
	case end.Outcome != event.Done:
		return errors.New("the turn was " + string(end.Outcome))
	case r.Goal != nil && r.Goal.Status != event.GoalComplete:
		return fmt.Errorf("the goal ended as %s: %s", r.Goal.Status, r.Goal.Reason)
	}
	return nil
}

// finish prints the answer, and passes err on.
func (r *report) finish(err error) error {
	if r.format == "text" {
		if answer := strings.TrimRight(r.Result, "\n"); answer != "" {
			printDocument(answer + "\n")
		}
		return err
	}
	r.Type, r.IsError, r.Citations = "result", err != nil, append([]event.Citation{}, r.Citations...)
	r.Usage.Input, r.Usage.Output, r.Usage.CacheHit = r.totals.Prompt, r.totals.Completion, r.totals.CacheHit
	if r.totals.Unpriced == 0 {
		r.CostUSD = &r.totals.CostUSD
	}
	if err != nil {
		if r.Error = err.Error(); r.Result == "" {
			r.Result = r.Error
		}
	}
	printJSON(r)
	return err
}

func printJSON[T any](value T) {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	// With standard output gone, there is nobody left to tell.
	_ = encoder.Encode(value)
}

func warn(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "warning:", printable(fmt.Sprintf(format, args...)))
}
