package host

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"reasonix/agent/kept"
	"reasonix/agent/log/event"
	"reasonix/agent/log/store"
	"reasonix/agent/review"
	"reasonix/agent/workspace/git"
	"reasonix/providers/phrase"
	"reasonix/tools/disk/realpath"
)

// Delete stops a conversation and removes it, with its subagents' conversations, its
// checkpoints and a worktree that no other works in. All of that is kept as one entry.
func (h *Host) Delete(ctx context.Context, id string) error {
	stored := h.Catalog.Store
	family, release, err := h.take(id)
	defer release()
	if err != nil {
		return err
	}
	meta, err := stored.Meta(id)
	if err != nil {
		return err
	}
	about := kept.About{Kind: kept.Conversation, Why: phrase.New("Deleted the conversation “%s”", cmp.Or(meta.Label.Title, id)), Workspace: meta.Workspace, Conversation: id}
	action, held, err := h.withWorktree(ctx, meta, about)
	if err != nil {
		return err
	}
	var logs, folders []string
	for _, id := range family {
		logs = append(logs, realpath.Own(stored.LogPath(id)))
		folders = append(folders, realpath.Own(filepath.Dir(stored.LogPath(id))), realpath.Own(h.Home.Checkpoints().Folder(id)))
	}
	skip, plain := action.Skip, action.Plain
	action.Paths = append(action.Paths, folders...)
	action.Skip = func(path string) bool {
		return store.IsLock(path) && slices.Contains(folders, filepath.Dir(path)) || skip(path)
	}
	action.Plain = func(path string) bool { return path != folders[0] && plain(path) }
	remove := func() error {
		// Once the logs are gone nobody can open the conversations, so the locks may go.
		err := kept.RemoveAll(logs...)
		release()
		if held != nil && err == nil {
			err = held.Remove(context.WithoutCancel(ctx))
		}
		for _, id := range family {
			err = errors.Join(err, h.Home.Checkpoints().Forget(id))
		}
		return cmp.Or(err, kept.RemoveAll(action.Paths...))
	}
	// Surfaces start conversations that come to nothing, as for a lone /help.
	if meta.Messages == 0 && meta.Label.Title == "" && meta.Problem.IsZero() && (action.Folder == "" || held != nil && held.Empty()) {
		err = remove()
	} else {
		_, err = h.Home.Kept.Do(ctx, action, remove)
	}
	for _, id := range family {
		if err == nil {
			h.Catalog.Remove(id)
		}
	}
	h.Catalog.Prune()
	return err
}

// take closes a conversation and those that it started, and keeps anyone from opening them.
func (h *Host) take(id string) (family []string, release func(), err error) {
	stored := h.Catalog.Store
	var locks []io.Closer
	release = sync.OnceFunc(func() {
		for _, lock := range locks {
			lock.Close()
		}
	})
	for family = []string{id}; len(locks) < len(family); {
		next := family[len(locks)]
		if err := h.open.close(next, func() error {
			lock, err := stored.Lock(next)
			if err == nil {
				locks = append(locks, lock)
			}
			return err
		}); err != nil {
			return nil, release, err
		}
		_, events, _ := stored.Read(next)
		for _, spawned := range event.All[event.Spawned](events) {
			// A fork names its source's children too.
			if child, err := stored.Meta(spawned.Child.ID); err == nil && child.Parent == next && !slices.Contains(family, child.ID) {
				family = append(family, child.ID)
			}
		}
	}
	return family, release, nil
}

// withWorktree starts the action of a deletion with the conversation's worktree, if that goes too.
func (h *Host) withWorktree(ctx context.Context, meta store.Meta, about kept.About) (kept.Action, *git.Holdings, error) {
	action := kept.Action{About: about, Skip: func(string) bool { return false }, Plain: func(string) bool { return true }}
	tree := meta.Worktree
	if tree == nil || meta.LeftWorktree || meta.Parent != "" || len(review.Sharing(h.Catalog, meta.Header)) > 0 {
		return action, nil, nil
	}
	repo, err := h.workspaceOf(meta.Header).Repo()
	if err == nil {
		held, err := repo.Survey(ctx, git.Worktree(*tree))
		if err != nil {
			return action, nil, err
		}
		return held.Action(about), held, nil
	}
	// With the repository out of reach, the files are all that there is to keep.
	if filepath.Dir(tree.Dir) == realpath.Of(h.Home.Path("worktrees")) {
		action.Paths, action.Folder = []string{tree.Dir}, tree.Workspace
	}
	return action, nil, nil
}
