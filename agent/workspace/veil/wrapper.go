package veil

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"reasonix/tools/sandbox"
	"reasonix/tools/script"
)

//go:embed git.sh
var wrapper string

// remarking is the shell command that marks a repository's hidden files again.
func (r *repository) remarking() string {
	git := `"$git" --literal-pathspecs -c core.hooksPath=/dev/null -C ` + script.Quote(r.top)
	return fmt.Sprintf("xargs -0 -r %s ls-files -z -- <%s | %[1]s update-index --skip-worktree -z --stdin", git, script.Quote(r.marked()))
}

// wrap puts git.sh first on a command's PATH.
func (v *Veil) wrap(made *sandbox.Arrangement, remarkings []string) error {
	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	text := strings.Replace(wrapper, "#SETTINGS", fmt.Sprintf("git=%s\nmark() {\n%s\n:\n}", script.Quote(git), strings.Join(remarkings, "\n")), 1)
	dir := v.file(text) + ".bin"
	made.Readable = append(made.Readable, dir)
	made.Env = append(made.Env, "GIT_REPLACE_REF_BASE="+replacements, "PATH="+dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return keep(filepath.Join(dir, "git"), text, 0o700)
}
