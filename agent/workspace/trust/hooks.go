package trust

import (
	"slices"

	"reasonix/agent/workspace/config"
)

// Lost is a blocking hook that left its file while an agent could write there.
type Lost struct {
	// Guard is its Item.Guard.
	Guard string
	// Fingerprint names the loss. Once that is accepted, the hook is forgotten.
	Fingerprint string
}

// LostHooks notes which of a settings file's blocking hooks a person has written
// or accepted, and returns those that an agent may have taken out since.
func (s *Store) LostHooks(workspace, file string, declared []Item) []Lost {
	if len(declared) == 0 && !s.knowsGuards(file) {
		return nil
	}
	var lost []Lost
	// As in Dropped, a failure to save or to read lets nothing through.
	_ = s.update(func(st *state) {
		var present []config.Guard
		for _, item := range declared {
			if s.review(st, workspace, item).Guards {
				present = append(present, hookGuard(item))
			}
		}
		for _, g := range st.sight(file, present) {
			if fingerprint := digest(file, g.Value, st.Files[file].Taint); !slices.Contains(st.Accepted, fingerprint) {
				lost = append(lost, Lost{g.Value, fingerprint})
			} else {
				st.Guards[file] = slices.DeleteFunc(st.Guards[file], func(old sighting) bool { return old.Guard == g })
			}
		}
	})
	return lost
}

func hookGuard(item Item) config.Guard { return config.Guard{Key: "hooks", Value: item.Guard} }
