package lsp

import "slices"

// problem is an error in a file.
type problem struct {
	line int
	// code is the text of its line, by which it is known after it has moved.
	message, code string
}

// without returns the problems that known does not account for. Each known one accounts for
// one with its message: on the same code if there is such, and otherwise anywhere.
func without(problems, known []problem) []problem {
	problems, known = slices.Clone(problems), slices.Clone(known)
	for _, exact := range []bool{true, false} {
		problems = slices.DeleteFunc(problems, func(p problem) bool {
			i := slices.IndexFunc(known, func(k problem) bool { return k.message == p.message && (!exact || k.code == p.code) })
			if i >= 0 {
				known = slices.Delete(known, i, i+1)
			}
			return i >= 0
		})
	}
	return problems
}

// history is what a turn has learnt of one file's problems.
type history struct {
	// told are those that the model introduced, and old those from before it did.
	told, old []problem
}

// introduced returns what is new in after. A syntax error hides a file's other errors, so
// those that come back when the model mends its own are not new.
func (h *history) introduced(before, after []problem) []problem {
	if len(without(before, h.told)) < len(before) {
		before = slices.Concat(before, without(h.old, before))
	} else {
		h.told, h.old = nil, before
	}
	fresh := without(after, before)
	h.told = append(h.told, fresh...)
	return fresh
}
