package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"reasonix/providers"
	"reasonix/tools/disk/textfile"
)

// Content is a result, prompt or resource as a model can take it. What a model
// cannot take, such as audio, is named in the text.
type Content struct {
	Text   string
	Images []providers.Image
}

func contentOf(result *sdk.CallToolResult) Content {
	var c Content
	for _, block := range result.Content {
		c.add(block)
	}
	// Most servers send the same data twice, and once is enough to pay for.
	if data := result.StructuredContent; data != nil && !conveys(c.Text, data) {
		if text, err := json.Marshal(data); err == nil {
			c.say(string(text))
		}
	}
	c.Text = cmp.Or(c.Text, "(no output)")
	return c
}

func (c *Content) add(block sdk.Content) {
	switch block := block.(type) {
	case *sdk.TextContent:
		c.say(block.Text)
	case *sdk.ImageContent:
		c.addBytes(block.MIMEType, block.Data)
	case *sdk.AudioContent:
		c.addBytes(block.MIMEType, block.Data)
	case *sdk.ResourceLink:
		c.say(strings.TrimSpace(fmt.Sprintf("[resource %s] %s", block.URI, cmp.Or(block.Description, block.Name))))
	case *sdk.EmbeddedResource:
		c.addResource(block.Resource)
	}
}

func (c *Content) addResource(resource *sdk.ResourceContents) {
	switch {
	case resource == nil:
	case len(resource.Blob) > 0:
		c.addBytes(resource.MIMEType, resource.Blob)
	default:
		c.say(resource.Text)
	}
}

// addBytes goes by the bytes and not by their label: a provider refuses the whole
// conversation over one mislabelled image.
func (c *Content) addBytes(label string, data []byte) {
	switch kind, isImage := textfile.MediaType(bytes.NewReader(data)); {
	case isImage && len(data) <= textfile.MaxImage:
		c.Images = append(c.Images, providers.Image{MediaType: kind, Data: data})
		c.say(fmt.Sprintf("[%s, %d bytes]", kind, len(data)))
	case strings.HasSuffix(kind, "charset=utf-8"):
		c.say(strings.ToValidUTF8(string(data), "\uFFFD"))
	default:
		c.say(fmt.Sprintf("[%s, %d bytes, not shown]", cmp.Or(label, "binary data"), len(data)))
	}
}

func (c *Content) say(text string) {
	if c.Text != "" && text != "" {
		c.Text += "\n"
	}
	c.Text += text
}

// conveys reports whether text already holds every value of the decoded JSON.
func conveys(text string, data any) bool {
	var decoded any
	if json.Unmarshal([]byte(text), &decoded) == nil {
		text += fmt.Sprint(decoded) // JSON escapes some characters
	}
	return text != "" && mentions(text, data)
}

func mentions(text string, data any) bool {
	switch data := data.(type) {
	case map[string]any:
		for _, value := range data {
			if !mentions(text, value) {
				return false
			}
		}
	case []any:
		for _, value := range data {
			if !mentions(text, value) {
				return false
			}
		}
	case nil:
	default:
		return strings.Contains(text, fmt.Sprint(data))
	}
	return true
}
