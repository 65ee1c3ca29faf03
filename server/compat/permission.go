package compat

import (
	"errors"
	"net/http"

	"reasonix/agent/conversation"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace/permission"
	"reasonix/server/internal/reply"
	"reasonix/tools/sandbox"
)

// generation counts a server's rebuilds of a conversation, which we never need.
const generation = 1

type snapshot struct {
	SessionID    string       `json:"sessionId"`
	Generation   int          `json:"generation"`
	Revision     int          `json:"revision"`
	Preset       string       `json:"preset"`
	Workspace    string       `json:"workspaceRoot"`
	Grants       []grant      `json:"grants"`
	Capabilities capabilities `json:"capabilities"`
}

type grant struct {
	Scope  string `json:"scope"`
	Target string `json:"target"`
}

type capabilities struct {
	Backend     string              `json:"backend"`
	Enforcement sandbox.Enforcement `json:"enforcement"`
	Presets     []permission.Preset `json:"supportedPresets"`
	Problem     string              `json:"unavailableReason,omitempty"`
}

func snapshotOf(c *conversation.Conversation) snapshot {
	state, box := c.State(), sandbox.Probe()
	grants := []grant{}
	for _, g := range state.Grants {
		grants = append(grants, grant{"tool", g.Scope})
	}
	return snapshot{
		c.ID(), generation, state.Revision, state.Preset, state.Dir, grants,
		capabilities{box.Backend, box.Enforcement, permission.Presets(), box.Problem},
	}
}

func getPermission(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	return reply.OK(w, snapshotOf(c), nil)
}

type presetResult struct {
	Error string `json:"error,omitempty"`
	// Resolved is always empty. A card that the change settles gets a prompt_answered event.
	Resolved []string `json:"resolvedApprovalIds"`
	Snapshot snapshot `json:"snapshot"`
}

type presetChange struct {
	Preset           string
	ExpectedRevision int
}

func postPreset(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation, body presetChange) error {
	err := c.Configure(conversation.Change{Preset: &body.Preset, ExpectedRevision: &body.ExpectedRevision})
	if errors.Is(err, refusal.Conflict) {
		reply.JSON(w, http.StatusConflict, presetResult{Error: err.Error(), Snapshot: snapshotOf(c)})
		return nil
	}
	return reply.OK(w, presetResult{Snapshot: snapshotOf(c)}, err)
}
