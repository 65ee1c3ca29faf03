package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"reasonix/tools"
	"reasonix/tools/egress"
	"reasonix/tools/piped"
	"reasonix/tools/sandbox"
)

// serverStart is how long a job that was just started is given to listen.
const serverStart = 5 * time.Second

// traffic decides about the browser's connections. The sandbox's door enforces that, but a
// page's request is asked about before it gets there: Chromium gives up on a proxy sooner
// than a person answers, and whatever else comes to the door is Chromium's own.
type traffic struct {
	console *console
	// asking counts the requests that wait at the gate.
	asking atomic.Int32
	// abroad is set once a document has come from anywhere but a file.
	abroad atomic.Bool
	// serving has a token for each file that is in memory.
	serving chan struct{}

	mu    sync.Mutex
	site  site
	visit *visit
}

// visit lasts from one page that the model opens to the next, as do the answers to its cards.
type visit struct {
	life    context.Context
	end     context.CancelFunc
	passage egress.Permit
	// wanted has the endpoints that pages asked for, and refused those that the model was told of.
	wanted, refused sync.Map
}

var errNotAPages = errors.New("no page asked for it")

func newTraffic(b *sandbox.Boundary, c *console) *traffic {
	return &traffic{console: c, serving: make(chan struct{}, maxServing), site: site{boundary: b}, visit: newVisit(func(context.Context, egress.Endpoint, bool) error { return errNotAPages })}
}

func newVisit(passage egress.Permit) *visit {
	v := &visit{passage: passage}
	v.life, v.end = context.WithCancel(context.Background())
	return v
}

// follow takes on a call's rules, and begins a visit if it opens a page.
func (t *traffic) follow(call *tools.Call, to *destination) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.site.boundary, t.site.concealed = call.Boundary, call.Concealed; to != nil {
		t.visit.end()
		t.visit = newVisit(call.Passage("browser "+to.url.Redacted(), true))
		t.site.host, t.site.root, t.site.page = to.url.Host, to.root, to.action.Target
	}
}

func (t *traffic) now() (site, *visit) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.site, t.visit
}

// end withdraws the open cards.
func (t *traffic) end() {
	_, v := t.now()
	v.end()
}

// expect notes the address of a WebSocket, which is not paused as requests are.
func (t *traffic) expect(address string) {
	if to, err := egress.Parse(strings.Replace(address, "ws", "http", 1), 0); err == nil {
		_, v := t.now()
		v.wanted.Store(to, true)
	}
}

// permit is the door's.
func (t *traffic) permit(_ context.Context, to egress.Endpoint, listed bool) error {
	_, v := t.now()
	if _, wanted := v.wanted.Load(to); !wanted && !to.Loopback() {
		return errNotAPages
	}
	return t.ask(v, to, listed)
}

func (t *traffic) ask(v *visit, to egress.Endpoint, listed bool) error {
	t.asking.Add(1)
	defer t.asking.Add(-1)
	return v.passage(v.life, to, listed)
}

type pausedRequest struct {
	RequestID, ResourceType string
	Request                 struct {
		URL     string
		Headers struct{ Referer string }
	}
}

// verdict is the parameters of Fetch.continueRequest, or with a reason of Fetch.failRequest.
type verdict struct {
	ID     string `json:"requestId"`
	Reason string `json:"errorReason,omitempty"`
}

// answer serves a page's request, lets it go on, or fails it.
func (t *traffic) answer(p *piped.Program, r pausedRequest) {
	s, v := t.now()
	if address, err := url.Parse(r.Request.URL); err == nil && (address.Host == filesHost || address.Host == outsideHost) {
		t.serve(p, s, r, address)
		return
	} else if r.ResourceType == "Document" {
		t.abroad.Store(true)
	}
	reply := piped.Request("Fetch.continueRequest", verdict{ID: r.RequestID})
	if err := t.admit(s.boundary, v, r.Request.URL); err != nil {
		if _, told := v.refused.LoadOrStore(err.Error(), true); !told && v.life.Err() == nil {
			t.console.add(remarkable, "Not loaded: "+err.Error())
		}
		reply = piped.Request("Fetch.failRequest", verdict{r.RequestID, "BlockedByClient"})
	}
	p.Post(p.Life(), reply) // The page may have given the request up.
}

// serve lets a page from elsewhere link to a file, but not include one. Chromium does not
// hold answers that come this way to a Cross-Origin-Resource-Policy.
func (t *traffic) serve(p *piped.Program, s site, r pausedRequest, address *url.URL) {
	select {
	case t.serving <- struct{}{}:
		defer func() { <-t.serving }()
	case <-p.Life().Done():
		return
	}
	from := r.Request.Headers.Referer
	own := r.ResourceType == "Document" || strings.HasPrefix(from, "http://"+address.Host+"/") || from == "" && !t.abroad.Load()
	p.Call(p.Life(), piped.Request("Fetch.fulfillRequest", s.serve(r.RequestID, address, own)), nil) // The page may have given the request up.
}

func (t *traffic) admit(b *sandbox.Boundary, v *visit, address string) error {
	if !strings.HasPrefix(address, "http") {
		return fmt.Errorf("%.100s is not on the web", address)
	} else if b.Unconfined {
		return nil
	}
	to, err := egress.Parse(address, 0)
	if err != nil {
		return err
	}
	if to.Loopback() {
		switch b.Net.Side(to.Port) {
		case egress.Inside:
			return nil
		case egress.Nobody:
			return nobodyAt(b, to.Port)
		}
	}
	if err = to.Barred(); err == nil && !b.Online {
		err = egress.ErrShut
	} else if err == nil {
		err = t.ask(v, to, b.Lists(to))
	}
	if err != nil {
		return &egress.Refusal{To: to, Cause: err}
	}
	v.wanted.Store(to, true)
	return nil
}

// awaitServer waits for a job to listen on the port of a page.
func (t *traffic) awaitServer(ctx context.Context, to *destination) error {
	s, _ := t.now()
	b := s.boundary
	for end := time.Now().Add(serverStart); !b.Unconfined && to.server.Loopback() && b.Net.Side(to.server.Port) == egress.Nobody; {
		if time.Now().After(end) {
			return nobodyAt(b, to.server.Port)
		} else if err := pause(ctx, 2*tick); err != nil {
			return err
		}
	}
	return nil
}

func nobodyAt(b *sandbox.Boundary, port uint16) error {
	if ports := b.Net.Ports(); len(ports) > 0 {
		return fmt.Errorf("nothing listens on port %d; the jobs listen on %s", port, strings.Trim(fmt.Sprint(ports), "[]"))
	}
	return fmt.Errorf("nothing listens on port %d; start the server as a background job, or read its output", port)
}
