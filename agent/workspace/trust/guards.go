package trust

import (
	"path/filepath"
	"slices"

	"reasonix/agent/workspace/config"
	"reasonix/tools/disk/realpath"
)

// sighting is a guard, with the taint that its file had when it was last there.
type sighting struct {
	config.Guard
	Taint string `json:"taint,omitempty"`
}

// Dropped notes the guards that a project's file has now, and returns those that
// left it while an agent could write it. It suits config.Options.
func (s *Store) Dropped(file string, present []config.Guard) []config.Guard {
	file = filepath.Join(realpath.Of(filepath.Dir(file)), filepath.Base(file))
	if len(present) == 0 && !s.knowsGuards(file) {
		return nil
	}
	var dropped []config.Guard
	// A record that cannot be saved still gives a judgement, and one that cannot be
	// read lets no agent write.
	_ = s.update(func(st *state) { dropped = st.sight(file, present) })
	return dropped
}

// knowsGuards spares the many projects that have none the cost of the lock.
func (s *Store) knowsGuards(file string) bool {
	st, _, err := s.load()
	return err == nil && len(st.Guards[file]) > 0
}

func (st *state) sight(file string, present []config.Guard) (dropped []config.Guard) {
	taint := st.observe(file).Taint
	var kept []sighting
	for _, g := range present {
		kept = append(kept, sighting{g, taint})
	}
	for _, old := range st.Guards[file] {
		if taint != "" && taint != old.Taint && !slices.Contains(present, old.Guard) {
			kept, dropped = append(kept, old), append(dropped, old.Guard)
		}
	}
	if st.Guards[file] = kept; len(kept) == 0 {
		delete(st.Guards, file)
	}
	return dropped
}

func (st *state) sighted(file string, g config.Guard) bool {
	return slices.ContainsFunc(st.Guards[file], func(old sighting) bool { return old.Guard == g })
}
