package gitlab

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
)

func (c *Client) mergeRequest(ctx context.Context, number int) (api.MergeRequest, error) {
	return get[api.MergeRequest](ctx, c, c.path("merge_requests/%d", number), nil)
}

// versions lists a merge request's diffs, one for each push, newest first. It leaves out the very old.
func (c *Client) versions(ctx context.Context, number int) ([]api.MergeRequestDiffVersion, error) {
	path := c.path("merge_requests/%d/versions", number)
	return get[[]api.MergeRequestDiffVersion](ctx, c, path, url.Values{"per_page": {perPage}})
}

// Pull implements [forge.Pulls].
func (c *Client) Pull(ctx context.Context, number int) (*forge.Pull, error) {
	mr, err := c.mergeRequest(ctx, number)
	if err != nil {
		return nil, err
	}
	if !forge.IsCommit(mr.SHA) {
		return nil, errors.New("GitLab's answer has no head commit")
	}
	pull := &forge.Pull{
		Number: number, Title: mr.Title, Body: mr.Description, Labels: mr.Labels, Draft: mr.Draft && c.CanHoldADraft(),
		Fork: mr.SourceProjectID != mr.TargetProjectID, Closed: isClosed(mr.State), Merged: mr.State == "merged",
		Head: mr.SHA, Branch: mr.SourceBranch, BaseTip: mr.DiffRefs.StartSha, Base: mr.TargetBranch,
	}
	if mr.Author != nil && mr.Author.Username != "ghost" { // GitLab's name for a deleted account
		pull.Author, pull.Bot = mr.Author.Username, botName.MatchString(mr.Author.Username)
	}
	c.lastNumber.Store(int64(number))
	pull.HeadRepoPushed, err = c.pushedAt(ctx, pull)
	if err != nil {
		return nil, err
	}
	return pull, nil
}

// CanHoldADraft reports whether a draft may be skipped. Marking one ready starts no pipeline, so only
// a failed status keeps it from being merged unread. A job's token sets none, and so is told of no draft.
func (c *Client) CanHoldADraft() bool { return !c.token.OfJob }

// isClosed is false for the state "locked", which is that of a merge under way.
func isClosed(state string) bool { return state == "closed" || state == "merged" }

// pushedAt returns when a merge request got its head, by GitLab's clock. In doubt it is
// now, so that no earlier comment is taken to be about this head.
func (c *Client) pushedAt(ctx context.Context, pull *forge.Pull) (time.Time, error) {
	if c.token.OfJob {
		return time.Now(), nil
	}
	versions, err := c.versions(ctx, pull.Number)
	if len(versions) == 0 || versions[0].HeadCommitSHA != pull.Head || versions[0].CreatedAt == nil {
		return time.Now(), err
	}
	return *versions[0].CreatedAt, nil
}

// MovedSince implements [forge.Timeline]. GitLab makes a version of the diff for each push, and for another target branch.
func (c *Client) MovedSince(ctx context.Context, number int, since forge.Moment) (bool, error) {
	versions, err := c.versions(ctx, number)
	if err != nil {
		return false, err
	}
	if len(versions) == 0 || versions[0].CreatedAt == nil {
		return false, errors.New("GitLab does not say when the merge request was last pushed to")
	}
	return versions[0].CreatedAt.After(since.At), nil
}

// findPull returns the newest merge request that passes a filter and a test, or nil.
func (c *Client) findPull(
	ctx context.Context, filter url.Values, wanted func(api.BasicMergeRequest) bool,
) (*forge.Pull, error) {
	listed, err := list[api.BasicMergeRequest](ctx, c, c.path("merge_requests"), filter)
	for _, mr := range listed {
		if wanted(mr) {
			return c.Pull(ctx, int(mr.IID))
		}
	}
	return nil, err
}

func (c *Client) pullFor(ctx context.Context, branch, state string) (*forge.Pull, error) {
	return c.findPull(ctx, url.Values{"state": {state}, "source_branch": {branch}}, func(mr api.BasicMergeRequest) bool {
		return mr.SourceBranch == branch && mr.SourceProjectID == mr.TargetProjectID
	})
}

// PullFor implements [forge.Pulls].
func (c *Client) PullFor(ctx context.Context, branch string) (*forge.Pull, error) {
	return c.pullFor(ctx, branch, "opened")
}

// LatestPull implements [forge.Pulls].
func (c *Client) LatestPull(ctx context.Context, branch string) (*forge.Pull, error) {
	return c.pullFor(ctx, branch, "all")
}

// PullAt implements [forge.Pulls].
func (c *Client) PullAt(ctx context.Context, commit string) (*forge.Pull, error) {
	return c.findPull(ctx, url.Values{"state": {"opened"}}, func(mr api.BasicMergeRequest) bool { return mr.SHA == commit })
}

// SetBody implements [forge.Pulls].
func (c *Client) SetBody(ctx context.Context, number int, body string) error {
	return c.write(ctx, http.MethodPut, c.path("merge_requests/%d", number), api.UpdateMergeRequestOptions{Description: &body})
}
