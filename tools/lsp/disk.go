package lsp

import (
	"context"
	"io/fs"
	"strings"
	"sync"

	"reasonix/tools/walk"
)

// Servers rely on their client to say which files have changed. Commands, undo and people
// change them too, so the disk is looked at before each use: that cannot lag as a watcher does.

// files has the state of each file that matters to a server.
type files map[string]stamp

type stamp struct{ size, changed int64 }

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

// survey takes in ignored files too, since generated code often is.
func survey(ctx context.Context, p Project, l *language) (files, error) {
	var mu sync.Mutex
	found, root := files{}, p.root()
	err := walk.Parallel(ctx, root, walk.Options{Top: root, All: true, Skip: func(e walk.Entry) bool {
		if !e.IsDir() {
			return !l.watches(e.Name()) || p.Boundary.Hides(e.Path)
		}
		return strings.HasPrefix(e.Name(), ".") || p.Boundary.Hides(e.Path) || walk.Generated(root, e.Path)
	}}, func(e walk.Entry) error {
		if e.IsDir() {
			return nil
		}
		if info, err := e.Info(); err == nil {
			mu.Lock()
			defer mu.Unlock()
			found[e.Path] = stampOf(info)
		}
		return nil
	})
	return found, err
}

type fileEvent struct {
	URI  uri `json:"uri"`
	Type int `json:"type"`
}

func (now files) since(before files) (events []fileEvent) {
	const created, changed, deleted = 1, 2, 3
	for path, state := range now {
		if old, known := before[path]; !known {
			events = append(events, fileEvent{uriOf(path), created})
		} else if old != state {
			events = append(events, fileEvent{uriOf(path), changed})
		}
	}
	for path := range before {
		if _, kept := now[path]; !kept {
			events = append(events, fileEvent{uriOf(path), deleted})
		}
	}
	return events
}
