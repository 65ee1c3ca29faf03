package endpoint

import (
	"slices"
	"strings"

	"reasonix/providers"
)

// fault says what can be done about a complaint. The words come before the status,
// because gateways pass a vendor's refusal on under a status of their own.
func (c *complaint) fault() providers.Fault {
	words := c.words()
	inStream, aboutImages := c.status == 0, mentions(words, "image", " vision", "multimodal", "multi-modal", "图片")
	switch {
	case c.status == 401:
		return providers.FaultAuth
	case c.status == 402, mentions(words, spentWords...) && (c.status != 429 || c.wait == 0):
		return providers.FaultBalance
	// No wait makes a request smaller than the tokens allowed in a minute.
	case mentions(words, "request too large") && mentions(words, "per min"):
		return providers.FaultSize
	case c.status == 429, c.status < 500 && mentions(words, "rate_limit", "rate limit"):
		return providers.FaultRateLimit
	case mentions(words, overflowWords...):
		return providers.FaultOverflow
	case mentions(words, schemaWords...):
		return providers.FaultSchema
	case mentions(words, filterWords...):
		return providers.FaultContent
	case aboutImages && mentions(words, blindWords...) && !mentions(words, "format", "mime", "animated"):
		return providers.FaultBlind
	case c.status == 413, mentions(words, sizeWords...), aboutImages && mentions(words, largeImageWords...):
		return providers.FaultSize
	case aboutImages && mentions(words, badImageWords...):
		return providers.FaultImage
	case c.status == 501, mentions(words, lastingWords...), mentions(words, alternationWords...):
		return providers.FaultRequest
	case c.status >= 500, c.status == 408:
		return providers.FaultServer
	case mentions(words, "authentication", "permission_error", "invalid_api_key", "api key"), c.status == 403 && !c.page:
		return providers.FaultAuth
	case inStream && !mentions(words, "invalid_", "not_found", "policy"):
		return providers.FaultServer
	}
	return providers.FaultRequest
}

func (c *complaint) words() string { return strings.ToLower(c.said + c.labels) }

// spentWords tell of credit or an allowance that is used up, often under a 429.
var spentWords = []string{
	"insufficient_quota", "insufficient_user_quota", "insufficient balance", "insufficient credits", "credit balance", "billing_error",
	"exceeded_current_quota", "usage limit", "usage_limit", "usagelimiterror", "out of budget", "budget_exceeded", "budget has been exceeded",
	"per-day", "per day", "arrearage", "余额不足", "使用上限",
}

var overflowWords = []string{
	"context_length_exceeded", "context_window_exceeded", "maximum context length", "context window", "context limit", "context size",
	"context length", "prompt is too long", "prompt too long", "input is too long", "maximum prompt length",
	"maximum model length", "exceeds the maximum number of tokens", "model token limit", "range of input length",
	"reduce the length of the messages", "prompt exceeds max length", "prompt token count", "input token exceed", "input tokens exceed",
	"maximum allowed input length", "token limit exceeded", "too many input tokens", "exceed max message tokens", "prompt 超长",
}

var schemaWords = []string{
	"invalid schema for function", "invalid_function_parameters", "input_schema", "function.parameters", "function_declarations",
	"functiondeclaration", "json schema conversion failed", "invalid tool schema", "flavored json schema",
}

// filterWords tell of moderation.
var filterWords = []string{
	"content exists risk", "considered high risk", "data_inspection_failed", "datainspectionfailed", "inappropriate content",
	"content_filter", "content management policy", "content_policy_violation", "flagged", "sensitive content", "new_sensitive", "敏感内容",
}

// blindWords go with a word for images, and leave no doubt that the model takes none.
var blindWords = []string{
	"not support image", "n't support image", "not support vision", "not support multi", "image input is not supported",
	"only supported by certain models", "unknown variant", "no endpoints found", "not a multi", "not enabled", "at most 0 image",
}

var sizeWords = []string{"request_too_large", "entity too large", "payload too large", "body exceeds", "body too large"}

// largeImageWords and badImageWords go with a word for images.
var (
	largeImageWords = []string{"exceed", "too large", "too many", "at most", "dimensions"}
	badImageWords   = []string{"not support", "unsupported", "n't support", "could not", "cannot", "unable", "failed to", "valid", "not match", "格式"}
)

// lastingWords tell of a server's own set-up, which some report as a 5xx although no
// wait will cure it.
var lastingWords = []string{"jinja", "model_not_found", "requires more system memory", "unable to load model", "unable to generate parser"}

// toolWords tell of a model or a server that cannot call tools.
var toolWords = []string{"not support tools", "support tool use", "enable-auto-tool-choice", "--jinja"}

func mentions(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}
