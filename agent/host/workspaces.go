package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reasonix/agent/log/store"
	"reasonix/agent/refusal"
	"reasonix/agent/workspace"
	"reasonix/providers/phrase"
	"reasonix/tools/disk"
)

// Workspace returns a folder's workspace, or the first one's for "". If the folder
// cannot be one, the workspace's settings say why.
func (h *Host) Workspace(dir string) *workspace.Workspace {
	real, err := h.Home.Admit(cmp.Or(dir, h.Dir))
	if err != nil {
		return workspace.New(h.Home, cmp.Or(dir, h.Dir))
	}
	return h.workspaceAt(real)
}

// workspaceOf is a stored conversation's workspace, whose folder may be gone and come back.
func (h *Host) workspaceOf(header store.Header) *workspace.Workspace {
	return h.workspaceAt(h.Workspace(header.Workspace).Dir)
}

func (h *Host) workspaceAt(dir string) *workspace.Workspace {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.workspaces[dir] == nil {
		h.workspaces[dir] = workspace.New(h.Home, dir)
	}
	return h.workspaces[dir]
}

// Opened lists the workspaces that have been used in this process.
func (h *Host) Opened() []*workspace.Workspace {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.workspaces))
}

const workspacesFormat = 1

// workspaceList is workspaces.json in the home: the folders that people added.
type workspaceList struct {
	Format  int      `json:"format"`
	Folders []string `json:"folders"`
}

func (h *Host) readWorkspaces() (workspaceList, error) {
	path, list := h.Home.Path("workspaces.json"), workspaceList{Format: workspacesFormat}
	text, err := disk.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return list, nil
	}
	if err == nil {
		err = json.Unmarshal([]byte(text), &list)
	}
	if list.Format > workspacesFormat {
		return workspaceList{}, refusal.Conflict.Errorf("%s has format %d, newer than this Reasonix reads; update Reasonix", path, list.Format)
	}
	if err != nil {
		return list, phrase.Errorf("%s cannot be read (%w); correct or remove it", path, err)
	}
	return list, nil
}

// Workspaces lists the folders to choose from: the first one, those added, and
// those that have conversations and still exist.
func (h *Host) Workspaces() []string {
	list, _ := h.readWorkspaces()
	known := slices.Concat([]string{h.Dir}, list.Folders)
	for _, s := range h.Catalog.List() {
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
		return "", refusal.Invalid.Errorf("%q is not a full path; give one such as %s", dir, h.Dir)
	}
	dir, err := h.Home.Admit(dir)
	if err != nil {
		return "", err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	list, err := h.readWorkspaces()
	if err != nil || slices.Contains(list.Folders, dir) {
		return dir, err
	}
	list.Folders = append(list.Folders, dir)
	data, err := json.MarshalIndent(list, "", "  ")
	if err != nil {
		return "", err
	}
	return dir, disk.Replace(h.Home.Path("workspaces.json"), data, 0o600)
}
