package compat

import (
	"net/http"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/permission"
	"reasonix/server/internal/reply"
)

type status struct {
	HostID    string `json:"hostId"`
	SessionID string `json:"sessionId"`
	Label     string `json:"label"`
	Dir       string `json:"cwd"`

	Running       bool `json:"running"`
	Cancellable   bool `json:"cancellable"`
	PendingPrompt bool `json:"pendingPrompt"`
	Jobs          int  `json:"backgroundJobs"`

	Plan       bool   `json:"plan"`
	Goal       string `json:"goal"`
	GoalStatus string `json:"goalStatus"`

	Preset      string `json:"toolApprovalMode"`
	AutoApprove bool   `json:"autoApproveTools"`
	Bypass      bool   `json:"bypass"`

	CacheHit  int `json:"cacheHit"`
	CacheMiss int `json:"cacheMiss"`
	conversation.Gauge
}

func getStatus(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	state := c.State()
	busy, unconfined := state.Status != catalog.Idle, state.Preset == string(permission.FullAccess)
	_, model, _ := strings.Cut(state.Model, "/")
	s := status{
		HostID: "local", SessionID: c.ID(), Label: model, Dir: state.Dir,
		Running: busy, Cancellable: busy, PendingPrompt: state.Status == catalog.Waiting, Jobs: state.RunningJobs(),
		Plan: state.Mode == event.ModePlan, GoalStatus: string(event.GoalStopped),
		Preset: state.Preset, AutoApprove: unconfined, Bypass: unconfined,
		CacheHit: state.Totals.CacheHit, CacheMiss: state.Totals.Prompt - state.Totals.CacheHit, Gauge: state.Context,
	}
	if goal := state.Goal; goal != nil {
		s.Goal, s.GoalStatus = goal.Objective, string(goal.Status)
		if goal.Status == event.GoalActive {
			s.GoalStatus = "running"
		}
	}
	return reply.OK(w, s, nil)
}

func getContext(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	return reply.OK(w, c.State().Context, nil)
}

func getTodos(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	return reply.OK(w, c.State().Todos, nil)
}
