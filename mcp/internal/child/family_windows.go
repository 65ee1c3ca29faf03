package child

import (
	"os/exec"

	"reasonix/tools/sandbox"
)

// family is a job object, whose processes Windows ends when its handle closes.
type family struct{ kill, terminate func() }

func startFamily(cmd *exec.Cmd) (*family, error) {
	end, err := sandbox.StartInJob(cmd)
	return &family{kill: end, terminate: end}, err
}
