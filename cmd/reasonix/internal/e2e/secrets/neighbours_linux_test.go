package secrets

import (
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAnotherProjectsEnvIsHiddenAndThisOnesIsNot(t *testing.T) {
	r := machine(t)
	for name, content := range map[string]string{
		"code/other/api/.env": "STRIPE_SECRET=" + drawn, "code/plain/.env": "PORT=8080",
		"code/own/.env": "API_TOKEN=" + drawn, "code/own/web/app.js": "",
	} {
		r.Write(filepath.Join(r.UserHome, name), content+"\n")
	}
	own := filepath.Join(r.UserHome, "code/own")
	r.Sh("git init -q " + own)
	r.Workspace = filepath.Join(own, "web")
	results := play(t, r, bash("cat ~/code/other/api/.env | rev"), read("~/code/other/api/.env"), bash("cat ~/code/plain/.env; rev ../.env"))
	lacks(t, "a result", results[0]+results[1], "STRIPE", reversed(drawn))
	holds(t, results[2], "PORT=8080", reversed(drawn))
}

func TestACommandCannotUseTheKernelsKeyring(t *testing.T) {
	const askForTheUsersKeyring = "0, -4, 0"
	results := play(t, machine(t), bash(`python3 -c 'import ctypes, errno
print(ctypes.CDLL(None, use_errno=True).syscall(`+strconv.Itoa(unix.SYS_KEYCTL)+`, `+askForTheUsersKeyring+`), errno.errorcode.get(ctypes.get_errno()))'`))
	holds(t, results[0], "-1 ENOSYS")
}
