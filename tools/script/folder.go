package script

import "mvdan.cc/sh/v3/syntax"

// In writes a command that runs in a folder as a person would type it, so that rules,
// grants, cards and transcripts need no notion of their own of where it runs.
func In(folder, command string) string {
	if folder == "" || folder == "." {
		return command
	}
	return "cd " + Quote(folder) + "; " + command
}

// Quote makes text one word of a command. It must hold no NUL.
func Quote(text string) string {
	quoted, _ := syntax.Quote(text, syntax.LangBash)
	return quoted
}
