package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"reasonix/cmd/reasonix/internal/rig"
)

func TestInstallServiceWritesAUnitAndStartsIt(t *testing.T) {
	t.Parallel()
	r := rig.New(t)
	r.Script()
	calls, unit := filepath.Join(r.Root, "calls"), filepath.Join(r.UserHome, ".config/systemd/user/reasonix.service")
	r.Shadow("systemctl", `echo "$*" >> `+calls)
	r.Shadow("loginctl", "exit 1")
	if got := r.Run("serve", "--install-service", "--token", rig.Token); got.Code != 2 || r.Exists(unit) {
		t.Errorf("with a token on the command line: %+v", got)
	}
	r.Write(unit, "# Mine.\n")
	r.Write("100% $more/keep", "")
	got := r.Run("serve", "--install-service", "--addr", "127.0.0.1:9123", "--base-path", "/agent", "--add-dir", "100% $more")
	for text, wants := range map[string][]string{
		got.Stdout:    {"http://127.0.0.1:9123/agent/#token=", "reasonix kept restore", "enable-linger"},
		r.Read(calls): {"--user daemon-reload\n--user enable reasonix.service\n--user restart reasonix.service\n"},
		r.Read(unit): {
			`"serve" "--no-open" "--dir=` + r.Workspace + `" "--addr=127.0.0.1:9123" "--base-path=/agent" "--add-dir=` + r.Workspace + `/100%% $$more"` + "\n",
			`"REASONIX_HOME=` + r.Home + `"`,
		},
	} {
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Errorf("%q lacks %q; stderr: %s", text, want, got.Stderr)
			}
		}
	}
	r.Shadow("systemctl", "echo Failed to connect to bus >&2; exit 1")
	if got := r.Run("serve", "--install-service"); got.Code != 1 || !strings.Contains(got.Stderr, "Failed to connect to bus") {
		t.Errorf("without a manager: %+v", got)
	}
}
