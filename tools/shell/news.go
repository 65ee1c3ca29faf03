package shell

import (
	"fmt"
	"strings"

	"reasonix/tools/disk/document"
)

// News tells the model of the jobs that have ended since it last heard, or is "". It
// holds none of their output, which is no word of Reasonix's.
func (s *Session) News() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var news []string
	for _, j := range s.jobs {
		state := j.state()
		if state.Running || j.told.Swap(true) {
			continue
		}
		where := "Read its output with job_output."
		if s.life.Err() != nil {
			where = j.out.keep()
		}
		news = append(news, strings.TrimSpace(fmt.Sprintf("The background job %s (%q). %s", state.status(), document.Clip(j.command, 80), where)))
	}
	return strings.Join(news, "\n")
}
