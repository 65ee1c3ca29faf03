//go:build !linux && !darwin

package confined

import "io/fs"

const noWait = 0

func (i *Info) addInode(fs.FileInfo) { i.Stamp.Changed = i.Stamp.Modified }

func owner(fs.FileInfo) (uid, gid int) { return -1, -1 }
