package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// github names its repositories as owner/name.
type github struct {
	api
	base, head string
}

type githubItem struct {
	Number      int
	Title, Body string
	URL         string    `json:"html_url"`
	PullRequest *struct{} `json:"pull_request"`
	Head        struct{ SHA string }
	User        struct{ Login string }
}

func (i githubItem) pull() *PullRequest { return &PullRequest{i.Number, i.Title, i.URL, i.Head.SHA} }

func (g github) path(format string, values ...any) string {
	return "repos/" + g.base + fmt.Sprintf(format, values...)
}

func (g github) label(branch string) string {
	owner, _, _ := strings.Cut(g.head, "/")
	return owner + ":" + branch
}

func (g github) DefaultBranch(ctx context.Context) (string, error) {
	repo, err := get[struct {
		Branch string `json:"default_branch"`
	}](ctx, g.api, "repos/"+g.base)
	return repo.Branch, err
}

func (g github) Issues(ctx context.Context) (issues []Issue, err error) {
	items, err := get[[]githubItem](ctx, g.api, g.path("/issues?state=open&sort=updated&per_page=50"))
	for _, item := range items {
		if item.PullRequest == nil {
			issues = append(issues, Issue{Number: item.Number, Title: item.Title})
		}
	}
	return issues, err
}

func (g github) Issue(ctx context.Context, number int) (Issue, error) {
	item, err := get[githubItem](ctx, g.api, g.path("/issues/%d", number))
	if err != nil {
		return Issue{}, err
	}
	issue := Issue{Number: item.Number, Title: item.Title, URL: item.URL, Body: item.Body}
	comments, err := get[[]githubItem](ctx, g.api, g.path("/issues/%d/comments?per_page=100", number))
	for _, c := range comments {
		issue.Comments = append(issue.Comments, Comment{Author: c.User.Login, Text: c.Body})
	}
	return issue, err
}

func (g github) PullRequest(ctx context.Context, branch string) (*PullRequest, error) {
	items, err := get[[]githubItem](ctx, g.api, g.path("/pulls?state=open&head=%s", url.QueryEscape(g.label(branch))))
	if len(items) == 0 {
		return nil, err
	}
	return items[0].pull(), err
}

func (g github) Open(ctx context.Context, branch string, draft Draft) (*PullRequest, error) {
	item, err := post[githubItem](ctx, g.api, g.path("/pulls"), struct {
		Title string `json:"title"`
		Body  string `json:"body"`
		Head  string `json:"head"`
		Base  string `json:"base"`
	}{draft.Title, draft.Body, g.label(branch), draft.Base})
	return item.pull(), err
}

func (g github) Feedback(ctx context.Context, pull *PullRequest) (f Feedback, err error) {
	if f.Failed, err = g.failed(ctx, url.PathEscape(pull.commit)); err == nil {
		f.Comments, err = g.reviews(ctx, pull.Number)
	}
	return f, err
}

func (g github) failed(ctx context.Context, commit string) (checks []Check, err error) {
	runs, err := get[struct {
		Runs []struct {
			ID               int64
			Name, Conclusion string
			URL              string `json:"html_url"`
			Output           struct{ Title, Summary string }
			App              struct{ Slug string }
		} `json:"check_runs"`
	}](ctx, g.api, g.path("/commits/%s/check-runs?per_page=100", commit))
	if err != nil {
		return nil, err
	}
	for _, run := range runs.Runs {
		if !slices.Contains([]string{"failure", "timed_out", "startup_failure"}, run.Conclusion) {
			continue
		}
		log := ""
		if run.App.Slug == "github-actions" && len(checks) < maxLogs {
			log = g.tail(ctx, g.path("/actions/jobs/%d/logs", run.ID))
		}
		checks = append(checks, Check{run.Name, run.URL, cmp.Or(log, run.Output.Summary, run.Output.Title)})
	}
	// Older services report a status, and no check.
	combined, err := get[struct {
		Statuses []struct {
			State, Context, Description string
			URL                         string `json:"target_url"`
		}
	}](ctx, g.api, g.path("/commits/%s/status?per_page=100", commit))
	for _, status := range combined.Statuses {
		if status.State == "failure" || status.State == "error" {
			checks = append(checks, Check{status.Context, status.URL, status.Description})
		}
	}
	return checks, err
}

// Only GraphQL says which threads are resolved.
const reviewsQuery = `query($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) { pullRequest(number: $number) {
	reviews(last: 30) { nodes { author { login } body } }
	comments(last: 30) { nodes { author { login } body } }
	reviewThreads(last: 100) { nodes { isResolved path line comments(first: 30) { nodes { author { login } body } } } }
} } }`

type githubComments struct {
	Nodes []struct {
		Author struct{ Login string }
		Body   string
	}
}

func (c githubComments) at(place string) (comments []Comment) {
	for _, node := range c.Nodes {
		if node.Body != "" {
			comments = append(comments, Comment{node.Author.Login, place, node.Body})
		}
	}
	return comments
}

func (g github) reviews(ctx context.Context, number int) ([]Comment, error) {
	var request struct {
		Query     string `json:"query"`
		Variables struct {
			Owner  string `json:"owner"`
			Name   string `json:"name"`
			Number int    `json:"number"`
		} `json:"variables"`
	}
	request.Query, request.Variables.Number = reviewsQuery, number
	request.Variables.Owner, request.Variables.Name, _ = strings.Cut(g.base, "/")
	type thread struct {
		IsResolved bool
		Path       string
		Line       int
		Comments   githubComments
	}
	type pullRequest struct {
		Reviews, Comments githubComments
		ReviewThreads     struct{ Nodes []thread }
	}
	answer, err := post[struct {
		Data struct {
			Repository struct{ PullRequest pullRequest }
		}
	}](ctx, g.api, "graphql", request)
	pull := answer.Data.Repository.PullRequest
	var comments []Comment
	for _, t := range pull.ReviewThreads.Nodes {
		if !t.IsResolved {
			comments = append(comments, t.Comments.at(lineOf(t.Path, t.Line))...)
		}
	}
	return slices.Concat(comments, pull.Reviews.at(""), pull.Comments.at("")), err
}

func lineOf(path string, line int) string {
	if line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, line)
}
