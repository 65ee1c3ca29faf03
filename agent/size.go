package agent

import (
	"reasonix/providers"
)

const (
	// Until a provider has counted a prompt, a token is taken as 3.5 bytes.
	defaultTokensPerByte = 1 / 3.5
	// frameBytes stands for the markup around a message or a call, and imageBytes
	// for the 1,500 tokens or so that a picture costs whatever its file's size.
	frameBytes = 48
	imageBytes = 6000
)

func messageBytes(m *providers.Message) int {
	size := frameBytes + len(m.Content) + len(m.Reasoning) + len(m.Images)*imageBytes
	for _, call := range m.ToolCalls {
		size += frameBytes + len(call.Name) + len(call.Arguments)
	}
	return size
}

func sizeOf(entries []entry) (size int) {
	for _, e := range entries {
		size += messageBytes(e.message)
	}
	return size
}

// prefixBytes is the size of a prompt without its messages.
func (h *History) prefixBytes() int {
	size := frameBytes + len(h.system)
	for _, tool := range h.tools {
		size += frameBytes + len(tool.Name) + len(tool.Description) + len(tool.Parameters)
	}
	return size
}

func (h *History) toTokens(bytes int) int {
	if h.tokensPerByte == 0 {
		return int(float64(bytes) * defaultTokensPerByte)
	}
	return int(float64(bytes) * h.tokensPerByte)
}

// tokens estimates the next prompt.
func (h *History) tokens() int { return h.toTokens(h.prefixBytes() + h.size) }

// within returns the oldest entries that fit in a prompt of the given tokens.
// Unless they are all, they end just before a reply, so no call lacks its results.
func (h *History) within(tokens int) []entry {
	cut, size := 0, h.prefixBytes()
	for i, e := range h.entries {
		if e.isReply() {
			cut = i
		}
		if size += messageBytes(e.message); h.toTokens(size) > tokens {
			return h.entries[:cut]
		}
	}
	return h.entries
}

// split returns how many entries lie before the newest ones that fit in the
// given tokens. It never parts a call from its results, and always leaves the
// last reply and what follows it.
func (h *History) split(tokens int) int {
	cut, size := 0, 0
	for i := len(h.entries) - 1; i >= 0; i-- {
		size += messageBytes(h.entries[i].message)
		if h.entries[i].message.Role != providers.RoleAssistant {
			continue
		}
		if cut > 0 && h.toTokens(size) > tokens {
			break
		}
		cut = i
	}
	return cut
}

// through is the number of the latest event among the first n entries.
func (h *History) through(n int) int {
	seq := 0
	for _, e := range h.entries[:n] {
		seq = max(seq, e.seq)
	}
	return seq
}
