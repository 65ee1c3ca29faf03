package terminal

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"
)

// maxTape is how much output is kept of each of the two screens.
const maxTape = 512 << 10

// pieceSize is the size from which a tape starts another piece. It forgets by the piece.
const pieceSize = 16 << 10

// Piece is output, with the size of the screen that it was written for.
type Piece struct {
	Size  Size
	Bytes []byte
}

// endsBefore keeps a character in one piece, unless the output is no text at all.
func (p Piece) endsBefore(output []byte) bool {
	return len(p.Bytes) >= pieceSize && len(output) > 0 && (utf8.RuneStart(output[0]) || len(p.Bytes) >= 4*pieceSize)
}

// tape is the latest output.
type tape struct {
	pieces []Piece
	length int
	// cut says that the start has been forgotten.
	cut bool
}

// add takes text or one whole sequence, so that no piece starts inside a sequence.
func (t *tape) add(size Size, output []byte) {
	last := len(t.pieces) - 1
	if last < 0 || t.pieces[last].Size != size || t.pieces[last].endsBefore(output) {
		if last >= 0 && len(t.pieces[last].Bytes) == 0 {
			t.pieces = t.pieces[:last]
		}
		t.pieces, last = append(t.pieces, Piece{Size: size}), len(t.pieces)
	}
	t.pieces[last].Bytes = append(t.pieces[last].Bytes, output...)
	for t.length += len(output); t.length > maxTape && len(t.pieces) > 1; t.cut = true {
		t.length -= len(t.pieces[0].Bytes)
		t.pieces = slices.Delete(t.pieces, 0, 1)
	}
}

// lasting are the modes that outlive the output which set them: cursor keys, wrapping, the
// cursor, the mouse, focus reports and bracketed paste.
var lasting = []int{1, 7, 9, 25, 1000, 1002, 1003, 1004, 1006, 2004}

// recording is what brings a new emulator to the screen that the program has drawn. Playing
// the output again, at the sizes that it had, keeps wrapped lines and all else that only the
// emulator knows of.
type recording struct {
	size Size
	main tape
	// alternate is the screen of a program such as an editor. It goes when the program
	// leaves it, so that its drawing never pushes out the shell's history.
	alternate *tape
	modes     map[int]bool
	// unfinished is the start of a sequence.
	unfinished []byte
}

// write takes output that may end anywhere. It returns what is whole, and the same without
// its questions.
func (r *recording) write(output []byte) (whole, quiet []byte) {
	stream := append(r.unfinished, output...)
	rest := stream
	for len(rest) > 0 {
		n := next(rest)
		if n == 0 && len(rest) < maxSequence {
			break
		} else if n == 0 {
			n = len(rest)
		}
		if !asks(rest[:n]) {
			quiet = append(quiet, rest[:n]...)
			r.keep(rest[:n])
		}
		rest = rest[n:]
	}
	r.unfinished = bytes.Clone(rest)
	return stream[:len(stream)-len(rest)], quiet
}

func (r *recording) keep(token []byte) {
	if string(token) == "\x1bc" {
		r.main, r.alternate, r.modes = tape{}, nil, nil
	}
	modes, on := switched(token)
	for _, mode := range modes {
		if slices.Contains(lasting, mode) {
			if r.modes == nil {
				r.modes = map[int]bool{}
			}
			r.modes[mode] = on
		}
	}
	switch {
	case slices.ContainsFunc(modes, func(mode int) bool { return mode == 47 || mode == 1047 || mode == 1049 }):
		if r.main.add(r.size, token); !on {
			r.alternate = nil
		} else if r.alternate == nil {
			r.alternate = &tape{}
		}
	case r.alternate != nil:
		r.alternate.add(r.size, token)
	default:
		r.main.add(r.size, token)
	}
}

// play returns the screen so far. If it is not complete, the program must draw again.
func (r *recording) play() (pieces []Piece, complete bool) {
	pieces, complete = slices.Clone(r.main.pieces), true
	if r.alternate != nil {
		pieces, complete = append(pieces, r.alternate.pieces...), !r.alternate.cut
	}
	// Turning any mouse mode off turns off all, so those that are on come last.
	var off, on []byte
	for _, mode := range lasting {
		if set, known := r.modes[mode]; set {
			on = fmt.Appendf(on, "\x1b[?%dh", mode)
		} else if known {
			off = fmt.Appendf(off, "\x1b[?%dl", mode)
		}
	}
	return append(pieces, Piece{r.size, append(off, on...)}), complete
}
