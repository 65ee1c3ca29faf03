package bootstrap

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// installed is a binary on the host.
type installed struct{ path, version, build string }

func goArch(machine string) string {
	switch {
	case machine == "x86_64":
		return "amd64"
	case machine == "aarch64":
		return "arm64"
	case strings.HasPrefix(machine, "armv"):
		return "arm"
	case machine == "i386", machine == "i686":
		return "386"
	}
	return machine
}

// binaryFor picks the local file that suits a host.
func (t *Tunnel) binaryFor(h *Host) (string, error) {
	if t.Binary != "" {
		return t.Binary, nil
	}
	self, err := os.Executable()
	if err != nil || h.os == runtime.GOOS && h.arch == runtime.GOARCH {
		return self, err
	}
	if real, err := filepath.EvalSymlinks(self); err == nil {
		self = real
	}
	beside := filepath.Join(filepath.Dir(self), "reasonix-"+h.os+"-"+h.arch)
	if _, err := os.Stat(beside); err != nil {
		return "", scriptError(fmt.Sprintf("the host is %[1]s/%[2]s and this binary is for %[3]s/%[4]s; install Reasonix %[5]s there, or build it with "+
			"`CGO_ENABLED=0 GOOS=%[1]s GOARCH=%[2]s go build ./cmd/reasonix` and name the file with --binary or put it at %[6]s",
			h.os, h.arch, runtime.GOOS, runtime.GOARCH, t.Version, beside))
	}
	return beside, nil
}

// install makes sure that the host has the right binary, and uploads it only if
// neither an earlier upload nor the user's own copy there has the same bytes.
func (t *Tunnel) install(ctx context.Context, h *Host) (installed, error) {
	found, err := run(ctx, h.client, "installed")
	if err != nil {
		return installed{}, err
	}
	own := found[0]["installed"]
	local, err := t.binaryFor(h)
	if err != nil {
		if version, _ := h.version(ctx, own); own != "" && version == t.Version {
			return installed{path: own, version: version}, nil
		}
		return installed{}, err
	}
	b := installed{}
	if b.build, err = sumOf(os.Open(local)); err != nil {
		return b, scriptError(err.Error())
	}
	uploaded := h.base + "/bin/reasonix-" + b.build
	for _, b.path = range []string{uploaded, own} {
		if sum, err := h.sum(ctx, b.path); err != nil {
			return b, err
		} else if sum == b.build {
			b.version, err = h.version(ctx, b.path)
			return b, err
		}
	}
	t.Tell(fmt.Sprintf("Uploading Reasonix for %s/%s.", h.os, h.arch))
	b.path = uploaded
	err = h.upload(ctx, local, &b)
	return b, err
}

func (h *Host) version(ctx context.Context, path string) (string, error) {
	records, err := run(ctx, h.client, "version", assign("file", path))
	if problem, ok := errors.AsType[scriptError](err); ok {
		return "", scriptError(fmt.Sprintf("the binary does not run on the host (%s); it must be built for %s/%s, and %s must not be mounted noexec", problem, h.os, h.arch, h.base))
	} else if err != nil {
		return "", err
	}
	version, ours := strings.CutPrefix(records[0]["version"], "reasonix ")
	if !ours {
		return "", scriptError("the binary is not Reasonix; name the right file with --binary")
	}
	return version, nil
}
