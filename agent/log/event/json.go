package event

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
)

func (Prefix) Type() Type     { return "prefix" }
func (Configured) Type() Type { return "settings" }
func (Labelled) Type() Type   { return "label" }
func (User) Type() Type       { return "user" }
func (Queued) Type() Type     { return "queued" }
func (Withdrawn) Type() Type  { return "withdrawn" }
func (Note) Type() Type       { return "note" }
func (Ran) Type() Type        { return "shell" }
func (Assistant) Type() Type  { return "assistant" }
func (ToolResult) Type() Type { return "tool_result" }
func (Billed) Type() Type     { return "usage" }
func (Asked) Type() Type      { return "card" }
func (Decided) Type() Type    { return "decision" }
func (Notice) Type() Type     { return "notice" }
func (Compacted) Type() Type  { return "compaction" }
func (Withheld) Type() Type   { return "withheld" }
func (Rewound) Type() Type    { return "rewind" }
func (Undone) Type() Type     { return "undo" }
func (Redone) Type() Type     { return "redo" }
func (Amended) Type() Type    { return "changes" }
func (TurnEnd) Type() Type    { return "turn_end" }
func (GoalSet) Type() Type    { return "goal" }
func (Routed) Type() Type     { return "route" }
func (Planned) Type() Type    { return "plan" }
func (Spawned) Type() Type    { return "subagent" }
func (Returned) Type() Type   { return "subagent_end" }
func (Branched) Type() Type   { return "branch" }
func (Harvested) Type() Type  { return "harvest" }
func (Delta) Type() Type      { return "delta" }
func (Thinking) Type() Type   { return "reasoning_delta" }
func (Discarded) Type() Type  { return "discard" }
func (Progress) Type() Type   { return "progress" }
func (Changed) Type() Type    { return "state" }

var kinds = []kind{
	kindOf[Prefix](), kindOf[Configured]("settings"), kindOf[Labelled]("label"), kindOf[User](),
	kindOf[Queued](), kindOf[Withdrawn](), kindOf[Note](), kindOf[Ran]("command"), kindOf[Assistant](),
	kindOf[ToolResult](), kindOf[Billed]("request"), kindOf[Asked]("card"), kindOf[Decided]("card", "answer"),
	kindOf[Notice](), kindOf[Compacted]("compaction"), kindOf[Rewound](), kindOf[Undone](),
	kindOf[Redone](), kindOf[Amended](), kindOf[TurnEnd](), kindOf[GoalSet]("goal"), kindOf[Routed]("route"),
	kindOf[Planned](), kindOf[Spawned]("child"), kindOf[Returned]("child"), kindOf[Branched](), kindOf[Harvested]("harvest"),
	kindOf[Delta](), kindOf[Thinking](), kindOf[Discarded](), kindOf[Progress](),
	kindOf[Changed](), kindOf[Withheld]("part"),
}

type kind struct {
	zero Payload
	// needs are the fields without which a line is damaged.
	needs  []string
	decode func(line []byte) (Payload, error)
}

func kindOf[P Payload](needs ...string) kind {
	return kind{*new(P), needs, func(line []byte) (Payload, error) {
		var p P
		err := json.Unmarshal(line, &p)
		return p, err
	}}
}

// Unknown is a kind that a later Reasonix wrote. It is passed on whole.
type Unknown struct {
	Kind   Type
	Fields map[string]json.RawMessage
}

func (u Unknown) Type() Type { return u.Kind }

// head is the fields that every kind has. The payload's follow in the same object.
type head struct {
	Seq  int   `json:"seq,omitempty"`
	Type Type  `json:"type"`
	Time int64 `json:"ts,omitempty"`
}

// MarshalJSON writes one line without its end. It leaves <, > and & as they are.
func (e Event) MarshalJSON() ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(head{e.Seq, e.Type(), e.Time})
	line.Truncate(line.Len() - len("}\n"))
	joint := line.Len()
	if unknown, ok := e.Payload.(Unknown); ok {
		err = errors.Join(err, encoder.Encode(unknown.Fields))
	} else {
		err = errors.Join(err, encoder.Encode(e.Payload))
	}
	if err != nil {
		return nil, fmt.Errorf("encode a %s event: %w", e.Type(), err)
	}
	out := line.Bytes()[:line.Len()-1]
	if !bytes.HasPrefix(out[joint:], []byte(`{"`)) {
		return append(out[:joint], '}'), nil
	}
	out[joint] = ','
	return out, nil
}

// UnmarshalJSON checks the line itself, so a reader of many may call it directly
// and save the pass that json.Unmarshal would add.
func (e *Event) UnmarshalJSON(line []byte) (err error) {
	h, ok := peek(line)
	if !ok {
		// It is a live event, or one that was reformatted.
		h = head{}
		if err := json.Unmarshal(line, &h); err != nil {
			return err
		}
	}
	e.Seq, e.Time = h.Seq, h.Time
	e.Payload, err = decode(h.Type, line)
	return err
}

// peek reads the head of a stored line that is as we wrote it.
func peek(line []byte) (h head, ok bool) {
	rest, ok := bytes.CutPrefix(line[:min(len(line), 80)], []byte(`{"seq":`))
	seq, rest, _ := bytes.Cut(rest, []byte(`,"type":"`))
	name, rest, _ := bytes.Cut(rest, []byte(`","ts":`))
	end := bytes.IndexAny(rest, ",}")
	if !ok || end < 0 || bytes.ContainsAny(name, `"\`) {
		return h, false
	}
	number, seqErr := strconv.Atoi(string(seq))
	millis, timeErr := strconv.ParseInt(string(rest[:end]), 10, 64)
	return head{number, Type(name), millis}, seqErr == nil && timeErr == nil
}

func decode(name Type, line []byte) (Payload, error) {
	if name == "" {
		return nil, errors.New("an event has no type")
	}
	for _, k := range kinds {
		if k.zero.Type() != name {
			continue
		}
		for _, field := range k.needs {
			if !bytes.Contains(line, []byte(`"`+field+`":`)) {
				return nil, fmt.Errorf("a %s event lacks its %s", name, field)
			}
		}
		return k.decode(line)
	}
	unknown := Unknown{Kind: name}
	err := json.Unmarshal(line, &unknown.Fields)
	for _, field := range []string{"seq", "type", "ts"} {
		delete(unknown.Fields, field)
	}
	return unknown, err
}
