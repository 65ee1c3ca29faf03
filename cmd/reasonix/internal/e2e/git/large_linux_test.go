package git

import (
	"encoding/json"
	"io"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"

	"reasonix/agent/log/event"
	"reasonix/cmd/reasonix/internal/rig"
)

// largeStore is the Git LFS side of a forge: the batch API with basic transfers.
type largeStore struct{ contents sync.Map }

func (l *largeStore) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch oid := path.Base(r.URL.Path); r.Method {
	case "PUT":
		l.contents.Store(oid, body)
	case "GET":
		if content, ok := l.contents.Load(oid); ok {
			out.Write(content.([]byte))
		} else {
			http.NotFound(out, r)
		}
	default:
		var batch struct {
			Operation string   `json:"operation"`
			Objects   []fields `json:"objects"`
		}
		json.Unmarshal(body, &batch)
		for _, object := range batch.Objects {
			object["actions"] = fields{batch.Operation: fields{
				"href":   "http://" + r.Host + path.Dir(r.URL.Path) + "/" + object["oid"].(string),
				"header": fields{"Authorization": r.Header.Get("Authorization")},
			}}
		}
		out.Header().Set("Content-Type", "application/vnd.git-lfs+json")
		json.NewEncoder(out).Encode(batch)
	}
}

func TestGitLFSContentTravelsWithItsCommits(t *testing.T) {
	w := newWorld(t)
	rig.Need(t, "git-lfs")
	address := w.forge()
	w.Write(w.UserHome+"/.git-credentials", strings.Replace(address, "://", "://tester:"+password+"@", 1)+"\n")
	w.Sh("git config --global credential.helper store; git remote set-url origin " + address + "; git config --global lfs.locksverify false; git lfs install; git lfs track '*.bin'; echo first > 'one 1.bin'")
	p := w.person(rig.Settings{})
	p.do("commit", fields{"message": "person"})
	p.stands(p.do("push", nil), "main", "origin/main", 0, 0)
	w.bash(p.Session, "echo second > two.bin; git add two.bin; git commit -qm agent; git push", event.Once)

	other := w.Root + "/other"
	p.server.Must("POST", "/api/v1/workspaces", fields{"path": other, "clone": address})
	w.holds(w.Sh("cd "+other+"; cat *.bin; git show HEAD:two.bin"), "first\nsecond\nversion https://git-lfs")
	w.Sh("cd " + other + "; echo third > two.bin; git commit -qam theirs; git push -q; git switch -qc side; echo fourth > 'a,b.bin'; git add -A; git commit -qm side; git push -q origin side")
	p.do("pull", nil)
	w.holds(w.Read("two.bin"), "third")
	p.do("branch", fields{"name": "side"})
	w.holds(w.Read("a,b.bin"), "fourth")

	w.Write("two.bin", "changed\n")
	w.holds(p.server.Must("GET", "/ui/s/"+p.ID+"/panel?tab=changes", nil).Text, "two.bin")
	p.do("commit", fields{"message": "changed"})
	p.stands(p.do("push", nil), "side", "origin/side", 0, 0)

	// Commits never go without their content.
	w.Sh("echo fifth > two.bin; git commit -qam damaged; for f in .git/lfs/objects/*/*/*; do rm $f; echo other > $f; done")
	p.refused("push", nil, "lacks the content of two.bin")
	w.Sh("git config lfs.url " + address + "/elsewhere")
	p.refused("push", nil, "run this in the terminal")
	w.holds(w.pushed(), "!damaged")
}

func TestACloneBringsItsSubmodulesOrSaysHow(t *testing.T) {
	w := newWorld(t)
	w.Sh("git config --global protocol.file.allow always; git clone -q --bare . " + w.Outside + "/lib.git; git submodule -q add ../lib.git lib; git commit -qm lib; git push -q")
	s := w.Serve()
	s.Must("POST", "/api/v1/workspaces", fields{"path": w.Root + "/whole", "clone": w.remote})
	w.holds(w.Read(w.Root+"/whole/lib/a"), "one")
	w.Sh("rm -rf " + w.Outside + "/lib.git")
	w.holds(s.Do("POST", "/api/v1/workspaces", fields{"path": w.Root + "/part", "clone": w.remote}).Text, "run git submodule update")
	w.holds(s.Must("GET", "/api/v1/workspaces", nil).Text, "/part")
}
