package account

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"reasonix/agent"
	"reasonix/agent/log/usage"
	"reasonix/agent/workspace/config"
	"reasonix/providers/catalogue"
)

// Terms are the caps and prices of one turn. A turn keeps the settings that it began
// with, but a person who lowers a cap or corrects a price means it at once. A cap is
// never raised in mid-turn, since the agent may be the one who edited the file.
type Terms struct {
	first *config.Config
	load  func() (*config.Config, error)

	mu     sync.Mutex
	stamp  string
	latest *config.Config
}

// NewTerms starts from cfg, and calls load whenever its files have changed.
func NewTerms(cfg *config.Config, load func() (*config.Config, error)) *Terms {
	return &Terms{first: cfg, load: load, stamp: stampOf(cfg), latest: cfg}
}

func stampOf(cfg *config.Config) (stamp string) {
	for _, file := range []string{filepath.Join(cfg.Home, config.UserFile), filepath.Join(cfg.Workspace, config.ProjectFile)} {
		if info, err := os.Stat(file); err == nil {
			stamp += fmt.Sprintln(file, info.Size(), info.ModTime())
		}
	}
	return stamp
}

func (t *Terms) current() *config.Config {
	t.mu.Lock()
	defer t.mu.Unlock()
	if stamp := stampOf(t.first); stamp != t.stamp {
		// A file that is broken for the moment changes nothing.
		if cfg, err := t.load(); err == nil {
			t.latest = cfg
		}
		t.stamp = stamp
	}
	return t.latest
}

func (t *Terms) caps() config.Spending {
	lower := func(a, b float64) float64 { return min(cmp.Or(a, b), cmp.Or(b, a)) }
	first, now := t.first.Spending, t.current().Spending
	return config.Spending{ConversationUSD: lower(first.ConversationUSD, now.ConversationUSD), DayUSD: lower(first.DayUSD, now.DayUSD)}
}

// price is the configured one, or nil.
func (t *Terms) price(m config.Model) *config.Price {
	// A project's own prices wait for acceptance only while its settings have a cap.
	if now := t.current(); now != t.first && now.Spending == t.caps() && now.Agent.GoalMaxUSD == t.first.Agent.GoalMaxUSD {
		if again, err := now.ResolveModel(m.Ref); err == nil && again.BaseURL == m.BaseURL {
			return again.Price
		}
	}
	return m.Price
}

// priced is a model as far as a bill needs it. A configured price outranks the list's.
func (t *Terms) priced(m config.Model) agent.Model {
	model := agent.Model{Ref: m.Ref, Price: usage.ListPrice(catalogue.Find(m.BaseURL, m.Model), time.Now()), StatesCharges: catalogue.VendorAt(m.BaseURL) == catalogue.OpenRouter}
	if p := t.price(m); p != nil {
		model.Price = &usage.Price{CacheHit: p.CacheHit, Input: p.Input, CacheWrite: p.CacheWrite, Output: p.Output, Currency: p.Currency}
	}
	return model
}

// Searcher is the model of a name that searches the web at an address, at the price
// that the user has for it with that vendor.
func (t *Terms) Searcher(address, name string) agent.Model {
	vendor := catalogue.VendorAt(address)
	for _, m := range t.first.Models() {
		if vendor != "" && catalogue.VendorAt(m.BaseURL) == vendor && m.Model == name {
			return t.priced(m)
		}
	}
	return agent.Model{Ref: "search/" + name, Price: usage.ListPrice(catalogue.Find(address, name), time.Now())}
}
