package page

import (
	"cmp"
	"net/http"
	"strings"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/refusal"
	"reasonix/web/ui"
)

// sendQuote sends what a terminal or a previewed app has shown. That goes masked, and as an
// attachment: in the message it would count as the person's words, and an @ in it would read a file.
func sendQuote(r *http.Request, c *conversation.Conversation) error {
	ctx, quote := r.Context(), strings.ReplaceAll(r.FormValue("quote"), "\r\n", "\n")
	var name, words string
	switch r.FormValue("kind") {
	case "terminal":
		name, words = "terminal-output.txt", ui.T(ctx, "Look at this output from my terminal.")
	case "errors":
		name, words = "console-errors.txt", ui.T(ctx, "The preview's console has these errors. Find the cause and fix it.")
	case "element":
		name, words = "preview-element.txt", ui.T(ctx, "Look at this element in the preview.")
	}
	if name == "" || strings.TrimSpace(quote) == "" {
		return refusal.Invalid.Errorf("There is nothing to send.")
	}
	s, err := c.Setup()
	if err != nil {
		return err
	}
	file, err := c.Log.Attach(name, strings.NewReader(s.Mask(quote)))
	if err != nil {
		return err
	}
	message := conversation.Input{Text: cmp.Or(strings.TrimSpace(typed(r)), words), Attachments: []event.Attachment{file}}
	if err := c.Admit(message); err != nil {
		return err
	}
	receipt, err := c.Submit(ctx, message, "")
	if err == nil && receipt.Blocked {
		err = refusal.Invalid.Mark(receipt.Phrase.Err())
	}
	return err
}
