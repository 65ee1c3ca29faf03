package skills

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"reasonix/tools/disk/document"
)

const (
	maxIndex     = 4000
	indexHeading = "# Skills\nWhen one fits the task, load it with run_skill first. Start a [profile] with task.\n"
	indexRest    = "%d more are not listed: give run_skill a few keywords as the name to find them.\n"
)

// Index returns the text to pin in the system prompt, under 4,000 characters.
// Descriptions are shortened before any skill is left out.
func (c *Catalog) Index() string {
	listed := c.listed()
	if len(listed) == 0 {
		return ""
	}
	room := maxIndex - len(indexHeading) - len(indexRest) - 10
	var text string
	var left int
	for _, width := range []int{1024, 400, 200, 120, 80} {
		if text, left = listing(listed, width, room); left == 0 {
			return indexHeading + text
		}
	}
	return indexHeading + text + fmt.Sprintf(indexRest, left)
}

// NewProfiles lists the profiles that a prompt with an earlier Index does not name, or is "".
func (c *Catalog) NewProfiles(prompt string) string {
	text, _ := listing(slices.DeleteFunc(c.listed(), func(s Skill) bool {
		return !s.Subagent || s.Scope == Builtin || strings.Contains(prompt, "\n- "+s.Name+" [profile]")
	}), 200, maxIndex)
	return text
}

func (c *Catalog) listed() []Skill {
	return slices.DeleteFunc(slices.Clone(c.Skills), func(s Skill) bool { return s.Manual })
}

// listing gives a line to each skill that fits in room, and counts the rest.
func listing(skills []Skill, width, room int) (text string, left int) {
	var lines strings.Builder
	for i, s := range skills {
		name := s.Name
		if s.Subagent {
			name += " [profile]"
		}
		line := "- " + name + ": " + document.Clip(s.Description, width) + "\n"
		if room -= utf8.RuneCountInString(line); room < 0 {
			return lines.String(), len(skills) - i
		}
		lines.WriteString(line)
	}
	return lines.String(), 0
}
