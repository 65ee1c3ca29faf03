package api

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/server/internal/reply"
	"reasonix/server/internal/socket"
	"reasonix/server/preview"
	"reasonix/tools/terminal"
)

// commandWait is how long the answer waits for a command's end, well inside a proxy's patience.
const commandWait = 10 * time.Second

func runCommand(w http.ResponseWriter, r *http.Request, c *conversation.Conversation, body struct{ Command string }) error {
	k, err := c.Console.Run(body.Command)
	if err != nil {
		return err
	}
	answer := struct {
		ID string `json:"id"`
		*event.Ran
	}{ID: k.ID}
	select {
	case <-k.Done():
		ran, err := k.Result()
		answer.Ran = &ran
		return reply.OK(w, answer, err)
	case <-time.After(commandWait):
	case <-r.Context().Done():
	}
	reply.JSON(w, http.StatusAccepted, answer)
	return nil
}

func stopCommand(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, c.Console.Stop(r.PathValue("command")))
}

type terminalState struct {
	ID       string `json:"id"`
	ExitCode *int   `json:"exitCode,omitempty"`
}

func listTerminals(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation) error {
	var list []terminalState
	for _, t := range c.Console.Terminals() {
		list = append(list, terminalState{t.ID, t.Exit()})
	}
	return reply.List(w, "terminals", list)
}

func openTerminal(w http.ResponseWriter, _ *http.Request, c *conversation.Conversation, size terminal.Size) error {
	t, err := c.Console.OpenTerminal(size)
	if err == nil {
		reply.JSON(w, http.StatusCreated, terminalState{ID: t.ID})
	}
	return err
}

func closeTerminal(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	return reply.Done(w, c.Console.CloseTerminal(r.PathValue("terminal")))
}

// watchTerminal carries bytes in binary messages, and the size, refused keys and the end in JSON
// ones. A client that falls behind is cut off, and gets the screen as it is when it comes back.
func watchTerminal(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	t, err := c.Console.Terminal(r.PathValue("terminal"))
	if err != nil {
		return err
	}
	watcher := t.Watch()
	defer watcher.Close()
	refused := make(chan struct{}, 1)
	conn, err := socket.AcceptReading(w, r, func(message []byte, binary bool) {
		var size terminal.Size
		if binary && !watcher.Type(message) {
			select {
			case refused <- struct{}{}:
			default:
			}
		} else if !binary && json.Unmarshal(message, &size) == nil {
			watcher.Resize(size)
		}
	})
	if err != nil {
		return nil
	}
	defer conn.Close()
	go tellRefusals(conn, refused)
	if errors.Is(relay(conn, watcher), io.EOF) && t.Exit() != nil {
		end, _ := json.Marshal(terminalState{t.ID, t.Exit()})
		conn.Send(end)
	}
	return nil
}

func tellRefusals(conn *socket.Conn, refused <-chan struct{}) {
	for {
		select {
		case <-refused:
			conn.Send([]byte(`{"keysRefused":true}`))
		case <-conn.Context().Done():
			return
		}
	}
}

func relay(conn *socket.Conn, watcher *terminal.Watcher) error {
	for told := (terminal.Size{}); ; {
		pieces, err := watcher.Next(conn.Context())
		for _, piece := range pieces {
			if err == nil && piece.Size != told {
				told = piece.Size
				size, _ := json.Marshal(told)
				err = conn.Send(size)
			}
			if err == nil && len(piece.Bytes) > 0 {
				err = conn.SendBinary(piece.Bytes)
			}
		}
		if err != nil {
			return err
		}
	}
}

func listPreviews(w http.ResponseWriter, r *http.Request, c *conversation.Conversation) error {
	type entry struct {
		Port uint16 `json:"port"`
		URL  string `json:"url"`
	}
	var list []entry
	for _, port := range c.Jobs.Network().Served() {
		list = append(list, entry{port, preview.Link(r.Context(), c.ID(), port)})
	}
	return reply.List(w, "previews", list)
}
