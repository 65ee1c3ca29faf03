//go:build !linux

package mirror

import (
	"os"

	"reasonix/agent/workspace/internal/confined"
)

// handle is an open folder.
type handle struct{ *os.Root }

func handleOf(root *os.Root) (handle, error) {
	dir, err := root.OpenRoot(".")
	return handle{dir}, err
}

func (h handle) enter(name string) (handle, error) {
	dir, err := confined.Enter(h.Root, name)
	return handle{dir}, err
}

func (h handle) close() { h.Close() }

// list describes all that the folder holds, in no order.
func (h handle) list() (entries []entry, err error) {
	file, err := h.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	infos, err := file.Readdir(-1)
	for _, info := range infos {
		entries = append(entries, describe(info.Name(), confined.Describe(info)))
	}
	return entries, err
}
