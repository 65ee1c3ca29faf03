package kept

import "io/fs"

const noWait = 0

func ownerOf(fs.FileInfo) *owner { return nil }

// syncFolder has nothing to do: NTFS journals names, and a folder cannot be flushed.
func syncFolder(string) error { return nil }
