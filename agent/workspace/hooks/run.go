package hooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/providers/phrase"
	"reasonix/tools/disk/document"
	"reasonix/tools/egress"
	"reasonix/tools/sandbox"
	"reasonix/tools/secret"
)

const (
	blockingExit = 2
	maxOutput    = 8 << 10
)

// Payload is what a hook reads on its standard input.
type Payload struct {
	Event Event `json:"event"`
	// Cwd is the workspace, in which a hook without a Dir runs.
	Cwd               string          `json:"cwd"`
	ToolName          string          `json:"toolName,omitempty"`
	ToolArgs          json.RawMessage `json:"toolArgs,omitempty"`
	ToolResult        *string         `json:"toolResult,omitempty"`
	Prompt            *string         `json:"prompt,omitempty"`
	LastAssistantText *string         `json:"lastAssistantText,omitempty"`
}

// Outcome is what the hooks of one event came to.
type Outcome struct {
	// Blocked says that the call or the prompt must not go ahead, and Reason why.
	Blocked bool
	Reason  phrase.Phrase
	// Warnings are the other failures, for people to see.
	Warnings []phrase.Phrase
}

// Applies reports whether h runs for a payload.
func (h Hook) Applies(p Payload) bool {
	if h.Event != p.Event {
		return false
	}
	return h.pattern == nil || p.ToolName == "" || matches(h.pattern, p.ToolName)
}

// Place is where hooks run.
type Place struct {
	Boundary *sandbox.Boundary
	// Permit decides about their connections, if the boundary confines them.
	Permit egress.Permit
	// Masker is for their output.
	Masker *secret.Masker
}

// Run runs the hooks that apply, one after another, until one blocks. If ctx ends first, what could be blocked is.
func Run(ctx context.Context, hooks []Hook, p Payload, at Place) Outcome {
	var outcome Outcome
	if len(p.ToolArgs) > 0 && !json.Valid(p.ToolArgs) {
		p.ToolArgs, _ = json.Marshal(string(p.ToolArgs)) // A model's slip is passed on as a string.
	}
	for _, hook := range hooks {
		if !hook.Applies(p) {
			continue
		}
		refuses, message := hook.run(ctx, p, at)
		switch {
		case ctx.Err() != nil:
			outcome.Blocked, outcome.Reason = p.Event.blocks(), phrase.New("stopped before the hooks had finished")
			return outcome
		case refuses && p.Event.blocks():
			outcome.Blocked, outcome.Reason = true, message
			return outcome
		case !message.IsZero():
			outcome.Warnings = append(outcome.Warnings, message)
		}
	}
	return outcome
}

// run returns an empty message if the hook succeeded.
func (h Hook) run(ctx context.Context, p Payload, at Place) (refuses bool, message phrase.Phrase) {
	if !h.Broken.IsZero() {
		return true, phrase.New("a guard in %s cannot be read, and nothing gets past it until that is corrected: %s", h.Source, h.Broken)
	}
	ctx, cancel := context.WithTimeout(ctx, h.Timeout)
	defer cancel()
	var stdout, stderr head
	maskedOut, maskedErr := at.Masker.Writer(&stdout), at.Masker.Writer(&stderr)
	err := h.execute(ctx, p, at, maskedOut, maskedErr)
	maskedOut.Close()
	maskedErr.Close()
	said := phrase.Verbatim(cmp.Or(stderr.text(), stdout.text()))
	name := h.name()
	exit, exited := errors.AsType[*sandbox.ExitError](err)
	switch {
	case err == nil && h.claude:
		return claudeVerdict(stdout.text())
	case err == nil:
		return false, phrase.Phrase{}
	case errors.Is(err, context.DeadlineExceeded):
		return true, phrase.New(`%s timed out after %v; raise its "timeout" in %s if it needs longer`, name, h.Timeout, h.Source)
	case exited && exit.ExitCode() == blockingExit && h.Event.blocks():
		if said.IsZero() {
			said = phrase.New("%s refused without a reason", name)
		}
		return true, said
	}
	return !exited || crashed(exit, stderr.text()), phrase.Join("\n", h.failure(err, !at.Boundary.Unconfined), said)
}

func (h Hook) name() phrase.Phrase {
	return phrase.New("the %s hook `%s`", h.Event, document.Clip(document.OneLine(h.Command), 80))
}

func (h Hook) failure(err error, confined bool) phrase.Phrase {
	says := phrase.New("%s (%s, line %d) failed: %v", h.name(), h.Source, h.Line, err)
	if confined {
		return phrase.New("%s. It is held to the sandbox with no secrets; to let it run as you, accept it on the page or with `reasonix trust`", says)
	}
	return says
}

// Unable is the outcome of a hook for which no sandbox could be set up.
func (h Hook) Unable(err error) Outcome {
	if h.Event.blocks() {
		return Outcome{Blocked: true, Reason: h.failure(err, true)}
	}
	return Outcome{Warnings: []phrase.Phrase{h.failure(err, true)}}
}

// crashed tells a hook that came to no verdict from one that let a call pass with a status
// such as grep's. A shell gives 126 and up for a program that it could not start or that a
// signal ended. Python and Node end with 1, and are known by their last words.
func crashed(exit *sandbox.ExitError, stderr string) bool {
	return exit.Signaled() || exit.ExitCode() >= 126 || slices.ContainsFunc([]string{"Traceback (most recent call last)", "\nSyntaxError: ", "\nNode.js v"}, func(mark string) bool {
		return strings.Contains(stderr, mark)
	})
}

func (h Hook) execute(ctx context.Context, p Payload, at Place, stdout, stderr io.Writer) error {
	var input bytes.Buffer
	encoder := json.NewEncoder(&input)
	encoder.SetEscapeHTML(false) // Hooks grep for "&&" and ">".
	if err := encoder.Encode(h.input(p)); err != nil {
		return err
	}
	shell, err := sandbox.Shell()
	if err != nil {
		return err
	}
	env := map[string]string{"REASONIX_PROJECT_DIR": p.Cwd, "CLAUDE_PROJECT_DIR": p.Cwd}
	maps.Copy(env, h.Env)
	cmd, err := at.Boundary.CommandWith(ctx, env, shell, "-c", h.Command)
	if err != nil {
		return err
	}
	if cmd.Dir = h.Dir; !filepath.IsAbs(h.Dir) {
		cmd.Dir = filepath.Join(p.Cwd, h.Dir)
	}
	// The system would blame the shell for a missing folder.
	if _, err := os.Stat(cmd.Dir); err != nil {
		return phrase.Errorf(`correct its "cwd" in %s: %w`, h.Source, err)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Permit = bytes.NewReader(input.Bytes()), stdout, stderr, at.Permit
	return cmd.Run()
}

// head keeps the start of an output.
type head struct {
	kept []byte
	cut  bool
}

func (h *head) Write(p []byte) (int, error) {
	room := maxOutput - len(h.kept)
	h.kept, h.cut = append(h.kept, p[:min(len(p), room)]...), h.cut || len(p) > room
	return len(p), nil
}

func (h *head) text() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(h.kept), "\uFFFD"))
	if h.cut {
		text += "…"
	}
	return text
}
