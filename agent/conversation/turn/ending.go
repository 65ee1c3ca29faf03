package turn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"reasonix/agent"
	"reasonix/agent/conversation/journal"
	"reasonix/agent/conversation/team"
	"reasonix/agent/log/event"
	"reasonix/agent/workspace/checkpoint"
	"reasonix/providers"
	"reasonix/providers/phrase"
	"reasonix/tools"
)

// A turn that is cut short leaves the same log whether Stop, a shutdown or a crash
// ended it, because what it left open is worked out from the log alone.

func (t *Turn) ending(err error) event.TurnEnd {
	end := event.TurnEnd{Turn: t.ID, Outcome: event.Done}
	switch cause := t.Cause(); {
	case err == nil:
	case errors.Is(cause, ErrShutdown):
		end.Outcome = event.Interrupted
	case errors.Is(cause, ErrStopped), errors.Is(cause, context.Canceled), errors.Is(err, ErrStopped):
		end.Outcome = event.Stopped
	default:
		end = Failure(end, cmp.Or(cause, err))
	}
	return end
}

// Failure returns end as that of a turn that failed with err.
func Failure(end event.TurnEnd, err error) event.TurnEnd {
	end.Outcome, end.Text, end.Phrase = event.Failed, err.Error(), phrase.Of(err).Keyed()
	if refused, ok := errors.AsType[*providers.Error](err); ok {
		end.Code = string(refused.Fault)
	} else if halt, ok := errors.AsType[*agent.Halt](err); ok {
		end.Code = halt.Code
	}
	return end
}

// Recover closes a turn that a crash or a full disk left open, with a code that may be empty.
func (p Parts) Recover(code string) error {
	end := event.TurnEnd{Turn: p.Log.View().Open, Outcome: event.Interrupted, Code: code}
	if end.Turn == 0 {
		return nil
	}
	if p.Log.Header.Parent == "" {
		end.Changes = changesOf(p.Tracker().End(end.Turn))
	}
	return p.LogEnd(end)
}

// LogEnd stores a turn's end, after the events that settle what it left open.
func (p Parts) LogEnd(end event.TurnEnd) error {
	events := p.Log.Since(end.Turn - 1)
	var settled []event.Payload
	for _, result := range agent.Interrupted(p.Log.Events()) {
		result.Text = tools.Clip(result.Text+p.salvage(events, result.Call), tools.MaxResult, "")
		settled = append(settled, result)
	}
	return p.Log.Append(append(append(settled, team.Unfinished(events, end)...), end)...)
}

// salvage returns the answers of the subagents that a call had seen finish.
func (p Parts) salvage(events []event.Event, call string) string {
	var answers strings.Builder
	for _, e := range events {
		spawned, ok := e.Payload.(event.Spawned)
		if !ok || spawned.Call != call {
			continue
		}
		answer := "It did not finish."
		_, own, _ := p.Catalog.Store.Read(spawned.Child.ID)
		if end, _ := journal.LastTurn(own); end.Outcome == event.Done {
			answer = journal.Result(own)
		}
		fmt.Fprintf(&answers, "\n\n## %s\n%s", spawned.Child.Name, answer)
	}
	return answers.String()
}

// Tracker keeps the conversation's checkpoints.
func (p Parts) Tracker() *checkpoint.Tracker {
	tracker := p.Workspace.Tracker(p.Log.Header.ID, WorkDir(p.Log, p.Workspace))
	tracker.Waiting = p.Copying
	return tracker
}

// CollectJobs adds to ended turns what their jobs have changed since. What it cannot take
// in waits for the next time.
func CollectJobs(log *journal.Journal, tracker *checkpoint.Tracker) {
	v := log.View()
	grown, _ := tracker.Collect(cmp.Or(v.Open, v.Seq+1))
	for _, turn := range slices.Sorted(maps.Keys(grown)) {
		_ = log.Append(event.Amended{Turn: turn, Changes: grown[turn]})
	}
}

// changesOf reports a checkpoint's failure as something that undo does not cover.
func changesOf(changes *event.Changes, err error) *event.Changes {
	if err == nil {
		return changes
	}
	if changes == nil {
		changes = &event.Changes{Files: []event.FileChange{}}
	}
	changes.Uncover(phrase.Of(err))
	return changes
}
