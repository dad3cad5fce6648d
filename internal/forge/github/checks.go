package github

import (
	"context"
	"slices"
	"strings"
	"time"

	api "github.com/google/go-github/v60/github"
)

// A Check is a check run.
type Check struct {
	ID      int64
	Name    string
	App     int64
	Bot     string // the login of its App
	Started time.Time
	Text    string
	Done    bool
	Job     string // the queued job that made it, if one did
}

func newCheck(run *api.CheckRun) Check {
	check := Check{ID: run.GetID(), Name: run.GetName(), App: run.GetApp().GetID(), Started: run.GetStartedAt().Time, Text: run.GetOutput().GetText(), Done: run.GetStatus() == "completed", Job: run.GetExternalID()}
	if slug := run.GetApp().GetSlug(); slug != "" {
		check.Bot = slug + "[bot]"
	}
	return check
}

// StartCheck shows a check as running on a commit. detailsURL and job may be "".
func (c *Client) StartCheck(ctx context.Context, name, commit, detailsURL, job string) (Check, error) {
	options := api.CreateCheckRunOptions{Name: name, HeadSHA: commit, Status: api.String("in_progress")}
	if detailsURL != "" {
		options.DetailsURL = &detailsURL
	}
	if job != "" {
		options.ExternalID = &job
	}
	run, _, err := c.api.Checks.CreateCheckRun(ctx, c.owner, c.name, options)
	check := newCheck(run)
	check.Name = name
	return check, err
}

// Checks lists a commit's check runs of one name, newest first.
func (c *Client) Checks(ctx context.Context, name, commit string) ([]Check, error) {
	runs, err := all(func(o api.ListOptions) ([]*api.CheckRun, *api.Response, error) {
		page, response, err := c.api.Checks.ListCheckRunsForRef(ctx, c.owner, c.name, commit,
			&api.ListCheckRunsOptions{CheckName: &name, Filter: api.String("all"), ListOptions: o})
		if err != nil {
			return nil, nil, err
		}
		return page.CheckRuns, response, nil
	})
	var checks []Check
	for _, run := range runs {
		checks = append(checks, newCheck(run))
	}
	slices.SortFunc(checks, func(a, b Check) int { return int(b.ID - a.ID) })
	return checks, err
}

// An Outcome is how a check ends. Summary and Text must be within [MaxText].
type Outcome struct {
	Conclusion           string
	Title, Summary, Text string
	Annotations          []Annotation
}

// The conclusions. Skipped lets a merge through, as Success does.
const (
	Success        = "success"
	Failure        = "failure"
	ActionRequired = "action_required"
	Skipped        = "skipped"
)

// An Annotation is plain text on lines of the head.
type Annotation struct {
	Path           string
	Start, End     int
	Level          string // failure, warning or notice
	Title, Message string
}

// FinishCheck ends a check. The conclusion goes first, so that it stands even if
// later annotations do not get through; finished says whether it did.
func (c *Client) FinishCheck(ctx context.Context, check Check, o Outcome) (finished bool, err error) {
	output := &api.CheckRunOutput{Title: api.String(shorten(o.Title)), Summary: &o.Summary}
	if o.Text != "" {
		output.Text = &o.Text
	}
	options := api.UpdateCheckRunOptions{Name: check.Name, Status: api.String("completed"), Conclusion: &o.Conclusion, Output: output}
	for rest := o.Annotations; !finished || len(rest) > 0; finished = true {
		output.Annotations = nil
		for _, a := range rest[:min(len(rest), maxAnnotations)] {
			output.Annotations = append(output.Annotations, &api.CheckRunAnnotation{
				Path: &a.Path, StartLine: &a.Start, EndLine: &a.End, AnnotationLevel: &a.Level, Title: api.String(shorten(a.Title)), Message: &a.Message,
			})
		}
		rest = rest[len(output.Annotations):]
		_, _, err = c.api.Checks.UpdateCheckRun(ctx, c.owner, c.name, check.ID, options)
		if err != nil && !finished && len(o.Annotations) > 0 {
			o.Annotations = nil // one that GitHub refuses must not leave the check running
			finished, _ = c.FinishCheck(ctx, check, o)
		}
		if err != nil {
			return finished, err
		}
	}
	return true, nil
}

func shorten(title string) string {
	if len(title) <= maxTitle {
		return title
	}
	return strings.ToValidUTF8(title[:maxTitle-len("…")], "") + "…"
}
