package conversation

// Occasion is a reason to tell a person who is elsewhere.
type Occasion int

// The occasions.
const (
	NeedsPerson Occasion = iota
	Ended
	Failed
)

// News is an occasion in a conversation. It holds nothing that was said or done there.
type News struct {
	Occasion Occasion
	// Conversation is empty for an automation that could not start one.
	Conversation, Workspace string
	// Automation names the one whose run it is.
	Automation string
}

// Report passes news on, unless nobody listens or keeps up.
func (s *Shared) Report(news News) {
	select {
	case s.News <- news:
	default:
	}
}

func (c *Conversation) report(occasion Occasion) {
	// A subagent's cards are raised at its parent's gate, and its end is no news.
	if c.Log.Header.Parent != "" {
		return
	}
	news := News{Occasion: occasion, Conversation: c.ID(), Workspace: c.Workspace.Dir}
	if name := c.Automation.Load(); name != nil {
		news.Automation = *name
	}
	c.Report(news)
}
