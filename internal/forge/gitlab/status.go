package gitlab

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
)

// maxStatusText is the most characters of a status's description, and of its address.
const maxStatusText = 255

// A Pipeline is where a status goes. GitLab has no required statuses: each is a job in
// a pipeline, and only the merge request's newest pipeline can hold the merge.
type Pipeline struct {
	// Project is an id or a path. A fork's pipeline runs in the fork.
	Project string
	// Commit is the head, or GitLab's test merge of it.
	Commit string
	// ID is 0 if there is none yet. GitLab then makes one, for Branch.
	ID     int64
	Branch string
}

// SetStatus implements [forge.Statuses].
func (c *Client) SetStatus(ctx context.Context, commit string, status forge.Status) error {
	if c.Pipeline != nil {
		err := c.setStatusIn(ctx, *c.Pipeline, status)
		if errors.Is(err, forge.ErrForbidden) {
			c.statusDenied.Store(true)
		}
		return err
	}
	pipeline, err := c.pipelineOf(ctx, commit)
	if err != nil {
		return err
	}
	err = c.setStatusIn(ctx, pipeline, status)
	if err != nil || status.State == forge.Pending {
		return err
	}
	return c.finishElsewhere(ctx, pipeline.Project, commit, status)
}

// StatusWasDenied reports whether the token was refused a status in [Client.Pipeline].
func (c *Client) StatusWasDenied() bool { return c.statusDenied.Load() }

// pipelineOf returns the pipeline that decides whether a commit may be merged.
func (c *Client) pipelineOf(ctx context.Context, commit string) (Pipeline, error) {
	number := int(c.lastNumber.Load())
	if number == 0 {
		return Pipeline{Project: c.project, Commit: commit}, nil
	}
	mr, err := c.mergeRequest(ctx, number)
	if err != nil {
		return Pipeline{}, err
	}
	newest := mr.HeadPipeline
	if newest != nil && mr.SHA == commit {
		current, err := c.isPipelineOf(ctx, newest, commit)
		if current || err != nil {
			return Pipeline{Project: strconv.FormatInt(newest.ProjectID, 10), Commit: newest.SHA, ID: newest.ID}, err
		}
	}
	return Pipeline{Project: strconv.FormatInt(mr.SourceProjectID, 10), Commit: commit, Branch: mr.SourceBranch}, nil
}

// isPipelineOf tells a head's pipeline from that of the head before, which GitLab names until a new one is made.
func (c *Client) isPipelineOf(ctx context.Context, pipeline *api.Pipeline, head string) (bool, error) {
	switch {
	case pipeline.SHA == head:
		return true, nil
	case !strings.HasPrefix(pipeline.Ref, "refs/merge-requests/") || strings.HasSuffix(pipeline.Ref, "/head"):
		return false, nil
	case strings.HasSuffix(pipeline.Ref, "/train"):
		return true, nil // its commit may be a rebased copy, and a push takes it off the train
	}
	merged, err := c.mergedHead(ctx, strconv.FormatInt(pipeline.ProjectID, 10), pipeline.SHA)
	return merged == head, err
}

// mergedHead returns the head that a test merge was made of, or "" if the commit is no merge.
func (c *Client) mergedHead(ctx context.Context, project, merge string) (string, error) {
	if head, ok := c.mergedHeads.Load(merge); ok {
		return fmt.Sprint(head), nil
	}
	commit, err := get[api.Commit](ctx, c, "v4/projects/"+project+"/repository/commits/"+api.PathEscape(merge), nil)
	if err != nil || len(commit.ParentIDs) != 2 {
		return "", err
	}
	c.mergedHeads.Store(merge, commit.ParentIDs[1])
	return commit.ParentIDs[1], nil
}

// buildStates has "running" for a pending status, since GitLab lets that follow either a success or a failure.
var buildStates = map[forge.State]api.BuildStateValue{
	forge.Pending: api.Running, forge.Passed: api.Success, forge.Failed: api.Failed,
}

func (c *Client) setStatusIn(ctx context.Context, pipeline Pipeline, status forge.Status) error {
	text := []rune(strings.Join(strings.Fields(status.Text), " "))
	if len(text) >= maxStatusText { // One character is kept spare for the escaping of a quick action.
		text = append(text[:maxStatusText-2], '…')
	}
	options := api.SetCommitStatusOptions{State: buildStates[status.State], Name: &status.Name, Description: new(string(text))}
	if status.URL != "" && len(status.URL) <= maxStatusText {
		options.TargetURL = &status.URL
	}
	if pipeline.ID != 0 {
		options.PipelineID = &pipeline.ID
	} else if pipeline.Branch != "" {
		options.Ref = &pipeline.Branch
	}
	err := c.write(ctx, http.MethodPost, "v4/projects/"+api.PathEscape(pipeline.Project)+"/statuses/"+pipeline.Commit, options)
	if status.State == forge.Pending && isAnswer(err, http.StatusBadRequest, "Cannot transition") {
		return nil // a run that was cut short left it running
	}
	return err
}

// finishElsewhere ends a status in the pipelines that a newer one replaced during the review, or they would run for ever.
func (c *Client) finishElsewhere(ctx context.Context, project, commit string, status forge.Status) error {
	path := "v4/projects/" + api.PathEscape(project) + "/repository/commits/" + commit + "/statuses"
	others, err := list[api.CommitStatus](ctx, c, path, url.Values{"name": {status.Name}})
	for _, other := range others {
		if other.Status == string(api.Running) && other.PipelineID != 0 {
			err = errors.Join(err, c.setStatusIn(ctx, Pipeline{Project: project, Commit: commit, ID: other.PipelineID}, status))
		}
	}
	if forge.IsRefusal(err) {
		return nil // the status that counts is set
	}
	return err
}
