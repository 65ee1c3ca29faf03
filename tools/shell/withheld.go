package shell

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"reasonix/providers/phrase"
	"reasonix/tools"
	"reasonix/tools/sandbox"
)

// maxWanted is how many credentials one result names.
const maxWanted = 3

// downloads are git's commands that read from a remote.
var downloads = []string{"fetch", "pull", "clone", "ls-remote", "submodule", "lfs"}

// turnedAway is how programs say that they lack a login. No system call fails when a
// token is merely empty, so this is a guess. It only earns the model a hint.
var turnedAway = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:E?40[13]|E404|ENEEDAUTH)\b|unauthori[sz]ed|authentica|credentials|could not read (?:username|password)|could not read from remote|no token|log ?in\b|publickey|localhost:8080 was refused`)
})

// noteWithheld tells the model of the credentials and variables that a command may have
// missed, and remembers the command for the card that may follow.
func (s *Session) noteWithheld(call *tools.Call, b *sandbox.Boundary, command, output string, failed bool) (note string) {
	if !b.ConfinesCommands() {
		return ""
	}
	refused := turnedAway().MatchString(output[max(0, len(output)-4000):])
	if !failed && !refused {
		return ""
	}
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()/'\"`", r) })
	credentials, variables := b.Withheld()
	var paths []string
	for _, found := range credentials {
		used := refused && slices.ContainsFunc(found.Programs, func(program string) bool { return slices.Contains(words, program) })
		named := failed && (strings.Contains(output, found.Name) || filepath.Base(found.Name)[0] == '.' && slices.Contains(words, filepath.Base(found.Name)))
		if (used || named) && len(paths) < maxWanted {
			paths = append(paths, found.Name)
			s.mu.Lock()
			s.wantedBy[found.Real] = command
			s.mu.Unlock()
		}
	}
	if paths != nil {
		note = call.Detail.Note(phrase.New("[The sandbox withholds the secrets in %s. If this command needs them, ask with request_access for that path, and then run it again as it is.]", strings.Join(paths, ", ")))
	}
	// A login that a helper or an agent keeps has no file to ask for.
	if refused && failed && slices.Contains(words, "git") && slices.ContainsFunc(words, func(word string) bool { return slices.Contains(downloads, word) }) {
		note = lines(note, call.Detail.Note(phrase.New("[Of git's commands only push has the user's logins here. For one that needs them, ask the user to run it as `!git …` in their message box, or to use Fetch or Pull in the branch's actions.]")))
	}
	variables = slices.DeleteFunc(variables, func(name string) bool { return !failed || !strings.Contains(command+output, name) })
	if len(variables) > 0 {
		note = lines(note, call.Detail.Note(phrase.New("[The sandbox withholds the secret variable %s. Only the user can pass it, with pass_env under [sandbox].]", strings.Join(variables, ", "))))
	}
	return note
}

// takeWanting returns the last command that seemed to miss a credential, or "", and forgets it.
func (s *Session) takeWanting(realPath string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.wantedBy, realPath)
	return s.wantedBy[realPath]
}
