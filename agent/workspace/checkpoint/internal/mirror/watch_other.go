//go:build !linux

package mirror

// watcher is always nil here. Kqueue needs a descriptor for each file, and neither FSEvents
// nor Windows can say that all changes so far have been reported.
type watcher struct{}

func newWatcher(int) *watcher                  { return nil }
func (*watcher) add(handle, string)            {}
func (*watcher) forget(string)                 {}
func (*watcher) covers(string, uint64) bool    { return false }
func (*watcher) failed() bool                  { return false }
func (*watcher) drain() (_ []string, all bool) { return nil, false }
func (*watcher) close()                        {}
