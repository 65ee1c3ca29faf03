package picture

import (
	"bytes"
	"encoding/binary"
	"image"

	"golang.org/x/image/math/f64"
)

// orientation is how a camera says that its pixels are to be shown: with rows and
// columns swapped, and then mirrored. A scaled copy has no Exif data to say so.
type orientation struct{ swap, mirrorX, mirrorY bool }

var upright orientation

// orientationOf reads the Exif tag, whose values run from 1 to 8.
func orientationOf(jpeg []byte) orientation {
	const tag, entrySize = 0x0112, 12
	_, tiff, _ := bytes.Cut(jpeg[:min(len(jpeg), 1<<16)], []byte("Exif\x00\x00"))
	if len(tiff) < 8 {
		return upright
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	table := tiff[min(order.Uint32(tiff[4:]), uint32(len(tiff)-2)):]
	entries := table[2:]
	for left := order.Uint16(table); left > 0 && len(entries) >= entrySize; left, entries = left-1, entries[entrySize:] {
		if n := order.Uint16(entries[8:]); order.Uint16(entries) == tag && 1 <= n && n <= 8 {
			return orientation{swap: n >= 5, mirrorX: n == 2 || n == 3 || n == 6 || n == 7, mirrorY: n == 3 || n == 4 || n == 7 || n == 8}
		}
	}
	return upright
}

func (o orientation) size(stored image.Point) image.Point {
	if o.swap {
		return image.Pt(stored.Y, stored.X)
	}
	return stored
}

// mapping takes the stored pixels to an upright image of a size.
func (o orientation) mapping(stored image.Rectangle, to image.Point) f64.Aff3 {
	from := o.size(stored.Size())
	origin := o.size(stored.Min)
	axis := func(length, scaled, start int, mirrored bool) (factor, shift float64) {
		if factor = float64(scaled) / float64(length); mirrored {
			return -factor, float64(scaled) + factor*float64(start)
		}
		return factor, -factor * float64(start)
	}
	x, dx := axis(from.X, to.X, origin.X, o.mirrorX)
	y, dy := axis(from.Y, to.Y, origin.Y, o.mirrorY)
	if o.swap {
		return f64.Aff3{0, x, dx, y, 0, dy}
	}
	return f64.Aff3{x, 0, dx, 0, y, dy}
}
