package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/tools/disk"
)

const workspacesFormat = 1

// workspaceList is workspaces.json in the home: the folders that people added.
type workspaceList struct {
	Format  int      `json:"format"`
	Folders []string `json:"folders"`
}

func (h *Host) readWorkspaces() (workspaceList, error) {
	path, list := h.inHome("workspaces.json"), workspaceList{Format: workspacesFormat}
	text, err := disk.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return list, nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &list)
	}
	if list.Format > workspacesFormat {
		return workspaceList{}, failf(ErrConflict, "%s has format %d, newer than this Reasonix reads; update Reasonix", path, list.Format)
	}
	if err != nil {
		return list, fmt.Errorf("%s cannot be read (%w); correct or remove it", path, err)
	}
	return list, nil
}

// Workspaces lists the folders to choose from: the first one, those added, and
// those that have conversations and still exist.
func (h *Host) Workspaces() []string {
	list, _ := h.readWorkspaces()
	known := slices.Concat([]string{h.opts.Dir}, list.Folders)
	for _, s := range h.List() {
		known = append(known, s.Workspace)
	}
	var folders []string
	judged := map[string]bool{}
	for _, dir := range known {
		if !judged[dir] {
			if _, err := os.Stat(dir); err == nil {
				folders = append(folders, dir)
			}
		}
		judged[dir] = true
	}
	return folders
}

// AddWorkspace remembers a folder, which may start with ~, and returns its real path.
func (h *Host) AddWorkspace(dir string) (string, error) {
	dir = strings.TrimSpace(dir)
	if home, err := os.UserHomeDir(); err == nil && (dir == "~" || strings.HasPrefix(dir, "~/")) {
		dir = home + dir[1:]
	}
	if !filepath.IsAbs(dir) {
		return "", failf(ErrInvalid, "%q is not a full path; give one such as %s", dir, h.opts.Dir)
	}
	p, err := h.project(dir)
	if err != nil {
		return "", err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	list, err := h.readWorkspaces()
	if err != nil || slices.Contains(list.Folders, p.dir) {
		return p.dir, err
	}
	list.Folders = append(list.Folders, p.dir)
	data, err := json.MarshalIndent(list, "", "  ")
	if err != nil {
		return "", err
	}
	return p.dir, disk.Replace(h.inHome("workspaces.json"), data, 0o600)
}
