package forge

import (
	"context"
	"fmt"
	"net/url"
)

// gitlab names its repositories by their paths in the API.
type gitlab struct {
	api
	base, head string
}

type gitlabItem struct {
	IID                int
	Title, Description string
	URL                string `json:"web_url"`
	Source             int64  `json:"source_project_id"`
	Pipeline           *struct {
		ID      int64
		Project int64 `json:"project_id"`
	} `json:"head_pipeline"`
}

func (i gitlabItem) pull() *PullRequest {
	return &PullRequest{Number: i.IID, Title: i.Title, URL: i.URL}
}

type gitlabProject struct {
	ID     int64
	Branch string `json:"default_branch"`
}

type gitlabNote struct {
	Body             string
	System, Resolved bool
	Author           struct{ Username string }
	Position         struct {
		Path string `json:"new_path"`
		Line int    `json:"new_line"`
	}
}

// notes returns what people wrote on an issue or a merge request, and nobody has resolved.
func (g gitlab) notes(ctx context.Context, item string) (comments []Comment, err error) {
	discussions, err := get[[]struct{ Notes []gitlabNote }](ctx, g.api, item+"/discussions?per_page=100")
	for _, discussion := range discussions {
		for _, note := range discussion.Notes {
			if !note.System && !note.Resolved {
				comments = append(comments, Comment{note.Author.Username, lineOf(note.Position.Path, note.Position.Line), note.Body})
			}
		}
	}
	return comments, err
}

func (g gitlab) DefaultBranch(ctx context.Context) (string, error) {
	project, err := get[gitlabProject](ctx, g.api, g.base)
	return project.Branch, err
}

func (g gitlab) Issues(ctx context.Context) (issues []Issue, err error) {
	items, err := get[[]gitlabItem](ctx, g.api, g.base+"/issues?state=opened&order_by=updated_at&per_page=50")
	for _, item := range items {
		issues = append(issues, Issue{Number: item.IID, Title: item.Title})
	}
	return issues, err
}

func (g gitlab) Issue(ctx context.Context, number int) (Issue, error) {
	path := fmt.Sprintf("%s/issues/%d", g.base, number)
	item, err := get[gitlabItem](ctx, g.api, path)
	if err != nil {
		return Issue{}, err
	}
	comments, err := g.notes(ctx, path)
	return Issue{item.IID, item.Title, item.URL, item.Description, comments}, err
}

func (g gitlab) PullRequest(ctx context.Context, branch string) (*PullRequest, error) {
	head, err := get[gitlabProject](ctx, g.api, g.head)
	if err != nil {
		return nil, err
	}
	items, err := get[[]gitlabItem](ctx, g.api, g.base+"/merge_requests?state=opened&source_branch="+url.QueryEscape(branch))
	for _, item := range items {
		// Anybody's fork may have a branch of that name.
		if item.Source == head.ID {
			return item.pull(), nil
		}
	}
	return nil, err
}

func (g gitlab) Open(ctx context.Context, branch string, draft Draft) (*PullRequest, error) {
	base, err := get[gitlabProject](ctx, g.api, g.base)
	if err != nil {
		return nil, err
	}
	item, err := post[gitlabItem](ctx, g.api, g.head+"/merge_requests", struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		Source      string `json:"source_branch"`
		Target      string `json:"target_branch"`
		Project     int64  `json:"target_project_id"`
	}{draft.Title, draft.Body, branch, draft.Base, base.ID})
	return item.pull(), err
}

func (g gitlab) Feedback(ctx context.Context, pull *PullRequest) (f Feedback, err error) {
	path := fmt.Sprintf("%s/merge_requests/%d", g.base, pull.Number)
	item, err := get[gitlabItem](ctx, g.api, path)
	if err != nil {
		return f, err
	}
	if f.Comments, err = g.notes(ctx, path); err != nil || item.Pipeline == nil {
		return f, err
	}
	jobs, err := get[[]struct {
		ID      int64
		Name    string
		URL     string `json:"web_url"`
		Allowed bool   `json:"allow_failure"`
	}](ctx, g.api, fmt.Sprintf("projects/%d/pipelines/%d/jobs?scope=failed&per_page=100", item.Pipeline.Project, item.Pipeline.ID))
	for _, job := range jobs {
		if job.Allowed {
			continue
		}
		check := Check{Name: job.Name, URL: job.URL}
		if len(f.Failed) < maxLogs {
			check.Log = g.tail(ctx, fmt.Sprintf("projects/%d/jobs/%d/trace", item.Pipeline.Project, job.ID))
		}
		f.Failed = append(f.Failed, check)
	}
	return f, err
}
