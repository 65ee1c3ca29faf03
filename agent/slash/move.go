package slash

import "reasonix/agent/conversation"

// moveTo opens a conversation that a command has made, and sends there the words and
// files that came with the command.
func (in invocation) moveTo(to *conversation.Conversation, err error) (receipt, error) {
	if err != nil || in.args == "" && len(in.input.Attachments) == 0 {
		return opened(to, err)
	}
	defer to.Release()
	message := conversation.Input{Text: in.args}
	for _, attachment := range in.input.Attachments {
		content, err := in.c.Log.Blob(attachment.Blob)
		if err != nil {
			return receipt{}, err
		}
		_, _, err = to.Log.PutBlob(content)
		if content.Close(); err != nil {
			return receipt{}, err
		}
		message.Attachments = append(message.Attachments, attachment)
	}
	sent, err := Send(in.ctx, to, message)
	if err != nil || sent.Blocked || sent.Open != "" {
		return sent, err
	}
	sent.Open, sent.StartedThere, sent.Started = to.ID(), sent.Started, false
	return sent, nil
}
