package mcp

import (
	"context"
	"slices"
	"time"
)

// afterthought is how long a server that ignores a cancellation is taken to go on with the request.
const afterthought = 30 * time.Second

// asker finds the request that a question belongs to, or nil. Before the protocol of 2026 a
// question does not name it, and conversations share a server. But a request that asks
// cannot end, so the question waits until those of the other conversations have. Where that
// cannot tell, nobody is asked.
func (fs *flights) asker(ctx context.Context) *flight {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	// One that already waits for a person is taken to ask one thing at a time.
	candidates := slices.DeleteFunc(slices.Clone(fs.flying), func(f *flight) bool { return f.asking > 0 })
	if len(candidates) == 0 {
		candidates = slices.Clone(fs.flying)
	}
	for _, f := range fs.abandoned {
		if time.Since(f.gaveUp) < afterthought {
			candidates = append(candidates, f)
		}
	}
	fs.homeless++
	defer func() { fs.homeless-- }()
	for ctx.Err() == nil {
		var newest *flight
		owners, waiting := map[string]bool{}, map[string]bool{}
		for _, f := range candidates {
			if flying := slices.Contains(fs.flying, f); flying {
				newest, owners[f.owner()], waiting[f.owner()] = f, true, true
			} else if !f.gaveUp.IsZero() {
				owners[f.owner()] = true
			}
		}
		switch {
		case newest != nil && len(owners) == 1:
			newest.asking, newest.asked = newest.asking+1, true
			return newest
		case len(owners) > len(waiting), fs.homeless >= len(waiting):
			// It may be a stopped request's, or else each conversation has one and none would end.
			return nil
		}
		if fs.landed == nil {
			fs.landed = make(chan struct{})
		}
		landed := fs.landed
		fs.mu.Unlock()
		select {
		case <-landed:
		case <-ctx.Done():
		}
		fs.mu.Lock()
	}
	return nil
}

// answered says that a question that asker gave to f is over.
func (fs *flights) answered(f *flight) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	f.asking--
}

// land takes a flight off the list. It needs mu.
func (fs *flights) land(f *flight, gaveUp bool) {
	fs.flying = slices.DeleteFunc(fs.flying, func(other *flight) bool { return other == f })
	fs.abandoned = slices.DeleteFunc(fs.abandoned, func(old *flight) bool { return time.Since(old.gaveUp) >= afterthought })
	// One that was stopped at its question has had its say.
	if gaveUp && !f.asked {
		f.gaveUp, fs.abandoned = time.Now(), append(fs.abandoned, f)
	}
	if fs.landed != nil {
		close(fs.landed)
		fs.landed = nil
	}
}

func (f *flight) owner() string {
	if f.call == nil {
		return ""
	}
	return f.call.Conversation
}
