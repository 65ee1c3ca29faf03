package sandbox

import (
	"os"
	"path/filepath"
	"slices"

	"reasonix/tools/disk"
)

// mounts returns the bubblewrap flags that build the layout, and makes the mount
// points that they need. It notes in k the paths that they cover.
func (c *Cmd) mounts(k *covers) ([]string, error) {
	l := c.layout
	if err := c.placeStubs(); err != nil {
		return nil, err
	}
	var links []string
	if c.Lasting {
		l, links = l.frozen()
	}
	rules := slices.DeleteFunc(slices.Clone(l.rules), func(r rule) bool { return r.path == "/" || !disk.Exists(r.path) })
	rules = append(rules, l.pins(rules)...) // a mount point cannot be renamed
	slices.SortFunc(rules, byDepth)
	c.mounted = rules
	flags := []string{bindFlag(l.ruleFor("/").access), "/", "/"}
	var sealed []string
	for _, r := range rules {
		outer := l.ruleFor(filepath.Dir(r.path))
		if l.privateTmp && outer.path == hostTmp {
			if err := l.makeMountPoint(r.path); err != nil {
				return nil, err
			}
		} else if r.access == outer.access && r.access != writable && l.covers[r.path] == "" {
			continue
		}
		k.add(r)
		switch {
		case r.path == "/sys":
		case r.path == "/proc":
			flags = append(flags, "--proc", r.path)
		case r.path == "/dev":
			flags = append(flags, "--dev", r.path)
		case r.path == hostTmp && l.privateTmp:
			flags = append(flags, bindFlag(l.ruleFor(l.tmp).access), l.tmp, hostTmp)
		case l.covers[r.path] != "":
			flags = append(flags, "--ro-bind", l.covers[r.path], r.path)
		case r.access != hidden:
			flags = append(flags, bindFlag(r.access), r.path, r.path)
		case isDir(r.path):
			flags = append(flags, "--tmpfs", r.path)
			sealed = append(sealed, "--remount-ro", r.path)
		default: // A device on such a mount cannot be opened.
			flags = append(flags, "--ro-bind", os.DevNull, r.path)
		}
	}
	return slices.Concat(flags, links, sealed), nil
}

func bindFlag(a access) string {
	if a == writable {
		return "--bind"
	}
	return "--ro-bind"
}

// makeMountPoint prepares the conversation's /tmp for a host path under /tmp.
// Left to bubblewrap, this would follow a link that a command planted there.
func (l *layout) makeMountPoint(path string) error {
	point := l.tmp + path[len(hostTmp):]
	dir := point
	if !isDir(path) {
		dir = filepath.Dir(point)
	}
	root, err := openFolder(dir)
	if err != nil {
		return named(point, err)
	}
	defer root.Close()
	if dir == point {
		return nil
	}
	f, err := root.OpenFile(filepath.Base(point), os.O_CREATE|os.O_RDONLY|openWithoutWaiting, 0o600)
	if err != nil {
		return named(point, err)
	}
	defer f.Close()
	return named(point, confirm(f, point))
}
