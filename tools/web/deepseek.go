package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"reasonix/providers"
	"reasonix/providers/catalogue"
)

// DeepSeek has no route for searching. Its API in Anthropic's format has a search
// tool that runs at the server, so a search is one request to a model.
const (
	deepSeekModel = "deepseek-flash"
	deepSeekLimit = 2 * time.Minute
	deepSeekBody  = `{"model":"` + deepSeekModel + `","max_tokens":4096,"tools":[{"type":"web_search_20250305","name":"web_search","max_uses":3}],` +
		`"messages":[{"role":"user","content":[{"type":"text","text":%s}]}]}`
)

type deepSeekReply struct {
	Content []struct {
		Type, Text string
		// Content is a search's hits, or else an object that says why it failed.
		Content   json.RawMessage
		Citations []struct {
			URL  string
			Text string `json:"cited_text"`
		}
	}
	Usage struct {
		Input  int `json:"input_tokens"`
		Output int `json:"output_tokens"`
		Hit    int `json:"cache_read_input_tokens"`
	}
	Error struct{ Message string }
}

// searchDeepSeek returns the hits, and what the model made of the pages.
func (o Options) searchDeepSeek(ctx context.Context, address *url.URL, query string) (results []result, gist string, err error) {
	var reply deepSeekReply
	err = o.Buy(ctx, address.String(), deepSeekModel, func() (*providers.Usage, error) {
		if err := o.askDeepSeek(ctx, address, query, &reply); err != nil {
			return nil, err
		}
		return &providers.Usage{Prompt: reply.Usage.Input + reply.Usage.Hit, CacheHit: reply.Usage.Hit, Completion: reply.Usage.Output}, nil
	})
	if err != nil {
		return nil, "", err
	}
	searched := false
	for _, block := range reply.Content {
		var hits []struct{ Title, URL string }
		if block.Type == "web_search_tool_result" && json.Unmarshal(block.Content, &hits) == nil {
			searched, gist = true, ""
		}
		for _, hit := range hits {
			if hit.URL != "" && !slices.ContainsFunc(results, func(r result) bool { return r.URL == hit.URL }) {
				results = append(results, result{Title: hit.Title, URL: hit.URL})
			}
		}
		for _, citation := range block.Citations {
			if i := slices.IndexFunc(results, func(r result) bool { return r.URL == citation.URL }); i >= 0 {
				results[i].Snippet = cmp.Or(results[i].Snippet, citation.Text)
			}
		}
		gist += block.Text
	}
	if !searched {
		// What the model says from memory must not pass for the web.
		return nil, "", errors.New("DeepSeek answered without searching; try other words, or choose another engine in [tools.web_search]")
	}
	return results, gist, nil
}

func (o Options) askDeepSeek(ctx context.Context, address *url.URL, query string, reply *deepSeekReply) error {
	ctx, cancel := context.WithTimeout(ctx, deepSeekLimit)
	defer cancel()
	question, _ := json.Marshal("Search the web for this, and say in a few sentences what you found: " + query)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(fmt.Appendf(nil, deepSeekBody, question)))
	if err != nil {
		return err
	}
	req.Header = http.Header{
		"Content-Type": {"application/json"}, "User-Agent": {userAgent}, "Anthropic-Version": {"2023-06-01"},
		"X-Api-Key": {o.Key}, providers.PurposeHeader: {"search"},
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return fmt.Errorf("cannot search at %s: %w", address.Host, err)
	}
	defer resp.Body.Close()
	err = json.NewDecoder(io.LimitReader(resp.Body, maxBody)).Decode(reply)
	if resp.StatusCode != http.StatusOK {
		// Some refusals quote the key.
		return fmt.Errorf("%s answered %s %.300q; check the DeepSeek key and its balance, or choose another engine in [tools.web_search]",
			address.Host, resp.Status, bytes.ReplaceAll([]byte(reply.Error.Message), []byte(o.Key), []byte("[hidden]")))
	} else if err != nil {
		return fmt.Errorf("the answer of %s cannot be read (%w); try again", address.Host, err)
	}
	return nil
}

// Choose settles on an engine. Without an endpoint or a key of the search's own,
// deepSeekKey serves DeepSeek's search, and makes that the automatic choice.
func (o Options) Choose(deepSeekKey string) Options {
	if o.Engine == "auto" {
		if o.Engine = "mojeek"; deepSeekKey != "" && o.Endpoint == "" {
			o.Engine, o.Key = catalogue.DeepSeek, deepSeekKey
		}
	}
	if o.Engine == catalogue.DeepSeek && o.Endpoint == "" {
		o.Key = cmp.Or(o.Key, deepSeekKey)
	}
	return o
}
