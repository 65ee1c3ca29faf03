package scripted

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	_ "image/jpeg" // registers its decoder
	_ "image/png"  // registers its decoder
	"net/http"
	"regexp"
	"strings"
	"sync"
)

// Limits are what one provider or another refuses, or does without a word, although the
// request is well formed. A client cannot foresee them, so they fail no test.
type Limits struct {
	// Filtered is a word that gets DeepSeek's "Content Exists Risk".
	Filtered string
	// Body is the most bytes of a request, past which a proxy answers 413.
	Body int
	// Images is the most that a request may hold.
	Images int
	// CutAt is the number of tokens that a longer prompt is counted as, as by Ollama.
	CutAt int
	// AnyImage, unlike the rest, lifts a rule: images are taken unread.
	AnyImage bool
}

// SetLimits adds to what the server refuses.
func (m *Model) SetLimits(limits Limits) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.limits = limits
}

// Refusals counts the requests that were refused for a limit or a tool's schema.
func (m *Model) Refusals() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.refusals
}

// DeepSeek's bound on max_tokens, and where it stops a reply without thinking if there is none.
const mostOutput, usualOutput = 393_216, 8192

// foreignPattern matches the Unicode classes and look-arounds that OpenAI refuses in a pattern.
var foreignPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"pattern":\s*"[^"]*(\\\\p\{|\(\?<?[=!])`) })

// refusal is the answer to a request that is past a limit, or the zero Reply.
func (l Limits) refusal(r Request) Reply {
	refuse := func(format string, values ...any) Reply {
		return Reply{Status: http.StatusBadRequest, Text: fmt.Sprintf(format, values...)}
	}
	if l.Body > 0 && len(r.Body) > l.Body {
		return Reply{Status: http.StatusRequestEntityTooLarge, Text: "Request Entity Too Large"}
	}
	for _, tool := range r.Tools {
		if foreignPattern().Match(tool.Parameters) {
			return refuse("Invalid schema for function '%s': the pattern is not a 'regex'.", tool.Name)
		}
	}
	if l.Filtered != "" && bytes.Contains(r.Body, []byte(l.Filtered)) {
		return refuse("Content Exists Risk")
	}
	if l.Images > 0 && len(r.Images()) > l.Images {
		return refuse("At most %d image(s) may be provided in one request.", l.Images)
	}
	return Reply{}
}

// Images returns the files of all images, in order.
func (r Request) Images() (files [][]byte) {
	for _, m := range r.Messages {
		for _, url := range m.Images {
			_, encoded, _ := strings.Cut(url, ",")
			file, _ := base64.StdEncoding.DecodeString(encoded)
			files = append(files, file)
		}
	}
	return files
}

// objectToImages holds a request to the strictest server's formats and size.
func objectToImages(r Request) error {
	const mostPixels, mostBytes = 2000, 5_000_000 * 3 / 4
	for _, file := range r.Images() {
		decoded, format, err := image.Decode(bytes.NewReader(file))
		if err != nil || format != "png" && format != "jpeg" {
			return fmt.Errorf("could not process image (%s): %v", format, err)
		}
		if size := decoded.Bounds().Size(); max(size.X, size.Y) > mostPixels || len(file) > mostBytes {
			return fmt.Errorf("the image dimensions %v or its %d bytes exceed the allowed size", size, len(file))
		}
	}
	return nil
}
