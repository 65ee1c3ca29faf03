// Package loose reads JSON from programs that are not strict about its types.
package loose

import "encoding/json"

// Text is a JSON string's text, or any other value as it was written.
func Text(value json.RawMessage) (text string) {
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
