package attach

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"reasonix/providers/phrase"
)

// frame is one event of /events, or one entry of /pending-prompts.
type frame struct {
	Kind, SessionID, MessageID string
	Status, Text, Err, Level   string
	Code                       string

	Tool          *olderTool
	StreamAttempt *struct{ Action string }
	Approval      *olderApproval
	Ask           *olderAsk
}

type olderTool struct {
	ID, Name, Diff, Output, Err string
	Added, Removed              int
	DurationMs                  int64
}

// stream gives the frames of /events, or nil for a server that has none.
func (o older) stream(ctx context.Context, cancel context.CancelCauseFunc) (chan frame, error) {
	lost := o.fail(ErrUnavailable, phrase.New("the event stream was lost"))
	slow := time.AfterFunc(readTime, func() { cancel(lost) })
	defer slow.Stop()
	response, err := o.open(ctx, http.MethodGet, "/events", nil)
	if errors.Is(err, errNoRoute) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return nil, response.Body.Close()
	}
	frames := make(chan frame, 8)
	go func() {
		defer cancel(lost)
		defer response.Body.Close()
		lines := bufio.NewScanner(response.Body)
		for lines.Buffer(nil, maxFrame); lines.Scan(); {
			var f frame
			if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok && hasFewValues(data) && json.Unmarshal(data, &f) == nil {
				select {
				case frames <- f:
				case <-ctx.Done():
				}
			}
		}
	}()
	return frames, nil
}
