package picture

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// marked is black, with a white quarter at the top left.
func marked(width, height int) image.Image {
	m := image.NewGray(image.Rect(0, 0, width, height))
	draw.Draw(m, image.Rect(0, 0, width/2, height/2), image.White, image.Point{}, draw.Src)
	return m
}

func encoded(format string, m image.Image) []byte {
	var out bytes.Buffer
	switch format {
	case "png":
		png.Encode(&out, m)
	case "gif":
		gif.Encode(&out, m, nil)
	default:
		jpeg.Encode(&out, m, nil)
	}
	return out.Bytes()
}

// mark is the corner of an image that is white, counted in reading order.
func mark(t *testing.T, data []byte) int {
	m, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	size := m.Bounds().Size()
	return slices.IndexFunc([]image.Point{{1, 1}, {3, 1}, {1, 3}, {3, 3}}, func(p image.Point) bool {
		return color.GrayModel.Convert(m.At(size.X*p.X/4, size.Y*p.Y/4)).(color.Gray).Y > 200
	})
}

func TestAnImageIsKeptScaledOrConverted(t *testing.T) {
	for _, c := range []struct {
		format, mediaType string
		from, to          image.Point
	}{
		{"png", "image/png", image.Pt(200, 100), image.Pt(200, 100)},
		{"png", "image/png", image.Pt(800, 500), image.Pt(200, 125)},
		{"jpeg", "image/jpeg", image.Pt(300, 600), image.Pt(100, 200)},
		{"gif", "image/png", image.Pt(40, 20), image.Pt(40, 20)},
	} {
		data := encoded(c.format, marked(c.from.X, c.from.Y))
		got, err := Fit(data, 200)
		if err != nil || got.MediaType != c.mediaType || got.From != c.from || got.To != c.to || mark(t, got.Data) != 0 || !Fits(got.Data, 200) {
			t.Errorf("%+v: got %s at %v, %v", c, got.MediaType, got.To, err)
		}
		if kept := c.format != "gif" && c.from == c.to; bytes.Equal(got.Data, data) != kept {
			t.Errorf("%+v: its bytes should be kept: %v", c, kept)
		}
	}
}

func TestAHeavyImageBecomesALightJPEG(t *testing.T) {
	noise := image.NewGray(image.Rect(0, 0, 300, 300))
	rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	if got, err := Fit(encoded("png", noise), 300); err != nil || got.MediaType != "image/jpeg" || !Fits(got.Data, 300) {
		t.Errorf("%d bytes of %s, %v", len(got.Data), got.MediaType, err)
	}
}

func TestAScaledPhotoStaysUpright(t *testing.T) {
	photo := encoded("jpeg", marked(400, 200))
	for value, corner := range map[byte]int{1: 0, 2: 1, 3: 3, 4: 2, 5: 0, 6: 1, 7: 3, 8: 2} {
		exif := append([]byte("\xff\xe1\x00\x1eExif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"), value, 0, 0)
		got, err := Fit(slices.Concat(photo[:2], exif, photo[2:]), 100)
		if err != nil || mark(t, got.Data) != corner || (got.To.Y > got.To.X) != (value >= 5) {
			t.Errorf("orientation %d: %v, %v", value, got.To, err)
		}
	}
}

func TestAHugeImageIsRefusedFromItsHeader(t *testing.T) {
	data := encoded("png", marked(8, 8))
	binary.BigEndian.PutUint32(data[16:], 30_000)
	binary.BigEndian.PutUint32(data[20:], 30_000)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	if _, err := Fit(data, Side); err == nil || !strings.Contains(err.Error(), "30000×30000") {
		t.Errorf("got %v", err)
	}
}

func TestDamageGivesAnErrorOrASoundImage(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		data := encoded(rapid.SampledFrom([]string{"png", "jpeg", "gif"}).Draw(rt, "format"), marked(64, 48))
		at := rapid.IntRange(0, len(data)-1).Draw(rt, "at")
		if data[at] ^= 1; rapid.Bool().Draw(rt, "cut") {
			data = data[:at]
		}
		orientationOf(append([]byte("Exif\x00\x00"), data...))
		if got, err := Fit(data, 100); err == nil {
			mark(t, got.Data)
		}
	})
}

func BenchmarkAScreenshotOf4000Pixels(b *testing.B) {
	shot := image.NewRGBA(image.Rect(0, 0, 4000, 2500))
	draw.Draw(shot, shot.Rect, marked(4000, 2500), image.Point{}, draw.Src)
	data := encoded("png", shot)
	for b.Loop() {
		Fit(data, Side)
	}
}
