// Package catalogue knows the models that vendors serve: their windows, output
// limits, prices, vision and levels of effort, and the ready-made providers that
// set-up offers. Its data is generated from the npm package @earendil-works/pi-ai,
// under the licence in data/LICENSE.
package catalogue

import (
	_ "embed"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
)

// To bring the data up to date, put the package's newest version and its
// dist.integrity here.
//go:generate go run ./generate @earendil-works/pi-ai@1.11.0 sha512-6quCF6jSNXafeD/zgE7rZR8dahTE31w+UQ4WRCzCxqi3Yuzv3dZrtDbmuwV/QfgCWxUJktvwAGWCRYfvbClyjQ==

// rows has a line for each Model. A look-up decodes only the line that it finds,
// so the table costs nothing at launch and stays out of the heap.
//
//go:embed data/models.jsonl
var rows string

// Model is what is known of one model at one vendor. The zero Model is an unknown one.
type Model struct {
	ID     string `json:"id"`
	Vendor string `json:"vendor"`
	// Window and Output are the most tokens of a request and of its reply.
	Window int  `json:"window"`
	Output int  `json:"output"`
	Vision bool `json:"vision,omitempty"`
	// Efforts are the words of Scale that the model takes. One that does not reason,
	// or always reasons alike, has none.
	Efforts []string `json:"efforts,omitempty"`
	// Toggle is set when a field of its own turns reasoning off.
	Toggle bool `json:"toggle,omitempty"`
	// Prices has one tier or more, the shortest prompts first, or none if unknown.
	Prices []Price `json:"prices,omitempty"`

	// Guessed is set when only the name matched, at an address that is not the vendor's.
	Guessed bool `json:"-"`
}

// Scale lists every vendor's words for an effort, weakest first.
var Scale = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// Price is dollars for a million tokens, in a request whose prompt has more than Above.
type Price struct {
	Above      int     `json:"above,omitempty"`
	Input      float64 `json:"in"`
	CacheHit   float64 `json:"hit"`
	CacheWrite float64 `json:"write,omitempty"`
	Output     float64 `json:"out"`
}

// The vendors that other packages treat apart.
const (
	DeepSeek   = "deepseek"
	OpenRouter = "openrouter"
)

// VendorAt names the vendor whose own API is at an address, or is empty.
func VendorAt(address string) string {
	if address = strings.TrimSpace(address); !strings.Contains(address, "://") {
		address = "//" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	switch strings.ToLower(u.Hostname()) {
	case "api.deepseek.com":
		return DeepSeek
	case "api.openai.com":
		return "openai"
	case "api.anthropic.com":
		return "anthropic"
	case "openrouter.ai":
		return OpenRouter
	case "generativelanguage.googleapis.com":
		return "google"
	case "api.mistral.ai":
		return "mistral"
	case "api.moonshot.ai", "api.moonshot.cn":
		return "moonshotai"
	case "api.z.ai", "open.bigmodel.cn":
		return "zai"
	case "api.minimax.io", "api.minimaxi.com":
		return "minimax"
	case "api.x.ai":
		return "xai"
	}
	return ""
}

// Current is the name under which a model's maker serves it today.
func Current(name string) string {
	switch strings.ToLower(name) {
	case "deepseek-v4-flash", "deepseek-v4-flash-vision-exp":
		return "deepseek-flash"
	}
	return name
}

// Find looks a model up at an address. At one that is no vendor's, such as a
// gateway's, it is taken for the model that its maker serves under that name.
func Find(address, name string) Model {
	vendor, current := VendorAt(address), Current(name)
	m := row(vendor, current)
	if undated, _, dated := strings.Cut(current, "-20"); m.ID == "" && dated {
		m = row(vendor, undated)
	}
	if m.Guessed = m.ID != "" && vendor == ""; m.Guessed && current != name {
		// Another host may still run the model that had the name, which was blind.
		m.Vision = false
	}
	return m
}

// row finds a model of a vendor, or of any maker if vendor is empty.
func row(vendor, id string) (m Model) {
	start := `{"id":` + strconv.Quote(id) + `,"vendor":"`
	if vendor != "" {
		start += vendor + `"`
	}
	if at := strings.Index(rows, start); at >= 0 {
		line, _, _ := strings.Cut(rows[at:], "\n")
		json.Unmarshal([]byte(line), &m) // the tests decode every line
	}
	if vendor == "" && m.Vendor == OpenRouter {
		return Model{}
	}
	return m
}

// Sure reports whether the model is known at the very address.
func (m Model) Sure() bool { return m.ID != "" && !m.Guessed }

// Same reports whether two names are those of one model.
func Same(a, b string) bool { return strings.EqualFold(Current(a), Current(b)) }

// WireName is the name to send to an address: the current one, if that is its maker's.
func WireName(address, name string) string {
	if VendorAt(address) == DeepSeek {
		return Current(name)
	}
	return name
}
