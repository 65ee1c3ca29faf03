package attach

import (
	"context"
	"net/http"
	"net/url"

	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
)

// native speaks /api/v1.
type native struct{ *greeting }

const sessionsRoute = "/api/v1/sessions"

func sessionRoute(id string) string { return sessionsRoute + "/" + escape(id) }

func (n native) list(ctx context.Context) ([]catalog.Summary, error) {
	answer, err := get[struct{ Sessions []catalog.Summary }](ctx, n.greeting, sessionsRoute)
	return answer.Sessions, err
}

func (n native) create(ctx context.Context) (string, error) {
	var created catalog.Summary
	_, err := n.call(ctx, http.MethodPost, sessionsRoute, struct{}{}, &created)
	return created.ID, err
}

// models are none if the server's settings are broken, which its turns will say.
func (n native) models(ctx context.Context, workspace string) (refs []string) {
	answer, _ := get[struct{ Models []struct{ Model string } }](ctx, n.greeting, "/api/v1/models?workspace="+url.QueryEscape(workspace))
	for _, m := range answer.Models {
		refs = append(refs, m.Model)
	}
	return refs
}

func (n native) driver(ctx context.Context, id string) (Driver, error) {
	return nativeDriver{n.greeting, ctx, sessionRoute(id)}, nil
}

type nativeDriver struct {
	*greeting
	ctx   context.Context
	route string
}

func (d nativeDriver) item(list, segment string) string {
	return d.route + "/" + list + "/" + escape(unalias(segment))
}

func (d nativeDriver) Send(text string, files []File) (receipt conversation.Receipt, err error) {
	input := conversation.Input{Text: text, Attachments: make([]event.Attachment, len(files))}
	for i, file := range files {
		if _, err := d.call(d.ctx, http.MethodPost, d.route+"/uploads?name="+url.QueryEscape(file.Name), file.Content, &input.Attachments[i]); err != nil {
			return receipt, err
		}
	}
	if _, err = d.call(d.ctx, http.MethodPost, d.route+"/messages", input, &receipt); receipt.Open != "" {
		receipt.Open = d.ref(receipt.Open)
	}
	return receipt, err
}

func (d nativeDriver) Cancel() error {
	return d.do(d.ctx, http.MethodPost, d.route+"/cancel", nil)
}

func (d nativeDriver) Answer(card string, answer event.Answer) error {
	return d.do(d.ctx, http.MethodPost, d.item("approvals", card), answer)
}

func (d nativeDriver) Configure(change conversation.Change) error {
	return d.do(d.ctx, http.MethodPatch, d.route, change)
}

func (d nativeDriver) Revoke(grant string) error {
	return d.do(d.ctx, http.MethodDelete, d.item("grants", grant), nil)
}

func (d nativeDriver) SendQueued() error {
	return d.do(d.ctx, http.MethodPost, d.route+"/queue", nil)
}

func (d nativeDriver) EditQueued(message, text string) error {
	return d.do(d.ctx, http.MethodPatch, d.item("queue", message), map[string]string{"text": text})
}

func (d nativeDriver) Withdraw(message string) error {
	return d.do(d.ctx, http.MethodDelete, d.item("queue", message), nil)
}
