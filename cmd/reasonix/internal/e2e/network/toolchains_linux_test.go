package network

import (
	"fmt"
	"go/build"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
	"reasonix/providers/scripted"

	"github.com/rogpeppe/go-internal/txtar"
)

// Each file of testdata is a project. It starts with a script that shows whether its tools are
// installed. Its part "prepare" fills the mirror and the user's settings, and the model runs "build".
func TestOrdinaryProjectsBuildWithNoCard(t *testing.T) {
	if testing.Short() {
		t.Skip("runs real compilers")
	}
	projects, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range projects {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			project, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			r := rig.New(t)
			for _, file := range project.Files {
				r.Write(file.Name, string(file.Data))
			}
			var downloads atomic.Int32
			mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
				downloads.Add(1)
				http.FileServer(http.Dir(r.Outside)).ServeHTTP(w, request)
			}))
			defer mirror.Close()
			model := r.Script(scripted.Call("bash", args{"command": "sh -e build && echo all passed"}), scripted.Text("Done."))
			r.Configure("[tools]\nbash_timeout_seconds = 600")
			r.Env = append(r.Env, "RUSTUP_HOME="+rustup(), "PATH="+os.Getenv("PATH")+":"+filepath.Join(build.Default.GOPATH, "bin"))

			user := asAnotherUser(t, r, string(project.Comment))
			if user == nil && r.Program("sh", "-ec", string(project.Comment)).Run() != nil {
				t.Skipf("not installed: %s", project.Comment)
			}
			r.Sh("MIRROR=" + mirror.URL + " sh -e prepare")
			if r.Wrapper = user; user != nil {
				r.Sh("chown -R 65534:65534 " + r.Root)
			}
			out, err := r.Command("run", "Build it.").CombinedOutput()
			if err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			result := model.Last().Last().Text
			if !strings.HasSuffix(result, "all passed\n") || downloads.Load() == 0 {
				t.Errorf("after %d downloads:\n%s", downloads.Load(), result)
			}
			t.Logf("%d downloads, as %v", downloads.Load(), user)
		})
	}
}

func rustup() string {
	if dir := os.Getenv("RUSTUP_HOME"); dir != "" {
		return dir
	}
	return os.Getenv("HOME") + "/.rustup"
}

// asAnotherUser returns the wrapper with which root runs the binary as nobody, if nobody can
// use the tools. The sandbox is built differently for root, whom all other tests cover.
func asAnotherUser(t *testing.T, r *rig.Rig, installed string) []string {
	wrapper := []string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
	trial := exec.Command(wrapper[0], append(wrapper[1:], "sh", "-ec", fmt.Sprintf("test -x %s; bwrap --bind / / true; %s", rig.Binary(t), installed))...)
	if trial.Env, trial.Dir = r.Env, "/"; trial.Run() != nil {
		return nil
	}
	return wrapper
}
