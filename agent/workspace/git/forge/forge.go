// Package forge knows the sites that host repositories. For any of them it has the link that
// opens a pull request. Where the user is logged in with gh or glab, it also reads issues, opens
// pull requests and gathers their checks and reviews, through that program and as the user.
package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"reasonix/agent/workspace/git/courier"
)

// Issue is one that is open. A list has only its Number and Title.
type Issue struct {
	Number           int
	Title, URL, Body string
	Comments         []Comment
}

// Comment is what somebody wrote. Place is the file and line, if it is about one.
type Comment struct{ Author, Place, Text string }

// PullRequest is one that is open.
type PullRequest struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	URL    string `json:"url"`

	commit string
}

// Draft is what a new pull request says, and the branch that it is to go into.
type Draft struct{ Title, Body, Base string }

// Check is one that failed, with the end of its log where that can be had.
type Check struct{ Name, URL, Log string }

// Feedback is what a pull request's author has yet to see to.
type Feedback struct {
	Failed   []Check
	Comments []Comment
}

// Client is a forge's API, for one repository and the fork that branches come from.
type Client interface {
	DefaultBranch(ctx context.Context) (string, error)
	Issues(ctx context.Context) ([]Issue, error)
	Issue(ctx context.Context, number int) (Issue, error)
	// PullRequest returns a branch's, or nil.
	PullRequest(ctx context.Context, branch string) (*PullRequest, error)
	Open(ctx context.Context, branch string, draft Draft) (*PullRequest, error)
	Feedback(ctx context.Context, pull *PullRequest) (Feedback, error)
}

// Forge is where a repository is hosted.
type Forge struct {
	// Client is nil unless the forge's program is installed, and set up for this host.
	Client Client

	kind       string
	base, head place
}

// place is a repository's page, as scheme://host/path.
type place struct{ scheme, host, path string }

func (p place) String() string { return p.scheme + "://" + p.host + "/" + p.path }

// Find returns the forge for pull requests from the repository at head into the one at base,
// which may be the same, or nil if it is none that is known.
func Find(ctx context.Context, p courier.Person, base, head courier.Address) *Forge {
	f := &Forge{base: placeOf(ctx, p, base), head: placeOf(ctx, p, head)}
	if f.base.host != f.head.host {
		f.base = f.head
	}
	// A token in the environment goes to whatever host the program is pointed at, so a name
	// that only sounds like a forge's gets no more than a link.
	switch host := f.head.host; {
	case host == "":
		return nil
	case slices.Contains(githubHosts(), host):
		if f.kind = "github"; p.Has("gh") {
			f.Client = github{api{p, "gh", host}, f.base.path, f.head.path}
		}
	case slices.Contains(gitlabHosts(), host):
		if f.kind = "gitlab"; p.Has("glab") {
			f.Client = gitlab{api{p, "glab", host}, "projects/" + url.QueryEscape(f.base.path), "projects/" + url.QueryEscape(f.head.path)}
		}
	default:
		kinds := []string{"github", "gitlab", "bitbucket", "gitee", "gitea", "forgejo", "codeberg"}
		i := slices.IndexFunc(kinds, func(kind string) bool { return strings.Contains(host, kind) })
		if i < 0 {
			return nil
		}
		f.kind = kinds[i]
	}
	return f
}

func placeOf(ctx context.Context, p courier.Person, address courier.Address) place {
	u, ok := address.URL()
	if !ok {
		return place{}
	}
	at := place{"https", strings.ToLower(u.Hostname()), strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git")}
	if u.Scheme == "http" || u.Scheme == "https" {
		at.scheme, at.host = u.Scheme, strings.ToLower(u.Host)
	} else if known := slices.Concat(githubHosts(), gitlabHosts()); !slices.Contains(known, at.host) {
		// People with two accounts give the host another name in ssh's config.
		out, _ := p.Output(ctx, courier.Run{}, "ssh", "-G", "--", at.host)
		_, rest, _ := strings.Cut(out, "\nhostname ")
		real, _, _ := strings.Cut(rest, "\n")
		if real = strings.TrimPrefix(strings.TrimPrefix(real, "ssh."), "altssh."); slices.Contains(known, real) {
			at.host = real
		}
	}
	// The path becomes part of the API's addresses.
	if strings.Contains(at.path, "..") || strings.ContainsAny(at.path, "?#%{}: ") || !strings.Contains(at.path, "/") {
		return place{}
	}
	return at
}

func githubHosts() []string {
	var hosts map[string]yaml.Node
	readConfig(&hosts, "hosts.yml", os.Getenv("GH_CONFIG_DIR"), "gh", "GitHub CLI")
	return names(hosts, "github.com", os.Getenv("GH_HOST"))
}

func gitlabHosts() []string {
	var config struct{ Hosts map[string]yaml.Node }
	readConfig(&config, "config.yml", os.Getenv("GLAB_CONFIG_DIR"), "glab-cli", "glab-cli")
	return names(config.Hosts, "gitlab.com", strings.TrimPrefix(os.Getenv("GITLAB_HOST"), "https://"))
}

func names(hosts map[string]yaml.Node, more ...string) []string {
	for host := range hosts {
		more = append(more, strings.ToLower(host))
	}
	return slices.DeleteFunc(more, func(host string) bool { return host == "" })
}

// readConfig reads a program's file from the folder that was chosen for it, or from the usual
// one of any system. One that cannot be read names no host.
func readConfig[T any](into *T, file, chosen, unix, native string) {
	home, _ := os.UserHomeDir()
	system, _ := os.UserConfigDir()
	for _, dir := range []string{chosen, filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), unix), filepath.Join(system, native)} {
		if text, err := os.ReadFile(filepath.Join(dir, file)); filepath.IsAbs(dir) && err == nil {
			yaml.Unmarshal(text, into)
			return
		}
	}
}

// Link is the forge's own page for opening a pull request from a branch.
func (f *Forge) Link(branch string) string {
	inPath := strings.ReplaceAll(url.PathEscape(branch), "%2F", "/")
	switch f.kind {
	case "github":
		return f.head.String() + "/pull/new/" + inPath
	case "gitlab":
		return f.head.String() + "/-/merge_requests/new?" + url.Values{"merge_request[source_branch]": {branch}}.Encode()
	case "bitbucket":
		return f.head.String() + "/pull-requests/new?source=" + url.QueryEscape(branch)
	case "gitee":
		return f.head.String() + "/pull/new"
	}
	return f.head.String() + "/compare/" + inPath
}

// api is the subcommand that gh and glab share.
type api struct {
	person        courier.Person
	program, host string
}

const patience = time.Minute

// text posts the body, or with none gets the path.
func (a api) text(ctx context.Context, path string, body []byte) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	args := []string{"api", "--hostname", a.host, path}
	if body != nil {
		args = append(args, "--method", "POST", "--header", "Content-Type: application/json", "--input", "-")
	}
	quiet := []string{"NO_COLOR=1", "CLICOLOR_FORCE=0", "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GLAB_CHECK_UPDATE=false", "GLAB_SEND_TELEMETRY=false"}
	out, err := a.person.Output(ctx, courier.Run{Input: string(body), Env: quiet}, a.program, args...)
	if err != nil && out != "" {
		// The answer has the reason, as of a pull request that is open already.
		err = fmt.Errorf("%w\n%.600s", err, out)
	}
	return out, err
}

func get[T any](ctx context.Context, a api, path string) (T, error) {
	return call[T](ctx, a, path, nil)
}

func post[T, Body any](ctx context.Context, a api, path string, body Body) (T, error) {
	text, _ := json.Marshal(body) // of plain fields
	return call[T](ctx, a, path, text)
}

func call[T any](ctx context.Context, a api, path string, body []byte) (answer T, err error) {
	out, err := a.text(ctx, path, body)
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal([]byte(out), &answer); err != nil {
		return answer, fmt.Errorf("%s api %s: %w", a.program, path, err)
	}
	return answer, nil
}

// maxLogs is how many failed checks have their logs fetched.
const maxLogs = 5

// tail returns the end of a job's log, or "" if it has expired.
func (a api) tail(ctx context.Context, path string) string {
	out, err := a.text(ctx, path, nil)
	if err != nil {
		return ""
	}
	// After its last error, a job of GitHub's only cleans up.
	if i := strings.LastIndex(out, "##[error]"); i >= 0 {
		line, _, _ := strings.Cut(out[i:], "\n")
		out = out[:i] + line
	}
	var end courier.Tail
	end.Write([]byte(out[max(0, len(out)-6000):]))
	return end.String()
}
