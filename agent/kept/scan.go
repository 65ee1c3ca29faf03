package kept

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"reasonix/providers/phrase"
)

// copiers is how many files are in hand at once. They mostly wait for the disk, which
// then serves their syncs together.
const copiers = 32

const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// scan reads what some paths hold.
type scan struct {
	// digest names content, and may store it too.
	digest  func(io.ReadSeeker) (string, error)
	skip    func(path string) bool
	maxFile int64
	// earlier, if set, spares the reading of files that it has seen as they are.
	earlier *scan

	nodes map[rawPath]*node
	files map[rawPath]fs.FileInfo
	// touched is when anything that was seen was last modified.
	touched time.Time
	cursor  cursor
	busy    chan struct{}
	copying sync.WaitGroup

	mu     sync.Mutex
	lost   []Lost
	failed error
}

// run returns a node for each target and all that lies in it, in order.
func (sc *scan) run(ctx context.Context, targets []target) ([]node, error) {
	sc.nodes, sc.files, sc.busy = map[rawPath]*node{}, map[rawPath]fs.FileInfo{}, make(chan struct{}, copiers)
	for _, t := range targets {
		if !filepath.IsAbs(string(t.Path)) {
			return nil, phrase.Errorf("%s cannot be kept, since it is not an absolute path", t.Path)
		}
	}
	for _, t := range targets {
		sc.visit(ctx, t)
	}
	sc.cursor.close()
	sc.copying.Wait()
	var nodes []node
	for _, path := range slices.Sorted(maps.Keys(sc.nodes)) {
		nodes = append(nodes, *sc.nodes[path])
	}
	return nodes, cmp.Or(ctx.Err(), sc.failed)
}

func (sc *scan) visit(ctx context.Context, t target) {
	sc.mu.Lock()
	failed := cmp.Or(sc.failed, ctx.Err())
	sc.mu.Unlock()
	if failed != nil {
		return
	}
	n := sc.nodes[t.Path]
	if n == nil {
		n = &node{Path: t.Path, Left: sc.skip != nil && sc.skip(string(t.Path))}
		if sc.nodes[t.Path] = n; n.Left {
			return
		}
		if err := sc.describe(n); err != nil && !absent(err) {
			sc.lose(n, phrase.New("cannot be read"))
		} else if err != nil {
			*n = node{Path: t.Path}
		}
	}
	if n.Type != Folder || t.Alone || n.Left {
		return
	}
	dir, err := sc.cursor.enter(string(t.Path), false)
	var inside []fs.DirEntry
	if err == nil {
		inside, err = readDir(dir)
	}
	if err != nil {
		sc.lose(n, phrase.New("cannot be read"))
		return
	}
	for _, entry := range inside {
		sc.visit(ctx, target{Path: rawPath(filepath.Join(string(t.Path), entry.Name()))})
	}
}

func readDir(dir *os.Root) ([]fs.DirEntry, error) {
	file, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.ReadDir(-1)
}

func (sc *scan) describe(n *node) error {
	dir, name, err := sc.cursor.at(n.Path, false)
	if err != nil {
		return err
	}
	info, err := dir.Lstat(name)
	if err != nil {
		return err
	}
	if n.Owner = ownerOf(info); info.ModTime().After(sc.touched) {
		sc.touched = info.ModTime()
	}
	switch mode := info.Mode(); {
	case mode.IsDir():
		n.Type, n.Mode = Folder, mode&modeBits
	case mode&fs.ModeSymlink != 0:
		link, err := dir.Readlink(name)
		if err != nil {
			return err
		}
		n.Type = Link
		sc.copy(n, strings.NewReader(link), func() error { return nil })
	case mode.IsRegular():
		if n.Type, n.Mode, n.Size = File, mode&modeBits, info.Size(); sc.maxFile > 0 && n.Size > sc.maxFile {
			sc.lose(n, phrase.New("is over %d GB", MaxFile>>30))
			return nil
		}
		if sc.files[n.Path] = info; sc.earlier != nil && sc.earlier.saw(n.Path, info) {
			n.Sum = sc.earlier.nodes[n.Path].Sum
			return nil
		}
		file, err := openSeen(dir, name, info)
		if err == errReplaced {
			return sc.describe(n)
		} else if err != nil {
			return err
		}
		sc.copy(n, file, file.Close)
	default:
		n.Type = other
	}
	return nil
}

func (sc *scan) saw(path rawPath, now fs.FileInfo) bool {
	then := sc.files[path]
	return then != nil && sc.nodes[path].Sum != "" && os.SameFile(then, now) && then.Size() == now.Size() && then.ModTime().Equal(now.ModTime())
}

func (sc *scan) copy(n *node, content io.ReadSeeker, done func() error) {
	sc.busy <- struct{}{}
	sc.copying.Go(func() {
		sum, err := sc.digest(content)
		done()
		sc.mu.Lock()
		n.Sum, sc.failed = sum, cmp.Or(sc.failed, err)
		sc.mu.Unlock()
		<-sc.busy
	})
}

func (sc *scan) lose(n *node, why phrase.Phrase) {
	n.Left = true
	sc.lost = append(sc.lost, Lost{Path: string(n.Path), Why: why})
}

// changed returns what must be put back for the targets to be as the record has them,
// and when any of them was last modified.
func (r *record) changed(ctx context.Context) ([]node, time.Time, error) {
	was := map[rawPath]node{}
	for _, n := range r.Nodes {
		was[n.Path] = n
	}
	now := scan{digest: sumOf, skip: func(path string) bool { return was[rawPath(path)].Left }}
	found, err := now.run(ctx, r.Targets)
	for _, n := range found {
		if old, known := was[n.Path]; old.state == n.state && !n.Left {
			delete(was, n.Path)
		} else if !known {
			was[n.Path] = node{Path: n.Path}
		}
	}
	maps.DeleteFunc(was, func(_ rawPath, n node) bool { return n.Left || n.Type == other })
	return slices.SortedFunc(maps.Values(was), func(a, b node) int { return cmp.Compare(a.Path, b.Path) }), now.touched, err
}
