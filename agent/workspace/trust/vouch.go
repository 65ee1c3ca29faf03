package trust

import (
	"path/filepath"
	"slices"
)

// vouch judges whether a project's item that may run may do so as the user. That takes a
// person's acceptance of it and of its files as they are now, for a pull can change them as
// well as an editor can.
func (s *Store) vouch(st *state, sub subject, review *Review) {
	if sub.source == "" || filepath.Dir(sub.source) == s.home {
		return
	}
	repo := findRepository(sub.Root)
	parts := []string{"as the user", repo.inMainCheckout(sub.Root), sub.Values}
	for _, path := range sub.Named {
		if r := st.Files[path]; r != nil && r.Hash != "" && s.concerns(st, sub.Root, path) {
			parts = append(parts, repo.inMainCheckout(path), r.Hash)
		}
	}
	content := digest(parts...)
	// Whoever accepted an agent's change vouched for the item as it was then, and for no later state.
	if len(review.Changed) > 0 && !slices.Contains(st.Accepted, spent(review.Fingerprint)) {
		st.accept(spent(review.Fingerprint))
		st.accept(content)
	}
	if review.Confined = !slices.Contains(st.Accepted, content); review.Confined {
		review.Fingerprint, review.Changed = content, nil
		if dismissal := digest(content, "seen"); !slices.Contains(st.Accepted, dismissal) {
			review.Dismissal = dismissal
		}
	}
}

func spent(fingerprint string) string { return digest(fingerprint, "spent") }

// Spare lets an item past the change that its fingerprint names, which was a person's
// own, and vouches for nothing.
func (s *Store) Spare(fingerprint string) error {
	return s.update(func(st *state) {
		st.accept(fingerprint)
		st.accept(spent(fingerprint))
	})
}

// Tell reports whether people have yet to be told of a fingerprint, and notes that they now are.
func (s *Store) Tell(fingerprint string) (first bool) {
	told := digest(fingerprint, "told")
	// Should the record not be saved, they are told again.
	_ = s.update(func(st *state) {
		first = !slices.Contains(st.Accepted, told)
		st.accept(told)
	})
	return first
}

// Touched reports whether a file changed while an agent could write it.
func (s *Store) Touched(file string) (touched bool) {
	// A record that cannot be saved still gives a judgement.
	_ = s.update(func(st *state) { touched = st.observe(file).Taint != "" })
	return touched
}
