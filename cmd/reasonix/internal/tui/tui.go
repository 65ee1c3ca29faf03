// Package tui is the chat in a terminal. What is finished goes to the terminal's
// own scrollback; only the work in progress, the composer and the status line are
// redrawn.
package tui

import (
	"context"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"reasonix/agent/conversation"
	"reasonix/agent/host"
)

// Run chats in the conversation that open gives until the person leaves. It returns
// the id of the one that they were in by then, or "" if nothing was said in it.
// With pick, it starts by offering the earlier conversations.
func Run(ctx context.Context, h *host.Host, pick bool, open func() (*conversation.Conversation, error)) (id string, err error) {
	began := time.Now()
	c, err := open()
	if err != nil {
		return "", err
	}
	m := newChat(ctx, h, c)
	m.began, m.pick, m.colours = began, pick, colorprofile.Detect(os.Stdout, os.Environ())
	if os.Getenv("NO_COLOR") != "" {
		m.colours = min(m.colours, colorprofile.ASCII)
	}
	_, err = tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithColorProfile(m.colours)).Run()
	return m.leave(), err
}
