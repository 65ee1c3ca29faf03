// Package picture makes an image fit to be sent to any model. One image that a
// provider refuses would fail every later request of its conversation.
package picture

import (
	"bytes"
	"image"
	"image/color"
	_ "image/gif" // registers its decoder
	"image/jpeg"
	"image/png"
	"runtime"
	"sync"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers its decoder

	"reasonix/providers"
	"reasonix/providers/phrase"
)

// Side is the most pixels that every provider takes on an image's longer side.
// Anthropic's limit is the lowest, in a request with many images.
const Side = 2000

// maxDecoded bounds the memory of the one image that is decoded at a time.
const maxDecoded = 128 << 20

var decoding sync.Mutex

// Fitted is an image that is ready to send, with its size before and after.
type Fitted struct {
	providers.Image
	From, To image.Point
}

// Fit returns data as it is if that is a sound PNG or JPEG within side pixels, and
// else a smaller copy in one of those two formats, which every server reads.
func Fit(data []byte, side int) (Fitted, error) {
	header, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || header.Width <= 0 || header.Height <= 0 {
		return Fitted{}, phrase.Errorf("it is damaged, or no PNG, JPEG, GIF or WebP image")
	}
	needs := float64(header.Width) * float64(header.Height) * bytesPerPixel(header, format, data)
	if needs > maxDecoded {
		return Fitted{}, phrase.Errorf("at %d×%d pixels it is too large to scale; make a smaller copy", header.Width, header.Height)
	}
	decoding.Lock()
	defer decoding.Unlock()
	if needs > maxDecoded/4 {
		// Left to its own pace, the collector would let several such images pile up.
		defer runtime.GC()
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return Fitted{}, phrase.Errorf("it is damaged (%v)", err)
	}
	size := decoded.Bounds().Size()
	if max(size.X, size.Y) <= side && len(data) <= maxBytes(side) && (format == "png" || format == "jpeg") {
		return Fitted{providers.Image{MediaType: "image/" + format, Data: data}, size, size}, nil
	}
	turn := upright
	if format == "jpeg" {
		turn = orientationOf(data)
	}
	scaled := scale(decoded, turn, side)
	return Fitted{encode(scaled, format == "jpeg", maxBytes(side)), turn.size(size), scaled.Rect.Size()}, nil
}

// Fits reports whether Fit would leave a sound PNG or JPEG as it is.
func Fits(data []byte, side int) bool {
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	return err == nil && max(header.Width, header.Height) <= side && len(data) <= maxBytes(side)
}

// maxBytes is 2 MB at Side, well under Anthropic's 5 MB of base64.
func maxBytes(side int) int { return side * side / 2 }

// bytesPerPixel is about what a decoder will hold.
func bytesPerPixel(header image.Config, format string, data []byte) float64 {
	const interlaceAt = 28
	depth := 4.0
	switch _, paletted := header.ColorModel.(color.Palette); {
	case format == "jpeg" && bytes.Contains(data, []byte("\xff\xc2\x00")):
		// A progressive image keeps every coefficient until its last scan.
		return 10
	case format == "webp", header.ColorModel == color.CMYKModel, header.ColorModel == color.RGBA64Model, header.ColorModel == color.NRGBA64Model:
		depth = 8
	case paletted:
		depth = 1
	case header.ColorModel == color.YCbCrModel:
		depth = 2.5
	}
	if format == "gif" || format == "png" && data[interlaceAt] != 0 {
		return 2 * depth
	}
	return depth
}

// scale draws an image upright, within side pixels.
func scale(source image.Image, turn orientation, side int) *image.RGBA {
	bounds := source.Bounds()
	from := turn.size(bounds.Size())
	longest := max(from.X, from.Y, side)
	scaled := image.NewRGBA(image.Rect(0, 0, max(1, from.X*side/longest), max(1, from.Y*side/longest)))
	// Transform needs no buffer, where Scale would take 32 bytes a pixel.
	draw.BiLinear.Transform(scaled, turn.mapping(bounds, scaled.Rect.Size()), source, bounds, draw.Src, nil)
	return scaled
}

// encode prefers PNG, which keeps a screenshot's text sharp.
func encode(scaled *image.RGBA, photo bool, limit int) providers.Image {
	// Neither encoder can fail on an image of this size, written to memory.
	var out bytes.Buffer
	if !photo {
		if png.Encode(&out, scaled); out.Len() <= limit {
			return providers.Image{MediaType: "image/png", Data: out.Bytes()}
		}
	}
	// JPEG would turn what is transparent black.
	flat := image.NewRGBA(scaled.Rect)
	draw.Draw(flat, flat.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, scaled, image.Point{}, draw.Over)
	for quality := 85; ; quality -= 20 {
		out.Reset()
		if jpeg.Encode(&out, flat, &jpeg.Options{Quality: quality}); out.Len() <= limit || quality < 30 {
			return providers.Image{MediaType: "image/jpeg", Data: out.Bytes()}
		}
	}
}
