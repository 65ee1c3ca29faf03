package endpoint

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"time"

	"reasonix/providers"
	"reasonix/providers/loose"
)

// complaint is a failure in a server's own words.
type complaint struct {
	status int // the HTTP status, or the one named inside a 200
	said   string
	labels string // its codes and types, for classifying
	window int
	// page is set when the answer is a web page, and so not the API's own.
	page bool
	// wait is how long the server asks to be left alone.
	wait time.Duration
}

// errorShape covers the JSON that vendors wrap a failure in.
type errorShape struct {
	Error    json.RawMessage `json:"error"`
	Response json.RawMessage `json:"response"`
	Message  json.RawMessage `json:"message"`
	Detail   json.RawMessage `json:"detail"`
	Code     json.RawMessage `json:"code"`
	Type     string          `json:"type"`
	Param    string          `json:"param"`
	Window   int             `json:"n_ctx"`
	Metadata struct {
		Raw string `json:"raw"`
	} `json:"metadata"`
	Choices []json.RawMessage `json:"choices"`
	Finish  string            `json:"finish_reason"`
}

// read takes what it can from body; a field of an unexpected type is skipped.
func (c *complaint) read(body []byte) {
	var list []json.RawMessage
	if json.Unmarshal(body, &list) == nil && len(list) > 0 {
		body = list[0]
	}
	var shape errorShape
	json.Unmarshal(body, &shape)
	code := loose.Text(shape.Code)
	if status, _ := strconv.Atoi(code); c.status == 0 && 400 <= status && status < 600 {
		c.status = status
	}
	c.labels += " " + code + " " + shape.Type + " " + shape.Param
	c.window = cmp.Or(shape.Window, c.window)
	c.said = cmp.Or(loose.Text(shape.Message), loose.Text(shape.Detail), c.said, shape.Finish)
	if shape.Metadata.Raw != "" {
		c.said += ": " + shape.Metadata.Raw
	}
	for _, inner := range append(shape.Choices, shape.Response, shape.Error) {
		if len(inner) > 0 && inner[0] == '{' {
			c.read(inner)
		} else if c.said == "" {
			c.said = loose.Text(inner)
		}
	}
}

// tool finds the tool that a complaint points to, by its name or its place.
func (c *complaint) tool(offered []providers.ToolSchema) string {
	for _, tool := range offered {
		for _, quote := range []string{"'", `"`, "`"} {
			if mentions(c.said, "function "+quote+tool.Name+quote, "tool "+quote+tool.Name+quote, quote+tool.Name+quote+" function") {
				return tool.Name
			}
		}
	}
	// Gemini counts its declarations inside tools[0].
	for _, pattern := range []func() *regexp.Regexp{declarationPlace, toolPlace} {
		if match := pattern().FindStringSubmatch(c.words()); match != nil {
			if i, err := strconv.Atoi(match[1]); err == nil && i < len(offered) {
				return offered[i].Name
			}
		}
	}
	return ""
}

var (
	declarationPlace = lazy(`function_declarations\[(\d+)`)
	toolPlace        = lazy(`tools[.\[](\d+)`)
)
