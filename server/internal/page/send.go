package page

import (
	"cmp"
	"errors"
	"mime/multipart"
	"net/http"
	"strings"
	"unicode"

	"reasonix/agent/attach"
	"reasonix/agent/conversation"
	"reasonix/agent/log/catalog"
	"reasonix/agent/log/event"
	"reasonix/agent/review"
	"reasonix/agent/slash"
	"reasonix/agent/workspace/permission"
	"reasonix/server/internal/reply"
	"reasonix/web"
)

// readForm keeps uploads in memory, whose size the server has bounded, so that no
// copy lands in a shared temporary folder.
func readForm(r *http.Request) error {
	if err := r.ParseMultipartForm(32 << 20); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return reply.Unreadable(err)
	}
	return nil
}

// send hands the composer's text and files to a conversation.
func send(r *http.Request, d attach.Driver) (conversation.Receipt, error) {
	var files []attach.File
	for _, upload := range cmp.Or(r.MultipartForm, &multipart.Form{}).File["file"] {
		content, err := upload.Open()
		if err != nil {
			return conversation.Receipt{}, err
		}
		defer content.Close()
		files = append(files, attach.File{Name: upload.Filename, Content: content})
	}
	return d.Send(typed(r), files)
}

func sendNext(w http.ResponseWriter, r *http.Request, c anywhere) error {
	d, err := c.driver(r.Context())
	if err = cmp.Or(err, readForm(r)); err != nil {
		return err
	}
	if l, ok := c.(local); ok && asksToCommit(r) {
		return getCommit(w, r, l.Conversation)
	}
	receipt, err := send(r, d)
	if err == nil && receipt.Open != "" {
		return redirect(w, r, "/s/"+receipt.Open)
	}
	return renderOr(w, r, web.Receipt(receipt), err)
}

// asksToCommit reports a /commit without a message, which elsewhere commits at
// once. The page can show the suggested message first.
func asksToCommit(r *http.Request) bool {
	return strings.EqualFold(strings.TrimRightFunc(typed(r), unicode.IsSpace), "/commit")
}

// sendFirst starts a conversation. A command such as /help or /plan needs one to
// run in, but leaves none behind: the settings that it made go to the pickers.
func (p *Page) sendFirst(w http.ResponseWriter, r *http.Request) error {
	c, err := p.createChosen(r)
	if err != nil {
		return err
	}
	if asksToCommit(r) {
		message, err := review.SuggestCommit(r.Context(), c)
		c.Release()
		return renderOr(w, r, web.HandBack("/commit "+message, "", nil), errors.Join(err, p.Host.Delete(r.Context(), c.ID())))
	}
	receipt, err := send(r, local{c, r.Context()})
	state := c.State()
	c.Release()
	// Only a conversation can hold the settings that have no picker.
	if state.Messages > 0 || state.Status != catalog.Idle || state.Branch > 1 || state.Harvest || state.CapUSD > 0 || state.Title != "" {
		return redirect(w, r, "/s/"+state.ID)
	}
	if err := errors.Join(err, p.Host.Delete(r.Context(), state.ID)); err != nil {
		return err
	}
	if receipt.Open != "" {
		return redirect(w, r, "/s/"+receipt.Open)
	}
	return render(w, r, web.Receipt(receipt), p.unstarted(state.Workspace, state.Settings).Repicked())
}

// createChosen starts a conversation as the composer's form says.
func (p *Page) createChosen(r *http.Request) (*conversation.Conversation, error) {
	if err := readForm(r); err != nil {
		return nil, err
	}
	chosen := chosenSettings(r)
	return p.Host.Create(conversation.New{
		Workspace: p.workspace(r), Worktree: r.FormValue("worktree") != "", Carry: r.FormValue("carry") != "",
		Preset: chosen.Preset, Mode: string(chosen.Mode), Model: chosen.Model, Effort: chosen.Effort,
	})
}

func chosenSettings(r *http.Request) event.Settings {
	return event.Settings{Preset: r.FormValue("preset"), Mode: event.Mode(r.FormValue("mode")), Model: r.FormValue("model"), Effort: r.FormValue("effort")}
}

func (p *Page) pickFirst(w http.ResponseWriter, r *http.Request) error {
	return render(w, r, p.unstarted(p.workspace(r), chosenSettings(r)).Repicked())
}

// given returns a value of the request, or nil if it has none of that name.
func given(r *http.Request, name string) *string {
	if value := r.FormValue(name); r.Form.Has(name) {
		return &value
	}
	return nil
}

// typing has undo go through the files while a message is written, so that the first command
// need not wait for that, however many there are.
func (p *Page) typing(w http.ResponseWriter, r *http.Request) error {
	in := p.opened(r)
	dir := in.Dir
	var preset permission.Preset
	if id := r.FormValue("conversation"); id == "" {
		defaults, _ := p.Host.Defaults(in) // What is wrong with them is said on sending.
		preset = permission.Preset(defaults.Preset)
	} else {
		c, err := p.Host.Get(id)
		if err != nil {
			return err
		}
		defer c.Release()
		in, dir, preset = c.Workspace, c.Dir(), c.Gate.Preset()
	}
	// Without the settings, what must not be copied is unknown.
	if _, err := in.Config(); err == nil && preset != permission.ReadOnly {
		in.Tracker("", dir).Warm()
	}
	return done(w)
}

func (p *Page) complete(w http.ResponseWriter, r *http.Request) error {
	word, id := r.FormValue("word"), r.FormValue("conversation")
	if id == "" {
		return render(w, r, web.Completions(word, p.completions(r, word)))
	}
	c, err := p.Host.Get(id)
	if err != nil {
		return err
	}
	defer c.Release()
	return render(w, r, web.Completions(word, slash.Complete(r.Context(), c.Workspace, c.Dir(), word)))
}

func (p *Page) completions(r *http.Request, word string) []slash.Completion {
	w := p.opened(r)
	return slash.Complete(r.Context(), w, w.Dir, word)
}
