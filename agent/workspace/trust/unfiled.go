package trust

import (
	"maps"
	"slices"

	"reasonix/tools/disk/realpath"
)

// Unfiled is a waiting item that no file declares, such as an editor's MCP server.
type Unfiled struct {
	Name string
	Review
}

// Unfiled lists those of a workspace. Only the process that was given one knows
// it, so the record is how any other can offer it for acceptance.
func (s *Store) Unfiled(workspace string) []Unfiled {
	if st, _, err := s.load(); err != nil || len(st.Unfiled) == 0 {
		return nil
	}
	var waiting []Unfiled
	_ = s.update(func(st *state) { // a record that cannot be saved still gives a judgement
		for _, id := range slices.Sorted(maps.Keys(st.Unfiled)) {
			if sub := st.Unfiled[id]; sub.Root == realpath.Of(workspace) {
				if review := s.judge(st, id, sub); !review.Allowed {
					waiting = append(waiting, Unfiled{sub.Name, review})
				}
			}
		}
	})
	return waiting
}
