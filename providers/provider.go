// Package providers defines how the agent talks to a model: one streaming
// interface, the messages that cross it, and a registry of wire formats.
// Each format lives in a subpackage that registers itself in init.
package providers

import (
	"context"
	"time"
)

// Provider streams one model's replies.
type Provider interface {
	// Name is the provider's name in the configuration.
	Name() string
	// Stream makes one attempt; retrying is the caller's job. The channel ends
	// with exactly one ChunkDone or ChunkError and is then closed. When ctx
	// ends it may be closed with neither.
	Stream(ctx context.Context, req Request) (<-chan Chunk, error)
}

// Config names one model at one address.
type Config struct {
	Name    string
	BaseURL string
	Model   string
	APIKey  string
	// KeyEnv is the variable that holds the key, for errors to name.
	KeyEnv  string
	Headers map[string]string
	// Vision is whether the model takes images. Without it, a short line of
	// text stands in for each image.
	Vision bool
	// MaxTokens bounds a reply; zero leaves it to the model's own limit.
	MaxTokens int
	// IdleTimeout fails a stream that stays silent; zero means five minutes.
	IdleTimeout time.Duration
}

// Request is everything a model sees for one reply.
type Request struct {
	System      string
	Tools       []ToolSchema
	Messages    []*Message
	Temperature *float64
	// Effort is one of Efforts, or empty for the model's default.
	Effort string
	// CacheKey is the same for all requests of a conversation.
	CacheKey string
	// Purpose says why a request that is no step was made, such as "summary". It goes
	// in PurposeHeader, and so changes nothing that a provider caches.
	Purpose string
	// Tokens estimates the prompt, for the room that is left to the reply.
	Tokens int
}

// PurposeHeader lets a gateway tell a summary or a title from a step.
const PurposeHeader = "X-Reasonix-Purpose"

// Efforts lists the reasoning efforts, weakest first. Each wire format maps
// them to the nearest value that it has.
var Efforts = []string{"off", "low", "medium", "high", "max"}

// ChunkType tells which fields of a Chunk are set.
type ChunkType int

// The kinds of chunk.
const (
	ChunkText      ChunkType = iota // Text
	ChunkReasoning                  // Text
	ChunkDraft                      // Text, a piece of a call that is still being written
	ChunkToolCall                   // Call; sent only once the stream has ended properly
	ChunkDone                       // Finish, Usage and Opaque
	ChunkError                      // Err
)

// Chunk is one piece of a streamed reply.
type Chunk struct {
	Type   ChunkType
	Text   string
	Call   *ToolCall
	Finish Finish
	// Usage is nil when the provider reported none.
	Usage  *Usage
	Opaque *Opaque
	Err    error
}

// Finish is why a reply ended.
type Finish string

// The reasons a reply ends.
const (
	FinishStop     Finish = "stop"
	FinishLength   Finish = "length"
	FinishFiltered Finish = "filtered"
)

// Usage is the provider's own count for one request.
type Usage struct {
	// Prompt is all input tokens, cached ones included.
	Prompt     int `json:"prompt"`
	Completion int `json:"completion"`
	// CacheHit and CacheWrite are the parts of Prompt that were read from the
	// cache and written to it at a surcharge.
	CacheHit   int `json:"cacheHit"`
	CacheWrite int `json:"cacheWrite,omitempty"`
	// Reasoning is the part of Completion spent on thinking.
	Reasoning int `json:"reasoning,omitempty"`
	// BilledUSD is the charge, where the provider states one.
	BilledUSD float64 `json:"billedUsd,omitempty"`
}
