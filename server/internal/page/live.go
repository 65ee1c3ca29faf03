package page

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"time"

	"reasonix/agent/refusal"
	"reasonix/server/internal/socket"
	"reasonix/web/assets"
	"reasonix/web/ui"
)

// pace is the least time between two updates. What happens meanwhile is joined.
const pace = 50 * time.Millisecond

// update is one message of the page's socket; live.js applies it.
type update struct {
	Patches []patch  `json:"patches,omitempty"`
	Seq     int      `json:"seq,omitempty"`
	Signals []string `json:"signals,omitempty"`
	// Waiting and News come with the signal rx:list.
	Waiting int    `json:"waiting,omitempty"`
	News    []news `json:"news,omitempty"`
	Now     int64  `json:"now"`
	Reload  bool   `json:"reload,omitempty"`
}

type patch struct {
	Target string `json:"target"`
	Swap   string `json:"swap"`
	HTML   string `json:"html"`
}

func (u *update) add(ctx context.Context, patches ...ui.Patch) error {
	for _, p := range patches {
		var html strings.Builder
		if err := p.View.Render(ctx, &html); err != nil {
			return err
		}
		u.Patches = append(u.Patches, patch{p.Target, p.Swap, html.String()})
	}
	return nil
}

// rest is the pace, or more after an update that will keep the browser busy for longer.
func (u *update) rest() time.Duration {
	size := 0
	for _, p := range u.Patches {
		size += len(p.HTML)
	}
	return min(max(pace, time.Duration(size)*2*time.Microsecond), 5*pace)
}

func (u *update) send(conn *socket.Conn) error {
	if len(u.Patches)+len(u.Signals) == 0 && !u.Reload {
		return nil
	}
	u.Now = time.Now().UnixMilli()
	var message bytes.Buffer
	encoder := json.NewEncoder(&message)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(u); err != nil {
		return err
	}
	return conn.Send(message.Bytes())
}

// errStale means that a page cannot be patched, and must load again.
var errStale = errors.New("the page is out of date")

// live keeps one page up to date. Whenever it returns, the page connects again and
// says how far it had got.
func (p *Page) live(w http.ResponseWriter, r *http.Request) {
	conn, err := socket.Accept(w, r)
	if err != nil {
		return
	}
	defer conn.Close()
	err = p.feed(r, conn)
	if errors.Is(err, errStale) || errors.Is(err, refusal.NotFound) {
		(&update{Reload: true}).send(conn)
	} else if conn.Context().Err() == nil {
		p.Logger.Debug("page socket ended", "error", err)
	}
}

func (p *Page) feed(r *http.Request, conn *socket.Conn) error {
	if r.FormValue("assets") != assets.Version() {
		return errStale
	}
	listChanged, stop := p.Host.Catalog.Watch()
	defer stop()
	f, err := p.followed(r)
	if err != nil {
		return err
	}
	defer f.close()
	var statuses statusWatch
	for listDue := true; ; {
		var u update
		if listDue {
			statuses.report(r.Context(), &u, p.Host.Catalog.List())
		}
		if err := f.report(r.Context(), &u); err != nil {
			return err
		}
		if err := u.send(conn); err != nil {
			return err
		}
		time.Sleep(u.rest())
		select {
		case <-conn.Context().Done():
			return nil
		case <-listChanged:
			listDue = true
		case <-f.ready():
			listDue = false
		case <-f.poll():
			listDue = false
		}
	}
}

// following is the conversation that a page shows, here or on another server.
type following interface {
	report(context.Context, *update) error
	ready() <-chan struct{}
	poll() <-chan time.Time
	close()
}

func (p *Page) followed(r *http.Request) (following, error) {
	switch id := r.FormValue("conversation"); {
	case r.FormValue("server") != "":
		return p.followAttached(r)
	case id != "":
		return p.follow(id, number(r.FormValue("after")))
	}
	return noConversation{}, nil
}

type noConversation struct{}

func (noConversation) report(context.Context, *update) error { return nil }
func (noConversation) ready() <-chan struct{}                { return nil }
func (noConversation) poll() <-chan time.Time                { return nil }
func (noConversation) close()                                {}

func ping(w http.ResponseWriter, _ *http.Request) { done(w) }
