package host

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"reasonix/agent/conversation"
	"reasonix/agent/log/event"
	"reasonix/agent/settings"
	"reasonix/providers/scripted"
)

func (c chat) purposes() (list []event.Purpose) {
	for _, billed := range all[event.Billed](c) {
		list = append(list, billed.Request.Purpose)
	}
	return list
}

func TestACapThatCannotHoldSaysSoBeforeThatModelsFirstRequest(t *testing.T) {
	t.Parallel()
	var c chat
	model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
		warned := slices.ContainsFunc(all[event.Notice](c), func(n event.Notice) bool { return strings.Contains(n.Text, "cannot hold for test/two") })
		if warned != (req.Index > 0) {
			t.Errorf("request %d, to %s: warned %v", req.Index, req.Model, warned)
		}
		if req.Index == 0 {
			return scripted.Call("task", args{"prompt": "Look.", "model": "two"})
		}
		return scripted.Text("Done.")
	})
	r := newRig(t, model, "[spending]\nday_usd = 100", func(r *rig) { r.providerExtra = "prices.one = { input = 1, output = 1 }" })
	c = r.new(conversation.New{})
	c.play("Go.")
}

func TestRequestsThatBreakOffReachTheCap(t *testing.T) {
	t.Parallel()
	model := scripted.NewFunc(t, func(scripted.Request) scripted.Reply { return scripted.Reply{Text: "Lost.", Cut: true} })
	r := newRig(t, model, "[spending]\nconversation_usd = 0.01", priced, unattended)
	c := r.new(conversation.New{})
	if c.send("Go."); c.end().Code != "cap" || len(model.Requests()) != 1 || !strings.Contains(r.read(filepath.Join(r.home, "usage.jsonl")), `"estimated":true`) {
		t.Errorf("%+v after %d requests", c.end(), len(model.Requests()))
	}
}

func TestNoSummaryOrTitleIsBoughtPastACap(t *testing.T) {
	t.Parallel()
	model := scripted.New(t)
	r := newRig(t, model, "[spending]\nconversation_usd = 0.01", priced)
	c := r.new(conversation.New{})
	c.play(strings.Repeat("A message that is too long for a title. ", 3))
	c.send("/compact")
	if card := c.decide(event.Deny, ""); card.Kind != event.CardSpend || c.end().Outcome != event.Stopped {
		t.Errorf("the card is %+v", card)
	}
	if r.must(r.Close()); len(model.Asides()) > 0 {
		t.Errorf("%d were bought", len(model.Asides()))
	}
}

func TestALoweredCapHoldsAtOnceAndEndsWhatWasAllowed(t *testing.T) {
	t.Parallel()
	for _, key := range []string{"day_usd", "conversation_usd"} {
		var r *rig
		model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
			if req.Index == 1 {
				r.configure("[spending]\n" + key + " = 0.001")
			}
			return scripted.Call("ls", args{"path": fmt.Sprint(req.Index)})
		})
		// The first request costs about $0.30, and each later one a tenth of that.
		r = newRig(t, model, "[spending]\n"+key+" = 0.2", priced)
		c := r.new(conversation.New{})
		c.send("Go.")
		c.decide(event.Once, "")
		if card := c.decide(event.Deny, ""); len(model.Requests()) != 2 || !strings.Contains(card.Text, "$0.0010") {
			t.Errorf("%s: %d requests, and then %q", key, len(model.Requests()), card.Text)
		}
	}
}

func TestAPriceSavedInTheSettingsIsChargedFromTheNextRequest(t *testing.T) {
	t.Parallel()
	const dear = "{ input = 100, output = 100 }"
	for _, written := range []string{"price = " + dear, "prices.one = " + dear, "model_overrides.one.price = " + dear + "\nprices.two = " + dear} {
		var r *rig
		model := scripted.NewFunc(t, func(req scripted.Request) scripted.Reply {
			if req.Index > 0 {
				return scripted.Text("Done.")
			}
			list, err := settings.Providers(r.Workspace(""))
			if err != nil || list[0].Price == nil || list[0].Price.Input != 100 || (len(list[0].PricedApart) > 0) == strings.HasPrefix(written, "price =") {
				t.Errorf("%s shows as %+v, %v", written, list, err)
			}
			list[0].Price.Input, list[0].Price.Output = 0, 0
			if err := settings.EditProvider(t.Context(), r.Workspace(""), list[0], ""); err != nil {
				t.Error(err)
			}
			return scripted.Call("ls", args{})
		})
		r = newRig(t, model, "", func(r *rig) { r.providerExtra = written })
		c := r.new(conversation.New{})
		c.play("Go.")
		if billed := all[event.Billed](c); *billed[0].Request.CostUSD == 0 || *billed[1].Request.CostUSD != 0 {
			t.Errorf("%s: charged %v and %v", written, *billed[0].Request.CostUSD, *billed[1].Request.CostUSD)
		}
	}
}

func TestAWebSearchIsBilledAndHeldToTheCap(t *testing.T) {
	t.Parallel()
	var searches atomic.Int32
	engine := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		searches.Add(1)
		io.WriteString(w, `{"content":[{"type":"web_search_tool_result","content":[{"url":"https://go.dev/"}]}],"usage":{"input_tokens":100000000}}`)
	}))
	defer engine.Close()
	search := func(query string) scripted.Reply { return scripted.Call("web_search", args{"query": query}) }
	// A change between two searches keeps them from running side by side.
	model := scripted.New(t, together(search("a"), writeFile("f"), search("b")))
	c := newRig(t, model, fmt.Sprintf("[spending]\nconversation_usd = 5\n[tools.web_search]\nengine = 'deepseek'\nendpoint = %q\napi_key_env = 'TEST_KEY'", engine.URL), priced, unattended).new(conversation.New{})
	if c.send("Go."); c.end().Code != "cap" || searches.Load() != 1 || !slices.Equal(c.purposes(), []event.Purpose{event.ForStep, event.ForSearch}) {
		t.Errorf("%+v after %d searches and the requests %v", c.end(), searches.Load(), c.purposes())
	}
}
