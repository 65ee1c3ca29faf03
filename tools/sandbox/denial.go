package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"reasonix/providers/phrase"
)

// The system does not report what a sandbox refused, so a denial is read from the
// command's own complaint and then checked against the boundary and the host.

// offlineErrors is how programs say that there is no network, in lower case.
var offlineErrors = []string{
	"network is unreachable", "could not resolve host", "couldn't resolve host", "temporary failure in name resolution",
	"temporary failure resolving", "unable to resolve host", "name or service not known", "nodename nor servname",
	"eai_again", "enetunreach", "enotfound", "dial tcp: lookup", "dial udp",
}

// refusedErrors is how they say that nothing listens on a port.
var refusedErrors = []string{"connection refused", "econnrefused", "failed to connect", "couldn't connect"}

var (
	quotedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("['\"‘`]([^'\"’`]+)['\"’`]") })
	// Java and Ruby put the cause after the name, in parentheses.
	glossedName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:Exception: |@ \w+ - )([^:]+) \((?:Read-only|Operation not|Errno::)`)
	})
	changedDir = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\bcd|\bpushd|\s-C)\s+("[^"]+"|'[^']+'|[^\s;&|)]+)`)
	})
)

const (
	// maxComplaints bounds the lines of one output that are checked against the disk.
	maxComplaints = 50
	// causeLines is how far above its cause an error may name the file, as Cargo's do.
	causeLines = 3
)

// Denied says what the sandbox kept a shell command from doing, going by its
// output, or says nothing if it would have fared no better outside. Reaching for a
// hidden path is no denial, because no approval is meant to lift it.
func (b *Boundary) Denied(command, output string, failed bool) (why phrase.Phrase) {
	if b.Unconfined || runtime.GOOS == "windows" {
		return why
	}
	var l *layout
	complaints := 0
	lines := strings.Split(output, "\n")
	for i, line := range lines {
		names, busy := refusedNames(line, lines[max(0, i-causeLines):i])
		if len(names) == 0 {
			continue
		}
		if complaints++; complaints > maxComplaints {
			break
		}
		if l == nil {
			l = b.survey()
		}
		if why = l.deniedWrite(command, names, busy); !why.IsZero() {
			return why
		}
	}
	if b.Network || !failed {
		return why
	}
	if lower := strings.ToLower(output); containsAny(lower, offlineErrors...) || containsAny(lower, refusedErrors...) && namesHostPort(command+" "+output) {
		return phrase.New("it needs the network, which is off")
	}
	return why
}

// refusedNames returns the files that a line may say could not be written. Busy is
// set for the error that replacing a mount point gives.
func refusedNames(line string, above []string) (names []string, busy bool) {
	causes := []string{"Read-only file system", "read-only file system", "Device or resource busy"}
	if runtime.GOOS == "darwin" {
		causes = []string{"Operation not permitted", "operation not permitted"}
	}
	for _, cause := range causes {
		before, _, found := strings.Cut(line, cause)
		if !found || len(line) > 4096 {
			continue
		}
		names = slices.DeleteFunc(namesIn(quotedName(), line), func(name string) bool { return strings.Contains(name, cause) })
		if before, ok := strings.CutSuffix(before, ": "); ok && len(names) == 0 {
			parts := strings.Split(before, ": ")
			last := parts[len(parts)-1]
			if _, absolute, ok := strings.Cut(" "+last, " /"); ok {
				names = append(names, "/"+absolute)
			} else {
				names = append(names, last[strings.LastIndexByte(last, ' ')+1:])
			}
		}
		names = append(namesIn(glossedName(), line), names...)
		if strings.Contains(line, cause+" (os error") {
			for _, earlier := range slices.Backward(above) {
				names = append(names, namesIn(quotedName(), earlier[:min(len(earlier), 4096)])...)
			}
		}
		return names, strings.Contains(cause, "busy")
	}
	return nil, false
}

// namesIn returns the names in a line, last first.
func namesIn(pattern *regexp.Regexp, line string) (names []string) {
	for _, match := range slices.Backward(pattern.FindAllStringSubmatch(line, -1)) {
		names = append(names, match[1])
	}
	return names
}

func (l *layout) deniedWrite(command string, names []string, busy bool) (why phrase.Phrase) {
	dirs := []string{"."}
	for _, match := range changedDir().FindAllStringSubmatch(command, maxComplaints) {
		dirs = append(dirs, strings.NewReplacer("$HOME", "~", "${HOME}", "~").Replace(strings.Trim(match[1], `"'`)))
	}
	for _, name := range names {
		for _, dir := range slices.Backward(dirs) {
			if filepath.IsAbs(name) {
				dir = "/"
			}
			p, err := l.resolve(filepath.Join(dir, name))
			switch {
			case err != nil || p.Writable || !hostCanWrite(p.Real):
			case p.Protected:
				return phrase.New("it changes %.300s, and git hooks and config are read-only", p.Display)
			case !busy:
				return phrase.New("it writes to %.300s, which is read-only in the sandbox", p.Display)
			}
		}
	}
	return why
}

// hostCanWrite reports whether this user could change or create path unconfined.
func hostCanWrite(path string) bool {
	for !exists(path) && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return mayWrite(path)
}

// namesHostPort reports whether text has the number of a port on which the host
// listens. Without the network, a command has a loopback of its own.
func namesHostPort(text string) bool {
	const listening = "0A"
	numbers := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	for _, table := range []string{"/proc/self/net/tcp", "/proc/self/net/tcp6"} {
		rows, _ := os.ReadFile(table)
		for row := range strings.Lines(string(rows)) {
			if fields := strings.Fields(row); len(fields) > 3 && fields[3] == listening {
				_, hex, _ := strings.Cut(fields[1], ":")
				if port, err := strconv.ParseUint(hex, 16, 16); err == nil && slices.Contains(numbers, strconv.FormatUint(port, 10)) {
					return true
				}
			}
		}
	}
	return false
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
