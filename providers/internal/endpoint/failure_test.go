package endpoint

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"reasonix/providers"
)

func TestEachVendorsWordingIsUnderstood(t *testing.T) {
	const overflow = providers.FaultOverflow
	for _, test := range []struct {
		status int
		said   string
		fault  providers.Fault
		window int
	}{
		{400, "This model's maximum context length is 131072 tokens. However, you requested 140000 tokens.", overflow, 131072},
		{400, "This endpoint's maximum context length is 1,048,576 tokens. However, you requested about 2,000,000 tokens (of text and image input).", overflow, 1048576},
		{400, "prompt is too long: 208310 tokens > 200000 maximum", overflow, 200000},
		{400, "input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000, decrease input length", overflow, 178667},
		{400, "Input tokens exceed the configured limit of 272000 tokens. Your messages resulted in 300000 tokens.", overflow, 272000},
		{400, "Your input exceeds the context window of this model.", overflow, 0},
		{400, "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).", overflow, 1048575},
		{400, "This model's maximum prompt length is 131072 but the request contains 537812 tokens.", overflow, 131072},
		{400, "The decoder prompt (length 9000) is longer than the maximum model length of 8192.", overflow, 8192},
		{400, "The input (9000 tokens) is longer than the model's context length (8192 tokens).", overflow, 8192},
		{400, "request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it", overflow, 4096},
		{400, "Your request exceeded model token limit: 262144", overflow, 262144},
		{400, "Range of input length should be [1, 129024]", overflow, 129024},
		{400, "Prompt contains 40000 tokens, too large for model with 32768 maximum context length", overflow, 32768},
		{400, "The context window is 128k.", overflow, 0},
		{500, `{"error":{"code":500,"message":"the request exceeds the available context size","n_ctx":4096}}`, overflow, 4096},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long: 9 tokens > 8000 maximum"}}}`, overflow, 8000},
		{400, `{"error":{"message":"Input token exceed the limit (request id: 1)","code":"quota_limit_reached"}}`, overflow, 0},
		{400, "Input length 140000 exceeds the maximum allowed input length of 131040 tokens.", overflow, 131040},
		{413, `{"error":{"message":"Request too large on tokens per minute: limit of 6000","code":"rate_limit_exceeded"}}`, providers.FaultSize, 0},
		{413, `{"error":{"type":"request_too_large","message":"Request exceeds the maximum size"}}`, providers.FaultSize, 0},
		{400, "Upstream request failed: decoded body exceeds 50331648 bytes", providers.FaultSize, 0},
		{429, `{"error":{"code":"1308","message":"已达到 5 小时的使用上限。"}}`, providers.FaultBalance, 0},
		{429, "Monthly usage limit reached", providers.FaultBalance, 0},
		{429, "Rate limit exceeded: free-models-per-day", providers.FaultBalance, 0},
		{429, "You exceeded your current quota, please check your plan and billing details. Please retry in 20s.", providers.FaultRateLimit, 0},
		{503, `{"error":{"message":"No available channel for this model","code":"model_not_found"}}`, providers.FaultRequest, 0},
		{500, "model requires more system memory (40 GiB) than is available (16 GiB)", providers.FaultRequest, 0},
		{400, "Content Exists Risk", providers.FaultContent, 0},
		{400, "The request was rejected because it was considered high risk", providers.FaultContent, 0},
		{500, "<400> InternalError.Algo.DataInspectionFailed: Input text data may contain inappropriate content.", providers.FaultContent, 0},
		{400, "tools.function.parameters is not a valid moonshot flavored json schema", providers.FaultSchema, 0},
		{500, "JSON schema conversion failed: Pattern must start with '^' and end with '$'", providers.FaultSchema, 0},
		{400, "At least one of the image dimensions exceed max allowed size: 2000 pixels", providers.FaultSize, 0},
		{400, "At most 4 image(s) may be provided in one request.", providers.FaultSize, 0},
		{400, "You uploaded an unsupported image. Please make sure your image is valid.", providers.FaultImage, 0},
		{400, "This model does not support image format webp", providers.FaultImage, 0},
		{400, "This model does not support image input", providers.FaultBlind, 0},
		{429, `{"error":{"message":"You exceeded your current quota.","code":"insufficient_quota"}}`, providers.FaultBalance, 0},
		{400, "Your credit balance is too low to access the Anthropic API.", providers.FaultBalance, 0},
		{400, `[{"error":{"code":400,"message":"API key not valid."}}]`, providers.FaultAuth, 0},
		{400, "messages[1]: unknown variant `image_url`, expected `text`", providers.FaultBlind, 0},
		{404, "No endpoints found that support image input", providers.FaultBlind, 0},
		{500, "image input is not supported - hint: you may need to provide the mmproj", providers.FaultBlind, 0},
		{400, "messages.0.content.1.image.source.base64: image exceeds 5 MB maximum", providers.FaultSize, 0},
		{400, "Could not process image", providers.FaultImage, 0},
		{500, "tools param requires --jinja flag", providers.FaultRequest, 0},
		{400, "This revision of the API is not supported", providers.FaultRequest, 0},
		{403, "Your input was flagged by moderation", providers.FaultContent, 0},
	} {
		c := complaint{status: test.status}
		if c.read([]byte(test.said)); c.said == "" {
			c.said = test.said
		}
		e, _ := New(providers.Config{BaseURL: "localhost"}, Format{})
		if err := e.explain(c); err.Fault != test.fault || err.Window != test.window {
			t.Errorf("%s: got %s, window %d", test.said, err.Fault, err.Window)
		}
	}
}

func TestAnOverflowStatesThePromptAndItsRoom(t *testing.T) {
	for said, want := range map[string][2]int{
		"request (11075 tokens) exceeds the available context size (4096 tokens), try increasing it":                                        {4096, 11075},
		"prompt is too long: 208310 tokens > 200000 maximum":                                                                                {200000, 208310},
		"maximum context length is 16384 tokens. However, you requested 122946 tokens (112946 in the messages, 10000 in the completion).":   {6384, 112946},
		"maximum context length is 8192 tokens. However, you requested about 9,000 tokens (7,000 of text input, 2,000 in the output).":      {6192, 7000},
		"maximum context length is 8192 tokens. However, you requested 1000 output tokens and your prompt contains at least 7193 of input.": {7192, 0},
		"The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).":                                           {1048575, 1196265},
	} {
		if window, prompt := (&complaint{said: said}).sizes(); want != [2]int{window, prompt} {
			t.Errorf("%s: room for %d, a prompt of %d", said, window, prompt)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-1": 0, "NaN": 0, "2": 2 * time.Second, "0.5": time.Second / 2, "1e30": 24 * time.Hour,
		"Mon, 01 Jan 2024 00:00:30 GMT": 30 * time.Second, "Sun, 31 Dec 2023 00:00:00 GMT": 0,
	} {
		if got := retryAfter(http.Header{"Retry-After": {value}, "Date": {"Mon, 01 Jan 2024 00:00:00 GMT"}}); got != want {
			t.Errorf("%q: got %v", value, got)
		}
	}
}

func TestAKeyIsTestedWhereModelsArePublic(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/key" && r.Header.Get("Authorization") != "Bearer good" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		w.Write([]byte(`[{"id":"a"}]`))
	}))
	defer server.Close()
	for key, want := range map[string]int{"good": 1, "bad": 0} {
		e, _ := New(providers.Config{BaseURL: server.URL, APIKey: key}, Format{Sign: Bearer})
		e.KeyRoute = "key"
		if models, err := e.Models(t.Context()); len(models) != want {
			t.Errorf("%s: %v, %v", key, models, err)
		}
	}
}

func TestAnUntrustedCertificateNamesTheRemedy(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	e, _ := New(providers.Config{BaseURL: server.URL}, Format{Sign: Bearer})
	if _, err := e.Models(t.Context()); err == nil || !strings.Contains(err.Error(), "SSL_CERT_FILE") {
		t.Errorf("got %v", err)
	}
}

func TestARefusedSchemaIsTracedToItsTool(t *testing.T) {
	offered := []providers.ToolSchema{{Name: "schema"}, {Name: "mcp__a__b"}, {Name: "mcp__a__bc"}}
	for said, want := range map[string]string{
		`Invalid schema for function 'mcp__a__bc': "^\\p{L}+$" is not a "regex"`:                     "mcp__a__bc",
		`tools.1.custom.input_schema: JSON schema is invalid`:                                        "mcp__a__b",
		`Unknown name "const" at 'tools[0].function_declarations[2].parameters.properties[0].value'`: "mcp__a__bc",
		`tools.9.custom.input_schema: JSON schema is invalid`:                                        "",
		`tools.function.parameters is not a valid moonshot flavored json schema`:                     "",
	} {
		if c := (&complaint{status: 400, said: said}); c.fault() != providers.FaultSchema || c.tool(offered) != want {
			t.Errorf("%s: %s of %q", said, c.fault(), c.tool(offered))
		}
	}
}

func TestTheLimitOnAReply(t *testing.T) {
	for _, c := range []struct {
		address, model           string
		configured, prompt, want int
	}{
		{"api.deepseek.com", "deepseek-flash", 0, 4000, 384_000},
		{"api.deepseek.com", "deepseek-flash", 0, 800_000, 160_000},
		{"api.deepseek.com", "deepseek-flash", 0, 990_000, leastLimit},
		{"api.deepseek.com", "deepseek-flash", 500, 4000, 500},
		{"gateway.invalid", "deepseek-flash", 0, 4000, hostedLimit},
		{"api.moonshot.ai", "kimi-k3", 0, 4000, hostedLimit},
		{"api.openai.com", "gpt-4o", 0, 120_000, 16_384},
		{"localhost", "house-model", 0, 4000, 0},
	} {
		e, _ := New(providers.Config{BaseURL: c.address, Model: c.model, MaxTokens: c.configured}, Format{})
		if got := e.Limit(providers.Request{Tokens: c.prompt}, &Options{}); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
