package sandbox

import (
	"runtime"
	"slices"
)

// Outlook is what a command is about to run with.
type Outlook struct {
	// Hidden lists the real paths that are hidden, and Hides judges any other.
	Hidden []string
	Hides  func(realPath string) bool
	// NamesGit says that the command has the word git, and Lasting that it is a job.
	NamesGit, Lasting bool
}

// Arrangement is what a command gets so that git can live with the hidden paths.
type Arrangement struct {
	Env []string
	// Readable lists files that the command needs, although their folder is hidden.
	Readable []string
	// Covers maps a real path to the file that the command sees there.
	Covers map[string]string
	// Done, if set, is called when the command has ended.
	Done func()
}

func (c *Cmd) arrange() error {
	l := c.layout
	if l.of.Secrets.Arrange == nil {
		return nil
	}
	outlook := Outlook{NamesGit: slices.ContainsFunc(c.argv, func(arg string) bool { return mentions(arg, []string{"git"}) }), Lasting: c.Lasting}
	outlook.Hides = func(path string) bool { return l.ruleFor(path).access == hidden }
	for _, r := range l.rules {
		if r.access == hidden {
			outlook.Hidden = append(outlook.Hidden, r.path)
		}
	}
	made, err := l.of.Secrets.Arrange(c.ctx, outlook)
	if made.Done != nil {
		c.atEnd(made.Done)
	}
	c.Env = append(c.Env, made.Env...)
	for _, path := range made.Readable {
		l.reveal(realPath(path))
	}
	for path, file := range made.Covers {
		if runtime.GOOS == "linux" && realPath(path) == path && !outlook.Hides(path) {
			l.add(rule{path: path, access: protected})
			l.covers[path] = file
		}
	}
	return err
}
