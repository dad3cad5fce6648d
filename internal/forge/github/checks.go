package github

import (
	"context"
	"slices"
	"strings"

	api "github.com/google/go-github/v60/github"

	"github.com/lensgate/lensgate/internal/forge"
)

func newCheck(run *api.CheckRun) forge.Check {
	check := forge.Check{
		ID: run.GetID(), Name: run.GetName(), App: run.GetApp().GetID(), URL: run.GetHTMLURL(),
		Started: run.GetStartedAt().Time, Job: run.GetExternalID(),
		Done: run.GetStatus() == "completed", Conclusion: forge.Conclusion(run.GetConclusion()),
		Title: run.GetOutput().GetTitle(), Text: run.GetOutput().GetText(),
	}
	slug := run.GetApp().GetSlug()
	if slug != "" {
		check.Bot = slug + "[bot]"
	}
	return check
}

// StartCheck shows a check as running on a commit. detailsURL and job may be "".
func (c *Client) StartCheck(ctx context.Context, name, commit, detailsURL, job string) (forge.Check, error) {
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
	return check, classify(err)
}

// Checks lists a commit's check runs of one name, newest first.
func (c *Client) Checks(ctx context.Context, name, commit string) ([]forge.Check, error) {
	runs, err := listAll(func(o api.ListOptions) ([]*api.CheckRun, *api.Response, error) {
		page, response, err := c.api.Checks.ListCheckRunsForRef(ctx, c.owner, c.name, commit,
			&api.ListCheckRunsOptions{CheckName: &name, Filter: api.String("all"), ListOptions: o})
		if err != nil {
			return nil, nil, err
		}
		return page.CheckRuns, response, nil
	})
	var checks []forge.Check
	for _, run := range runs {
		checks = append(checks, newCheck(run))
	}
	slices.SortFunc(checks, func(a, b forge.Check) int { return int(b.ID - a.ID) })
	return checks, err
}

// FinishCheck ends a check. The conclusion goes first, so that it stands even if
// later annotations do not get through; finished says whether it did.
func (c *Client) FinishCheck(ctx context.Context, check forge.Check, o forge.Outcome) (finished bool, err error) {
	output := &api.CheckRunOutput{Title: api.String(shorten(o.Title, maxTitle)), Summary: &o.Summary}
	if o.Text != "" {
		output.Text = &o.Text
	}
	options := api.UpdateCheckRunOptions{Name: check.Name, Status: api.String("completed"), Output: output}
	options.Conclusion = api.String(string(o.Conclusion))
	rest := o.Annotations
	for !finished || len(rest) > 0 {
		output.Annotations = nil
		for _, a := range rest[:min(len(rest), maxAnnotations)] {
			output.Annotations = append(output.Annotations, &api.CheckRunAnnotation{
				Path: &a.Path, StartLine: &a.Start, EndLine: &a.End, AnnotationLevel: &a.Level,
				Title: api.String(shorten(a.Title, maxTitle)), Message: &a.Message,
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
		finished = true
	}
	return true, nil
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}

// SetStatus implements [forge.Statuses].
func (c *Client) SetStatus(ctx context.Context, commit string, status forge.Status) error {
	// GitHub refuses a description with a character that takes four bytes.
	text := strings.Map(func(r rune) rune {
		if r > 0xFFFF {
			return '?'
		}
		return r
	}, status.Text)
	request := &api.RepoStatus{
		Context: &status.Name, State: api.String(string(status.State)), Description: api.String(shorten(text, maxStatusText)),
	}
	if status.URL != "" {
		request.TargetURL = &status.URL
	}
	_, _, err := c.api.Repositories.CreateStatus(ctx, c.owner, c.name, commit, request)
	return classify(err)
}
