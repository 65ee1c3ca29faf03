package terminal

import (
	"os"
	"os/exec"

	"reasonix/providers/phrase"
)

func startShell(string, []string, Size) (*exec.Cmd, *os.File, error) {
	return nil, nil, phrase.Errorf("there is no terminal on Windows; type !command in the message box, or run Reasonix in WSL")
}

func resize(*os.File, Size) {}
