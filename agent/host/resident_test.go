package host

import (
	"sync"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/providers/scripted"
)

func TestAConversationThatPagesKeepOpeningCanBeDeleted(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted.New(t), "")
	for range 20 {
		id, looking := r.new(conversation.New{}).ID(), make(chan struct{})
		var page sync.WaitGroup
		page.Go(func() {
			close(looking)
			for c, err := r.Get(id); err == nil; c, err = r.Get(id) {
				c.Release()
			}
		})
		<-looking
		if err := r.Delete(t.Context(), id); err != nil {
			r.Close()
			t.Fatal(err)
		}
		page.Wait()
	}
}

func TestAConversationOpensWhileItLeavesMemory(t *testing.T) {
	t.Parallel()
	r := newRig(t, scripted.New(t), "")
	c := r.new(conversation.New{}).Conversation
	for range 100 {
		c.Release()
		leaving := r.open.slots[c.ID()]
		var eviction sync.WaitGroup
		eviction.Go(func() { r.open.evict(leaving) })
		c = r.chat(r.Get(c.ID())).Conversation
		eviction.Wait()
		r.must(c.Log.Tell("test", "The log is open."))
	}
}
