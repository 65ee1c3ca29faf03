package mend

import "strings"

// All sizes are in bytes.
const (
	// A loop is at least so many copies, and so long.
	leastCopies, leastLoop = 8, 2000
	// A reply that is still coming is given longer, for it may be a table or a test's
	// data: runaway where a sentence repeats, and reach where anything shorter does.
	sentence, runaway = 16, 48 << 10
	// reach is how far back a search looks.
	reach = 256 << 10
)

// Runaway reports whether unfinished text has repeated itself for too long to be meant.
func Runaway(text string) bool {
	if len(text) < runaway {
		return false
	}
	period, length := repeats(text)
	return length >= reach || length >= runaway && period >= sentence
}

// Endless is Runaway for the arguments of a call, where a file may well repeat a line.
func Endless(arguments string) bool {
	if len(arguments) < reach {
		return false
	}
	_, length := repeats(arguments)
	return length >= reach
}

// Unloop returns text without the repeats that it ends in, if it does. Two copies stay.
func Unloop(text string) (_ string, looped bool) {
	period, length := repeats(text)
	if length < leastLoop {
		return text, false
	}
	start := len(text) - length
	for start > 0 && text[start-1] == text[start-1+period] {
		start--
	}
	return strings.ToValidUTF8(text[:start+2*period], ""), true
}

// repeats finds the longest end of text that is one piece over and over, in linear
// time: it is the failure function of Knuth, Morris and Pratt, read backwards.
func repeats(text string) (period, length int) {
	n := min(len(text), reach)
	back := func(i int) byte { return text[len(text)-1-i] }
	border := make([]int32, n)
	for i, k := 1, 0; i < n; i++ {
		for k > 0 && back(i) != back(k) {
			k = int(border[k-1])
		}
		if back(i) == back(k) {
			k++
		}
		if border[i] = int32(k); i+1 >= leastCopies*(i+1-k) {
			period, length = i+1-k, i+1
		}
	}
	return period, length
}
