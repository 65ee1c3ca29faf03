package jobs

import (
	"time"

	"reasonix/tools/browser"
	"reasonix/tools/lsp"
)

// idle is how long the browser and a language server outlast their last use.
const idle = 5 * time.Minute

// programs run in the conversation's network without being jobs: they keep no conversation in
// memory and no window open.
type programs struct {
	browser *browser.Session
	servers *lsp.Servers
}

// Browser returns the conversation's browser, which costs nothing until it opens a page.
func (s *Set) Browser() *browser.Session { return s.lasting().browser }

// LanguageServers returns the conversation's servers, which last until Close.
func (s *Set) LanguageServers() *lsp.Servers { return s.lasting().servers }

func (s *Set) lasting() *programs {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.programs == nil {
		s.programs = &programs{browser.NewSession(idle), lsp.NewServers(idle)}
	}
	return s.programs
}

func (s *Set) closePrograms() {
	s.mu.Lock()
	p := s.programs
	s.programs = nil
	s.mu.Unlock()
	if p != nil {
		p.browser.Close()
		p.servers.Close()
	}
}
