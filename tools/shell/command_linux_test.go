package shell

import (
	"os"
	"strings"
	"testing"
	"time"

	"reasonix/tools"
)

func TestWorkdir(t *testing.T) {
	confinedAndNot(t, func(f *fixture) {
		f.bash(`mkdir -p "it's \$here" decoy/sub sub -- -P; touch file`)
		f.Setenv("CDPATH", f.boundary.Workspace+"/decoy")
		for _, dir := range []string{"it's $here", "sub", "-P"} {
			if got := f.must("bash", args{"command": "true & pwd", "workdir": dir}); got != f.boundary.Workspace+"/"+dir+"\n" {
				f.Errorf("in %s: %q", dir, got)
			}
		}
		f.must("bash", args{"command": "touch made", "workdir": "./sub/", "background": true})
		f.must("job_output", args{"id": "job1", "wait": 60})
		if _, err := os.Stat(f.boundary.Workspace + "/sub/made"); err != nil || f.asked[len(f.asked)-1].Target != "cd sub; touch made" {
			f.Errorf("%v, after asking for %+v", err, f.asked)
		}
		for _, dir := range []string{"file", "missing"} {
			if _, err := f.call("bash", args{"command": "true", "workdir": dir}); err == nil || !strings.Contains(err.Error(), "not a folder") {
				f.Errorf("in %s: %v", dir, err)
			}
		}
	})
}

func TestWorkdirStaysInTheBoundary(t *testing.T) {
	f := setUp(t)
	f.bash("mkdir /tmp/own")
	if got := f.must("bash", args{"command": "pwd", "workdir": "/tmp/own"}); got != "/tmp/own\n" {
		t.Error(got)
	}
	if _, err := f.call("bash", args{"command": "ls", "workdir": "../home"}); err == nil || !strings.Contains(err.Error(), "out of reach") {
		t.Error(err)
	}
	f.must("bash", args{"command": "touch x", "workdir": f.outside})
	if made, _ := os.ReadDir(f.outside); len(made) > 0 {
		t.Error("the folder became writable")
	}
}

func TestTimeoutOfACall(t *testing.T) {
	f := setUp(t)
	if _, err := f.call("bash", args{"command": "sleep 60", "timeout": "0.1"}); err == nil || !strings.Contains(err.Error(), "after 0.1 s") {
		t.Error(err)
	}
	f.must("bash", args{"command": "sleep 60", "timeout": 0.2, "background": true})
	if got := f.must("job_output", args{"id": "job1", "wait": 50}); got != "[job1 was ended at its timeout]" {
		t.Error(got)
	}
	s := &Session{options: Options{Timeout: time.Minute}}
	for given, want := range map[bashArgs]time.Duration{{}: time.Minute, {Timeout: 300}: 5 * time.Minute, {Timeout: 1e30}: maxTimeout, {Background: true}: 0} {
		if c, _ := s.plan(&tools.Call{}, given); c.timeout != want {
			t.Errorf("%+v gives %v", given, c.timeout)
		}
	}
}
