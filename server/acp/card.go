package acp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	protocol "github.com/coder/acp-go-sdk"

	"reasonix/agent/form"
	"reasonix/agent/i18n"
	"reasonix/agent/log/event"
	"reasonix/agent/log/transcript"
	"reasonix/agent/refusal"
	"reasonix/tools"
)

// cardKey tells a card from the same one raised again under other permissions.
type cardKey struct {
	id       string
	revision int
}

// errDismissed is a request that the person closed without answering.
var errDismissed = errors.New("dismissed")

// askAbout puts new cards to the editor, and withdraws the requests for those that
// have gone.
func (s *session) askAbout(pending []event.Card) {
	for key, withdraw := range s.asking {
		if !slices.ContainsFunc(pending, func(card event.Card) bool { return key == cardKey{card.ID, card.Revision} }) {
			withdraw()
			delete(s.asking, key)
		}
	}
	for _, card := range pending {
		if key := (cardKey{card.ID, card.Revision}); s.asking[key] == nil {
			ctx, withdraw := context.WithCancel(s.ctx)
			s.asking[key] = withdraw
			// A subagent's calls are not shown, and their ids may repeat the parent's.
			if c := s.transcript.Call(card.Call); c == nil || c.Result != nil || card.From != "" {
				card.Call = ""
			}
			go s.ask(ctx, card)
		}
	}
}

// ask never answers for the person: without their answer the turn stops.
func (s *session) ask(ctx context.Context, card event.Card) {
	answer, err := s.elicit(ctx, card)
	if errors.Is(err, errors.ErrUnsupported) {
		answer, err = s.offer(ctx, card)
	}
	if answer.Revision = card.Revision; err == nil {
		err = s.conversation.Answer(card.ID, answer)
	}
	if err == nil || ctx.Err() != nil || errors.Is(err, refusal.Conflict) {
		return
	}
	if !errors.Is(err, errDismissed) {
		s.remark("The turn was stopped, because the editor gave no usable answer to a request: " + err.Error())
	}
	s.conversation.Cancel()
}

// choice is one button of a permission request.
type choice struct {
	id, name string
	answer   event.Answer
}

func decide(decision event.Decision, name string) choice {
	return choice{string(decision), name, event.Answer{Decision: decision}}
}

// offer shows a card as a permission request, which every editor has.
func (s *session) offer(ctx context.Context, card event.Card) (answer event.Answer, err error) {
	title, content, choices := s.describe(card)
	if card.From != "" {
		title = card.From + ": " + title
	}
	id := protocol.ToolCallId(cmp.Or(card.Call, "card-"+card.ID))
	request := protocol.RequestPermissionRequest{SessionId: s.id, ToolCall: protocol.ToolCallUpdate{
		ToolCallId: id, Title: protocol.PatchSet(title), Content: protocol.PatchSet(content), Status: protocol.PatchSet(protocol.ToolCallStatusPending),
	}}
	if card.Action != nil {
		request.ToolCall.Kind = protocol.PatchSet(kindOf(card.Action.Tool))
	}
	kinds := map[event.Decision]protocol.PermissionOptionKind{
		event.Once: protocol.PermissionOptionKindAllowOnce, event.Session: protocol.PermissionOptionKindAllowAlways, event.Deny: protocol.PermissionOptionKindRejectOnce,
	}
	for _, c := range choices {
		request.Options = append(request.Options, protocol.PermissionOption{OptionId: protocol.PermissionOptionId(c.id), Name: c.name, Kind: kinds[c.answer.Decision]})
	}
	status := protocol.ToolCallStatusFailed
	if card.Call == "" {
		// A request must hang on a call, so this card gets one of its own.
		s.send(protocol.StartToolCall(id, title))
		defer func() { s.send(protocol.UpdateToolCall(id, protocol.WithUpdateStatus(status))) }()
	}
	response, err := s.agent.editor.RequestPermission(ctx, request)
	if err != nil || response.Outcome.Selected == nil {
		return answer, cmp.Or(err, errDismissed)
	}
	i := slices.IndexFunc(choices, func(c choice) bool { return c.id == string(response.Outcome.Selected.OptionId) })
	if i < 0 {
		return answer, errors.New("it chose an option that was not offered")
	}
	if answer = choices[i].answer; answer.Decision != event.Deny {
		status = protocol.ToolCallStatusCompleted
		if card.Call != "" {
			s.send(protocol.UpdateToolCall(id, protocol.WithUpdateStatus(protocol.ToolCallStatusInProgress)))
		}
	}
	return answer, nil
}

func prose(text string) protocol.ToolCallContent {
	return protocol.ToolContent(protocol.TextBlock(text))
}

func (s *session) describe(card event.Card) (title string, content []protocol.ToolCallContent, choices []choice) {
	content = []protocol.ToolCallContent{prose(card.Text)}
	switch card.Kind {
	case event.CardApproval, event.CardNetwork:
		return s.describeApproval(card)
	case event.CardPlan:
		return "Go ahead with this plan?", content, []choice{decide(event.Once, "Approve"), decide(event.Deny, "Not this plan")}
	case event.CardSpend:
		return "A spending cap was reached", content, []choice{decide(event.Once, "Carry on"), decide(event.Deny, "Stop here")}
	case event.CardQuestion:
		for i, text := range card.Choices {
			choices = append(choices, choice{strconv.Itoa(i + 1), text, event.Answer{Decision: event.Once, Text: text}})
		}
		later := event.Answer{Decision: event.Deny, Text: "They will answer in their next message, so end your turn with the question."}
		return "A question for you", content, append(choices, choice{"later", "Answer in my next message", later}, decide(event.Deny, "Skip"))
	}
	if content = []protocol.ToolCallContent{verbatim(card.Text + "\n" + card.URL)}; len(form.Fields(card.Schema)) > 0 {
		content = append(content, prose("This editor cannot show the form. The page and the terminal can."))
	} else {
		choices = []choice{decide(event.Once, "Continue")}
	}
	return "A server asks for input", content, append(choices, decide(event.Deny, "Decline"))
}

func (s *session) describeApproval(card event.Card) (title string, content []protocol.ToolCallContent, choices []choice) {
	action := cmp.Or(card.Action, &tools.Action{})
	content, _ = changes(action.Target, action.Diff)
	// A title may be cut short, and what is approved must be seen whole.
	shown := slices.Compact([]string{action.Target, action.Preview})
	if text := strings.TrimSpace(strings.Join(shown, "\n")); len(content) == 0 && text != "" {
		content = append(content, verbatim(text))
	}
	why := "Why it asks: " + cmp.Or(card.Text, action.Why)
	if action.Justification != "" {
		why += "\nThe model says: " + action.Justification
	}
	if choices = []choice{decide(event.Once, "Allow once")}; card.Scope != "" {
		choices = append(choices, decide(event.Session, "Allow for this session: "+card.Scope))
	}
	target, _, _ := strings.Cut(action.Target, "\n")
	return strings.TrimSpace(transcript.ApprovalTitle(i18n.English, *action) + " " + target), append(content, verbatim(why)), append(choices, decide(event.Deny, "Deny"))
}
