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
	// reached has the paths that are in a state which some step starts from or ends at.
	reached, conflicts map[string]bool
	force              bool
}

// route is where steps lead.
type route struct {
	// moves has one step a path, from its state now, sorted with each folder before its content.
	moves []step
	// conflicts must not be moved, and short stop at a version that someone else made.
	conflicts, short []string
}

func (w *work) plan(root *os.Root, steps []step, force bool) (r route, err error) {
	p := planner{root: root, reached: map[string]bool{}, conflicts: map[string]bool{}, force: force}
	wanted := map[string]mirror.State{}
	for _, s := range steps {
		wanted[string(s.Path)] = s.After
	}
	paths := lineages(steps)
	if p.now, err = w.sync(paths, "", false); err != nil {
		return r, err
	}
	p.goal = maps.Clone(p.now)
	for _, s := range steps {
		p.follow(s)
	}
	for name := range wanted {
		p.conflicts[name] = !p.reached[name]
	}
	for _, name := range slices.Backward(paths) {
		p.checkEmptied(name)
	}
	for _, name := range paths {
		p.checkReachable(name)
		if goal, stepped := wanted[name]; p.conflicts[name] {
			r.conflicts = append(r.conflicts, name)
		} else if stepped {
			if r.moves = append(r.moves, step{Path: rawPath(name), Before: p.now[name], After: p.goal[name]}); !goal.Same(p.goal[name]) && !p.goal[name].Mode.IsDir() {
				r.short = append(r.short, name)
			}
		}
	}
	return r, nil
}

// lineages returns the steps' paths and their folders, each folder before its content.
func lineages(steps []step) []string {
	paths := map[string]bool{}
	for _, s := range steps {
		for _, name := range lineage(s.Path) {
			paths[name] = true
		}
	}
	return slices.SortedFunc(maps.Keys(paths), walk.Compare)
}

// follow applies a step to the goal, if the path is in the state that it starts from. So a
// file goes back as far as the last version that someone else made, and no further.
func (p *planner) follow(s step) {
	name := string(s.Path)
	switch at := p.goal[name]; {
	case at.Same(s.After):
	case p.force, at.Same(s.Before) && (!s.Shared || !at.HasContent() && !s.After.HasContent()):
		p.goal[name] = s.After
	case at.Mode.IsDir() && s.Before.Mode.IsDir() && !s.After.Mode.IsDir():
		p.goal[name] = s.After // A folder's mode is not worth stopping for.
	case (at.Mode.IsDir() || !at.Exists) && !s.Before.HasContent() && !s.After.HasContent():
	default:
		return
	}
	p.reached[name] = true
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
