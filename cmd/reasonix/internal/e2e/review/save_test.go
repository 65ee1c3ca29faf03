package review

import (
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"
)

func TestOfSeveralSavesOverOneVersionOneWins(t *testing.T) {
	r := rig.New(t)
	r.Write("bin/100% token", "old\n")
	r.Sh("chmod 755 bin/*")
	s := r.Serve()
	path := "/api/v1/sessions/" + s.Create(rig.Settings{}).ID + "/files/bin/100%25%20token"
	matching := s.With("If-Match: " + s.Must("GET", path, nil).Header.Get("ETag"))
	var saves sync.WaitGroup
	var winner atomic.Pointer[string]
	for _, text := range []string{"a", "b", "c", "d"} {
		saves.Go(func() {
			status := matching.Do("PUT", path, text).StatusCode
			if status != http.StatusPreconditionFailed && (status != http.StatusNoContent || !winner.CompareAndSwap(nil, &text)) {
				t.Errorf("saving %s answered %d", text, status)
			}
		})
	}
	if saves.Wait(); winner.Load() == nil {
		t.Fatal("no save went through")
	}
	wantFile(t, r, "bin/100% token", *winner.Load())
	r.Sh("test -x bin/*")
	fresh := s.With("If-None-Match: *")
	for want, got := range map[int]rig.Response{
		http.StatusPreconditionRequired: s.Do("PUT", path, "x"),
		http.StatusPreconditionFailed:   fresh.Do("PUT", path, "x"),
		http.StatusCreated:              fresh.Do("PUT", path+"2", strings.Repeat("x", 3<<20)),
		http.StatusConflict:             s.Do("PATCH", path, args{"path": "bin"}),
	} {
		if got.StatusCode != want {
			t.Errorf("got %d %s, want %d", got.StatusCode, got.Text, want)
		}
	}
}

func TestChangesToFilesStayWithinTheRules(t *testing.T) {
	r := repository(t)
	r.Configure("[sandbox]\nforbid_read = [\"conf/key\"]")
	r.Write("conf/key", "hunter2")
	r.Write("../outside.txt", "hunter2")
	const key = "ghp_4fJ9kQ2mZx7Lw1Vb8Nc3Hs6Td0Ry5PaEuGiO"
	r.Write("deploy.sh", "TOKEN="+key+"\nrun\n")
	r.Write(".env", "A=plain words\n")
	r.Sh("ln -s ../outside.txt to-outside; ln -s .. up")
	model := r.Script(scripted.Text("Seen."))
	s := r.Serve()
	c := s.Create(rig.Settings{})
	files, over := "/api/v1/sessions/"+c.ID+"/files/", s.With("If-Match: *")

	for _, path := range []string{"../outside.txt", "up/outside.txt", "conf/key", "conf", ".git/config", ".git", "auth/.."} {
		for _, got := range []rig.Response{
			over.Do("PUT", files+url.PathEscape(path), "x"), s.Do("DELETE", files+url.PathEscape(path), nil),
			s.Do("PATCH", files+url.PathEscape(path), args{"path": "moved"}), s.Do("PATCH", files+"auth", args{"path": path}),
		} {
			if got.StatusCode/100 != 4 {
				t.Errorf("%s %s for %s: %d %s", got.Request.Method, got.Request.URL.Path, path, got.StatusCode, got.Text)
			}
		}
	}
	if got := over.Do("PUT", files+"to-outside", "x"); got.StatusCode != http.StatusNotFound {
		t.Errorf("saving through a link answered %d", got.StatusCode)
	}
	s.Must("DELETE", files+"to-outside", nil)
	wantFile(t, r, "../outside.txt", "hunter2")
	wantFile(t, r, "conf/key", "hunter2")

	over.Must("PUT", files+"deploy.sh", "TOKEN="+key+"\nrun twice\n")
	over.Must("PUT", files+".env", "A=other words\n")
	c.Turn("Look")
	told := model.Last().Text()
	holds(t, told, "+run twice", "The user edited .env", "The user deleted to-outside")
	if strings.Contains(told, key) || strings.Contains(told, "other words") {
		t.Errorf("the model was told a secret: %s", told)
	}
}
