package terminal

import (
	"os"
	"os/exec"

	"reasonix/providers/phrase"
)

func startShell(string, []string, Size) (*exec.Cmd, *keyboard, error) {
	return nil, nil, phrase.Errorf("there is no terminal on Windows; type !command in the message box, or run Reasonix in WSL")
}

func resize(*os.File, Size) {}

func signals(*os.File, byte) bool { return false }

func dropInput(string) {}
