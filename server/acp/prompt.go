package acp

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	protocol "github.com/coder/acp-go-sdk"

	loop "reasonix/agent"
	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/slash"
	"reasonix/providers"
)

// Prompt runs one turn. A cancel, or a newer prompt, ends ctx.
func (a *agent) Prompt(ctx context.Context, request protocol.PromptRequest) (protocol.PromptResponse, error) {
	s, err := a.session(request.SessionId)
	if err != nil {
		return protocol.PromptResponse{}, err
	}
	s.prompting.Lock()
	defer s.prompting.Unlock()
	reason, err := s.prompt(ctx, request.Prompt)
	if ctx.Err() != nil {
		reason, err = protocol.StopReasonCancelled, nil
	}
	return protocol.PromptResponse{StopReason: reason}, translate(err)
}

func (a *agent) Cancel(_ context.Context, request protocol.CancelNotification) error {
	s, err := a.session(request.SessionId)
	if err == nil {
		s.conversation.Cancel()
	}
	return err
}

func (s *session) prompt(ctx context.Context, blocks []protocol.ContentBlock) (protocol.StopReason, error) {
	in, err := s.input(blocks)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return "", err
	}
	receipt, err := slash.Send(ctx, s.conversation, in)
	if err != nil {
		return "", err
	}
	if !receipt.Started && !receipt.Queued {
		return s.acknowledge(receipt), nil
	}
	if s.conversation.Wait(ctx) != nil {
		s.conversation.Cancel()
		// The stopped turn's last updates must come before the answer.
		_ = s.conversation.Wait(s.ctx)
	}
	end := s.flush()
	switch problem := s.conversation.State().Problem; {
	case problem != "":
		return "", errors.New(problem)
	case end.Outcome == event.Done:
		return protocol.StopReasonEndTurn, nil
	case end.Outcome != event.Failed:
		return protocol.StopReasonCancelled, nil
	case end.Code == loop.HaltSteps:
		return protocol.StopReasonMaxTurnRequests, nil
	case end.Code == string(providers.FaultAuth):
		return "", refuse(codeNeedsAuth, end.Text)
	}
	return "", errors.New(end.Text)
}

// acknowledge answers a message that started no turn.
func (s *session) acknowledge(receipt conversation.Receipt) protocol.StopReason {
	if s.flush(); receipt.Blocked {
		return protocol.StopReasonRefusal
	}
	if receipt.Open != "" {
		receipt.Text = "This session stays where it is. Open the other one from the editor's history, or with `reasonix --resume " + receipt.Open + "`."
	}
	s.send(protocol.UpdateAgentMessageText(cmp.Or(receipt.Text, "Done.")))
	return protocol.StopReasonEndTurn
}

// input makes one message of a prompt. Embedded text becomes an attachment, so that
// an @ in it is not taken for the user's own reference.
func (s *session) input(blocks []protocol.ContentBlock) (in conversation.Input, err error) {
	var parts []string
	attach := func(uri, content string, encoded bool) {
		if encoded {
			data, decodeErr := base64.StdEncoding.DecodeString(content)
			if content = string(data); decodeErr != nil {
				err = refuse(codeInvalid, "an image or a resource is not valid base64")
				return
			}
		}
		attachment, attachErr := s.conversation.Log.Attach(path.Base(s.locate(uri)), strings.NewReader(content))
		in.Attachments, err = append(in.Attachments, attachment), cmp.Or(err, attachErr)
	}
	for _, block := range blocks {
		switch {
		case block.Text != nil:
			parts = append(parts, block.Text.Text)
		case block.Image != nil:
			attach("image", block.Image.Data, true)
		case block.ResourceLink != nil:
			parts = append(parts, s.reference(block.ResourceLink.Uri))
		case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
			resource := block.Resource.Resource.TextResourceContents
			parts = append(parts, "`"+s.locate(resource.Uri)+lineRange(resource.Uri)+"`")
			attach(resource.Uri, resource.Text, false)
		case block.Resource != nil && block.Resource.Resource.BlobResourceContents != nil:
			resource := block.Resource.Resource.BlobResourceContents
			attach(resource.Uri, resource.Blob, true)
		default:
			return in, refuse(codeInvalid, "a prompt can hold text, images and resources, but no audio")
		}
	}
	for _, part := range parts {
		if in.Text != "" && strings.TrimRight(in.Text, " \n") == in.Text && strings.TrimLeft(part, " \n") == part {
			in.Text += " "
		}
		in.Text += part
	}
	return in, err
}

// locate gives a file's path, from the workspace if it lies there, and leaves any
// other address as it is.
func (s *session) locate(uri string) string {
	address, err := url.Parse(uri)
	if err != nil || address.Scheme != "file" {
		return uri
	}
	name := filepath.FromSlash(address.Path)
	// On Windows the address has a slash before the drive.
	if drive := name[min(1, len(name)):]; filepath.VolumeName(drive) != "" {
		name = drive
	}
	if relative, err := filepath.Rel(s.conversation.State().Dir, name); err == nil && filepath.IsLocal(relative) {
		name = relative
	}
	return filepath.ToSlash(name)
}

// lineRange is the part of a file's address by which editors name a selection.
func lineRange(uri string) string {
	if at := strings.IndexByte(uri, '#'); at >= 0 && strings.HasPrefix(uri, "file:") {
		return uri[at:]
	}
	return ""
}

// reference has the host read a linked file, within the conversation's boundary.
func (s *session) reference(uri string) string {
	if name := s.locate(uri); name != uri {
		return strings.TrimSpace(`@"` + name + `" ` + lineRange(uri))
	}
	return uri
}
