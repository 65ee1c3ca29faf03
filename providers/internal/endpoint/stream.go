package endpoint

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"time"

	"reasonix/providers"
	"reasonix/providers/internal/sse"
	"reasonix/providers/internal/wire"
	"reasonix/providers/phrase"
)

// Decoder folds one format's events into a Reply.
type Decoder interface {
	// Event takes the data of one event. It returns ErrReported for a failure
	// that the server sent, and ErrKeepAlive for an event that says nothing.
	Event(data []byte, reply *Reply) error
	// End completes the reply once the stream has ended properly.
	End(reply *Reply)
}

// What a Decoder may say of an event, besides that it is unreadable.
var (
	ErrReported  = errors.New("the server reported a failure")
	ErrKeepAlive = errors.New("keep-alive")
)

// Encoder renders a request with the options that are still allowed.
type Encoder func(*Options) *wire.Body

// Stream makes one attempt at req, as providers.Provider describes.
func (e *Endpoint) Stream(ctx context.Context, req providers.Request, encode Encoder, decoder Decoder) (<-chan providers.Chunk, error) {
	attempt, cancel := context.WithCancelCause(ctx)
	silence := newWatch(e.cfg.IdleTimeout, cancel)
	resp, err := e.negotiate(attempt, req, encode)
	silence.timer.Stop()
	if err != nil {
		cancel(nil)
		return nil, err
	}
	silence.body = resp.Body
	chunks := make(chan providers.Chunk, 64)
	reply := &Reply{Finish: providers.FinishStop, out: chunks, gone: ctx.Done(), history: req.Messages}
	go func() {
		defer close(chunks)
		err := e.receive(attempt, silence, decoder, reply)
		resp.Body.Close()
		cancel(nil)
		if ctx.Err() == nil {
			reply.conclude(err)
		}
	}()
	return chunks, nil
}

// negotiate posts a request, leaving out each option that the server objects
// to. It remembers them only if that helped.
func (e *Endpoint) negotiate(ctx context.Context, req providers.Request, encode Encoder) (*http.Response, error) {
	options := &Options{}
	if known := e.refused.Load(); known != nil {
		options.refused = *known
	}
	for retried := false; ; retried = true {
		body := encode(options)
		header := http.Header{}
		if maps.Copy(header, options.Header); req.Purpose != "" {
			header.Set(providers.PurposeHeader, req.Purpose)
		}
		resp, err := e.send(ctx, outgoing{route: e.format.Route, header: header, body: body, tools: req.Tools})
		if err == nil && retried {
			e.refused.Store(new(options.lasting()))
		}
		invalid, ok := errors.AsType[*invalidRequest](err)
		if !ok {
			return resp, err
		}
		if options = options.without(invalid.said); options == nil {
			return nil, invalid.error
		}
	}
}

// receive decodes the whole response. It runs on a goroutine of its own, where
// no caller could recover a panic.
func (e *Endpoint) receive(ctx context.Context, silence *watch, decoder Decoder, reply *Reply) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = e.fail(providers.FaultRequest, phrase.New("sent a reply that Reasonix failed on: %v", cause), phrase.New("Please report this."))
		}
	}()
	next, err := e.events(bufio.NewReader(silence))
	if err != nil {
		return err
	}
	for !reply.Ended {
		data, err := next()
		if err != nil && reply.Complete {
			break
		} else if err != nil {
			return e.broken(ctx, err)
		}
		if string(data) == "[DONE]" {
			break
		}
		switch err := decoder.Event(data, reply); {
		case err == nil:
			silence.stalled = 0
		case err == ErrReported:
			return e.reported(data)
		case err != ErrKeepAlive && !reply.Complete:
			return e.fail(providers.FaultStream, phrase.New("sent an event that is cut or unreadable: %s", e.lastWords(string(data))), phrase.New("Try again."))
		}
		if reply.Complete {
			silence.hurry(5 * time.Second)
		}
	}
	decoder.End(reply)
	// A connection is reused only if its response was read to the end.
	silence.hurry(200 * time.Millisecond)
	silence.stalled = 0
	io.CopyN(io.Discard, silence, 64<<10)
	return nil
}

// events picks how to read a body by how it starts, since servers label streams
// carelessly. One that answers with plain JSON has sent a single event.
func (e *Endpoint) events(body *bufio.Reader) (next func() ([]byte, error), err error) {
	first, _, err := body.ReadRune()
	for err == nil && (first <= ' ' || first == '\uFEFF') {
		first, _, err = body.ReadRune()
	}
	if err != nil {
		return func() ([]byte, error) { return nil, err }, nil
	}
	body.UnreadRune()
	switch first {
	case '<':
		return nil, e.notAnAPI()
	case '{', '[':
		return func() ([]byte, error) {
			data, err := io.ReadAll(io.LimitReader(body, sse.MaxEvent))
			if err == nil && len(data) == 0 {
				err = io.EOF
			}
			return bytes.TrimSpace(data), err
		}, nil
	}
	return sse.NewReader(body).Next, nil
}
