package agent

import (
	"context"
	"errors"
	"strings"
	"time"

	"reasonix/agent/internal/mend"
	"reasonix/agent/internal/textcall"
	"reasonix/agent/log/event"
	"reasonix/providers"
	"reasonix/providers/phrase"
)

// Why an attempt is ended from this side.
var (
	errAgain   = errors.New("a person asked for another attempt")
	errRunaway = errors.New("the reply is going round in a loop")
)

// loopCheck is how many bytes of a reply pass between two looks for a loop.
const loopCheck = 16 << 10

// stream makes one attempt. Once the provider has accepted the request there is a
// reply, as far as it came, also beside an error.
func (a asker) stream(ctx context.Context, model Model, req providers.Request) (_ *Reply, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = phrase.Errorf("an internal error (%v) ended the request to %s; try again, and please report it", cause, model.Ref)
		}
	}()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	listening := listen(a.silent, model.Ref, func() { end(errAgain) })
	defer listening.stop()
	began := time.Now()
	chunks, err := model.Provider.Stream(ctx, req)
	if err != nil {
		return nil, endedBy(ctx, err)
	}
	var text, reasoning, draft strings.Builder
	var screen textcall.Screen
	reply := &Reply{}
	err = &providers.Error{Fault: providers.FaultStream, Says: phrase.New("%s ended its reply half-way", model.Ref)}
	for chunk := range chunks {
		listening.hear()
		switch chunk.Type {
		case providers.ChunkText:
			text.WriteString(chunk.Text)
			if piece := screen.Pass(chunk.Text); piece != "" {
				a.show(event.Delta{Text: piece})
				reply.shown = text.String()[:len(reply.shown)+len(piece)]
			}
		case providers.ChunkReasoning:
			reasoning.WriteString(chunk.Text)
			a.show(event.Thinking{Text: chunk.Text})
			reply.ThoughtMillis = time.Since(began).Milliseconds()
		case providers.ChunkDraft:
			draft.WriteString(chunk.Text)
		case providers.ChunkToolCall:
			reply.Calls = append(reply.Calls, *chunk.Call)
		case providers.ChunkDone:
			reply.Finish, reply.Usage, reply.Opaque, err = chunk.Finish, chunk.Usage, chunk.Opaque, nil
		case providers.ChunkError:
			err = chunk.Err
		}
		before := reply.written
		if reply.written += len(chunk.Text); reply.written/loopCheck == before/loopCheck {
			continue
		}
		if mend.Runaway(text.String()) || mend.Runaway(reasoning.String()) || mend.Endless(draft.String()) {
			end(errRunaway)
			break
		}
	}
	reply.Text, reply.Reasoning, reply.Millis = text.String(), reasoning.String(), time.Since(began).Milliseconds()
	if err = endedBy(ctx, err); err == errRunaway {
		reply.Finish, reply.looped, err = providers.FinishLength, true, nil
	}
	reply.tidy()
	a.estimate(reply, req)
	return reply, err
}

// endedBy replaces the error of an attempt that was ended from this side.
func endedBy(ctx context.Context, err error) error {
	switch cause := context.Cause(ctx); {
	case err == nil || cause == nil:
		return err
	case cause == errAgain || cause == errRunaway:
		return cause
	}
	return ctx.Err()
}

// tidy moves reasoning out of the text, and takes the repeats out of a reply that did
// not end by itself.
func (r *Reply) tidy() {
	if r.Finish != providers.FinishStop {
		var inText, inReasoning bool
		r.Text, inText = mend.Unloop(r.Text)
		r.Reasoning, inReasoning = mend.Unloop(r.Reasoning)
		r.looped = r.looped || inText || inReasoning
	}
	switch thought, answer := textcall.SplitThought(r.Text); {
	case answer == "" && len(r.Calls) == 0 && r.Reasoning != "" && thought != "":
		// The reasoning came apart, so this is the answer with a stray tag after it.
		r.Text = thought
	case r.Reasoning == "" || thought == "":
		r.Text, r.Reasoning = answer, r.Reasoning+thought
	default:
		r.Text, r.Reasoning = answer, r.Reasoning+"\n\n"+thought
	}
}

// estimate counts a reply that the provider has not, so that it does not pass for free.
func (a asker) estimate(reply *Reply, req providers.Request) {
	if reply.estimated = reply.Usage == nil; reply.estimated {
		reply.Usage = &providers.Usage{Prompt: req.Tokens, CacheHit: min(a.cached, req.Tokens), Completion: int(float64(reply.written) * defaultTokensPerByte)}
	}
}
