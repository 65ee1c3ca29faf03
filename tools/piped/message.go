package piped

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"
)

// Message is a request, a reply or an event.
type Message struct {
	Version string          `json:"jsonrpc,omitempty"`
	ID      json.RawMessage `json:"id,omitempty"`
	// Session names the part of the program concerned, where it has parts.
	Session string          `json:"sessionId,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *Error          `json:"error,omitempty"`
}

// Error is a program's refusal of a request.
type Error struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Request makes a message of a method and its parameters, which may be nil.
func Request(method string, params any) Message {
	m := Message{Method: method}
	if params != nil {
		m.Params, _ = json.Marshal(params) // these are the callers' own plain types
	}
	return m
}

// Params decodes as much of a message's parameters as fits T.
func Params[T any](m Message) (params T) {
	json.Unmarshal(m.Params, &params)
	return params
}

// Send sends a message that has no reply.
func (p *Program) Send(ctx context.Context, m Message) error {
	m.Version = p.options.Version
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	select {
	case p.outgoing <- p.options.Frame(text):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.life.Done():
		return context.Cause(p.life)
	}
}

// Post sends a request whose reply is of no interest.
func (p *Program) Post(ctx context.Context, m Message) error {
	m.ID = json.RawMessage(p.nextID())
	return p.Send(ctx, m)
}

func (p *Program) nextID() string { return strconv.FormatInt(p.lastID.Add(1), 10) }

// Call sends a request and decodes its reply into result, unless that is nil.
func (p *Program) Call(ctx context.Context, m Message, result any) error {
	id, reply := p.nextID(), make(chan Message, 1)
	p.mu.Lock()
	p.waiting[id] = reply
	p.mu.Unlock()
	defer p.take(id)
	m.ID = json.RawMessage(id)
	if err := p.Send(ctx, m); err != nil {
		return err
	}
	select {
	case m = <-reply:
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-p.life.Done():
		return context.Cause(p.life)
	}
	if m.Error != nil {
		return m.Error
	} else if result == nil || m.Result == nil {
		return nil
	}
	return json.Unmarshal(m.Result, result)
}

// take returns who waits for a reply, if anybody still does.
func (p *Program) take(id string) chan<- Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer delete(p.waiting, id)
	return p.waiting[id]
}

func (p *Program) read(output io.Reader) error {
	messages := bufio.NewScanner(output)
	messages.Buffer(nil, maxMessage)
	messages.Split(p.options.Split)
	for messages.Scan() {
		var m Message
		if err := json.Unmarshal(messages.Bytes(), &m); err != nil {
			return err
		}
		if m.Method != "" {
			p.options.Handle(p, m)
		} else if reply := p.take(string(m.ID)); reply != nil {
			reply <- m
		}
	}
	if errors.Is(messages.Err(), os.ErrClosed) {
		return nil
	}
	return messages.Err()
}
