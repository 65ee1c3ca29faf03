package checkpoint

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"

	"reasonix/agent/workspace/checkpoint/internal/mirror"
	"reasonix/tools/walk"
)

// planner works out where steps lead from the files as they are now.
type planner struct {
	root *os.Root
	// now has each step's path and its folders, and goal what is to be there.
	now, goal map[string]mirror.State
	conflicts map[string]bool
}

// plan returns one move a path, from its state now, sorted with each folder before
// its content, and the paths that must not be moved.
func (t *Tracker) plan(root *os.Root, steps []step) (moves []step, conflicts []string, err error) {
	p := planner{root: root, now: map[string]mirror.State{}, conflicts: map[string]bool{}}
	wanted := map[string]mirror.State{}
	for _, s := range steps {
		wanted[string(s.Path)] = s.After
		for _, name := range lineage(s.Path) {
			p.now[name] = mirror.State{}
		}
	}
	paths := slices.SortedFunc(maps.Keys(p.now), walk.Compare)
	states, err := t.workspace.mirror.Sync(paths, t.ledger().reporter(nil))
	if err != nil {
		return nil, nil, err
	}
	for i, name := range paths {
		p.now[name] = states[i]
	}
	p.goal = maps.Clone(p.now)
	for _, s := range steps {
		p.follow(s)
	}
	for name := range p.conflicts {
		if p.goal[name] = p.now[name]; p.now[name].Same(wanted[name]) {
			delete(p.conflicts, name)
		}
	}
	for _, name := range slices.Backward(paths) {
		p.checkEmptied(name)
	}
	for _, name := range paths {
		p.checkReachable(name)
		if _, stepped := wanted[name]; stepped && !p.conflicts[name] {
			moves = append(moves, step{Path: rawPath(name), Before: p.now[name], After: p.goal[name]})
		}
	}
	return moves, slices.Sorted(maps.Keys(p.conflicts)), nil
}

// follow applies a step to the goal, if the path is in the state that it starts from.
func (p *planner) follow(s step) {
	name := string(s.Path)
	switch at := p.goal[name]; {
	case at.Same(s.After):
	case at.Same(s.Before) && (!s.Shared || !at.HasContent() && !s.After.HasContent()):
		p.goal[name] = s.After
	case at.Mode.IsDir() && s.Before.Mode.IsDir() && !s.After.Mode.IsDir():
		p.goal[name] = s.After // A folder's mode is not worth stopping for.
	case (at.Mode.IsDir() || !at.Exists) && !s.Before.HasContent() && !s.After.HasContent():
	default:
		p.conflicts[name] = true
	}
}

// checkEmptied refuses to put a file in place of a folder that keeps some content.
func (p *planner) checkEmptied(name string) {
	if p.now[name].Mode.IsDir() && p.goal[name].HasContent() && !p.emptied(name) {
		p.refuse(name)
	}
}

func (p *planner) emptied(dir string) bool {
	entries, err := fs.ReadDir(p.root.FS(), dir)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		name := dir + "/" + entry.Name()
		goal, planned := p.goal[name]
		return !planned || goal.Exists || entry.IsDir() && !p.emptied(name)
	})
}

// checkReachable refuses to write below what will be a file or a link.
func (p *planner) checkReachable(name string) {
	for dir := path.Dir(name); dir != "." && p.goal[name].Exists && !p.goal[name].Same(p.now[name]); dir = path.Dir(dir) {
		if outer := p.goal[dir]; outer.Exists && !outer.Mode.IsDir() {
			p.refuse(name)
		}
	}
}

func (p *planner) refuse(name string) { p.goal[name], p.conflicts[name] = p.now[name], true }
