package host

import (
	"sync"
	"sync/atomic"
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
		var deleted atomic.Bool
		page.Go(func() {
			close(looking)
			for {
				gone := deleted.Load()
				c, err := r.Get(id)
				if err != nil {
					return
				}
				if c.Release(); gone {
					t.Error("it opens after it was deleted")
					return
				}
			}
		})
		<-looking
		if err := r.Delete(t.Context(), id); err != nil {
			r.Close()
			t.Fatal(err)
		}
		deleted.Store(true)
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
