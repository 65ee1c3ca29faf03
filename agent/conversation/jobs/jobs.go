// Package jobs owns a conversation's shell, whose background jobs outlast its turns,
// and with it the network that its commands share and the window in which the agent can
// write to the workspace.
package jobs

import (
	"slices"
	"sync"
	"time"

	"reasonix/agent/refusal"
	"reasonix/tools/sandbox"
	"reasonix/tools/shell"
)

// Set is safe for concurrent use.
type Set struct {
	changed func()

	mu       sync.Mutex
	shell    *shell.Session
	network  *sandbox.Network
	programs *programs
	// inTurn keeps the window open, as a running job does.
	inTurn      bool
	closeWindow func()

	// afterwards has what waits for each job's end. Its mutex is held while those run.
	ending     sync.Mutex
	afterwards map[string]func()
}

// New returns a set that calls changed when a job starts or ends.
func New(changed func()) *Set { return &Set{changed: changed, afterwards: map[string]func(){}} }

// Shell returns the shell, which the first caller's timeout sets up.
func (s *Set) Shell(timeout time.Duration) *shell.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shell == nil {
		s.shell = shell.NewSession(shell.Options{Timeout: timeout, OnChange: func() {
			go func() {
				s.reap()
				s.settle(func() {})
				s.changed()
			}()
		}})
	}
	return s.shell
}

// Network returns the conversation's private network, which lasts until Close.
func (s *Set) Network() *sandbox.Network {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.network == nil {
		s.network = sandbox.NewNetwork()
	}
	return s.network
}

func (s *Set) session() *shell.Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.shell
}

// List is never nil.
func (s *Set) List() []shell.Job {
	if session := s.session(); session != nil {
		return append([]shell.Job{}, session.Jobs()...)
	}
	return []shell.Job{}
}

// Running reports whether any job runs.
func (s *Set) Running() bool { return slices.ContainsFunc(s.List(), running) }

func running(job shell.Job) bool { return job.Running }

// Output returns what a job has printed so far.
func (s *Set) Output(id string) (output string, err error) {
	err = shell.ErrNoJob
	if session := s.session(); session != nil {
		output, err = session.Output(id)
	}
	return output, refusal.NotFound.Mark(err)
}

// News is what the model has yet to hear of jobs that ended, or "".
func (s *Set) News() string {
	if session := s.session(); session != nil {
		return session.News()
	}
	return ""
}

// Stop ends a job with its children.
func (s *Set) Stop(id string) error {
	err := shell.ErrNoJob
	if session := s.session(); session != nil {
		err = session.Stop(id)
	}
	return refusal.NotFound.Mark(err)
}

// Close ends the jobs, the shell, the browser, the language servers and the network. A later turn gets new ones.
// It returns the last News.
func (s *Set) Close() (news string) {
	s.closePrograms()
	if session := s.session(); session != nil {
		session.Close()
		news = session.News()
	}
	s.reap()
	var network *sandbox.Network
	if s.settle(func() { network, s.network, s.shell = s.network, nil, nil }); network != nil {
		network.Close()
	}
	return news
}

// After calls work once a job has ended, and before Close returns.
func (s *Set) After(id string, work func()) {
	s.ending.Lock()
	s.afterwards[id] = work
	s.ending.Unlock()
	s.reap()
}

func (s *Set) reap() {
	s.ending.Lock()
	defer s.ending.Unlock()
	jobs := s.List()
	for id, work := range s.afterwards {
		if !slices.ContainsFunc(jobs, func(job shell.Job) bool { return job.ID == id && job.Running }) {
			delete(s.afterwards, id)
			work()
		}
	}
}

// OpenWindow calls open, unless the window is open already. It stays so until the
// turn has ended and no job runs.
func (s *Set) OpenWindow(open func() (close func(), err error)) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.inTurn = true; s.closeWindow == nil {
		s.closeWindow, err = open()
	}
	return err
}

// EndTurn says that no tool can write any more.
func (s *Set) EndTurn() { s.settle(func() { s.inTurn = false }) }

// settle makes a change, and closes the window if nothing can write after it.
func (s *Set) settle(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if change(); s.closeWindow != nil && !s.inTurn && (s.shell == nil || !slices.ContainsFunc(s.shell.Jobs(), running)) {
		s.closeWindow()
		s.closeWindow = nil
	}
}
