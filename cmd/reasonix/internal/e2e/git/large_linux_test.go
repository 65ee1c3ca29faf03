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

func TestSubmodulesFollowAMoveOrAreNamed(t *testing.T) {
	w := newWorld(t)
	w.Sh(`git config --global protocol.file.allow always; for r in lib deep; do git clone -q --bare . ` + w.Outside + `/$r.git; done
		git submodule -q add ../lib.git lib; (cd lib; git submodule -q add ../deep.git deep; git commit -qm deep; git push -q)
		git commit -qam lib; git push -q; git branch old`)
	bump := func(text string) {
		w.elsewhere("git submodule -q update --init --recursive && for r in lib/deep lib; do (cd $r && echo " + text + " > a && git commit -qam " + text +
			" && git push -q origin HEAD:main); done && git commit -qam " + text)
	}
	p := w.person(rig.Settings{})
	// state is what an act says, and how it leaves the submodules.
	state := func(action string, body fields) string {
		return p.server.Must("POST", p.Session.Path+"/git/"+action, body).Text + w.Sh("cat lib/a lib/deep/a; git status --short")
	}
	bump("two")
	w.holds(state("pull", nil), "two\ntwo\n", "! M ", "!submodule")
	w.holds(state("branch", fields{"name": "old"}), "one\none\n", "! M ", "!submodule")
	side := p.server.Create(rig.Settings{Worktree: true})
	w.bash(side, "git merge -q main")
	p.server.Must("POST", side.Path+"/worktree/merge", fields{})
	w.holds(w.Sh("cat lib/a lib/deep/a; git reset -q --hard --recurse-submodules HEAD^"), "two\ntwo\n")
	w.Write("lib/a", "mine\n")
	w.holds(state("branch", fields{"name": "main"}), "mine\none\n", "The submodule lib was not updated", "would be overwritten")
	w.Sh("git -C lib commit -qam mine")
	w.holds(state("pull", nil), "mine\none\n", "The submodule lib was not updated", "git submodule update")

	// The agent can make a repository that has any address, and a branch that names it as a submodule.
	w.Sh("git submodule -q update --recursive; git -C lib remote set-url origin " + w.forge())
	bump("three")
	w.elsewhere("git submodule -q add ../deep.git fresh && git commit -qm fresh")
	w.holds(state("pull", nil), "two\ntwo\n", "The submodule lib was not updated", "The submodule fresh was not updated")
	if w.visits.Load() > 0 {
		t.Error("a submodule was fetched from an address that the repository's config does not give it")
	}
}
