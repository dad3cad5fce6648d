package gitea

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	api "code.gitea.io/sdk/gitea"

	"github.com/lensgate/lensgate/internal/forge"
)

func newPull(p *api.PullRequest) *forge.Pull {
	p = cmp.Or(p, &api.PullRequest{})
	head, base := cmp.Or(p.Head, &api.PRBranchInfo{}), cmp.Or(p.Base, &api.PRBranchInfo{})
	pull := &forge.Pull{
		Number: int(p.Index), Title: p.Title, Body: p.Body, Author: loginOf(p.Poster), Bot: isBot(p.Poster),
		Draft: p.Draft, Closed: p.State == api.StateClosed, Merged: p.HasMerged,
		// One that was pushed to refs/for/ has no branch, and its author need not be a writer.
		Fork: head.RepoID != base.RepoID || head.Name == "",
		Head: head.Sha, Branch: cmp.Or(head.Name, head.Ref), BaseTip: base.Sha, Base: base.Ref,
		PushTimeUnknown: true,
	}
	for _, label := range p.Labels {
		if label != nil {
			pull.Labels = append(pull.Labels, label.Name)
		}
	}
	return pull
}

// Pull implements [forge.Pulls].
func (c *Client) Pull(ctx context.Context, number int) (*forge.Pull, error) {
	p, err := checked(c.sdk(ctx).GetPullRequest(c.owner, c.name, int64(number)))
	if err != nil {
		return nil, err
	}
	pull := newPull(p)
	if !forge.IsCommit(pull.Head) {
		return nil, errors.New("the server's answer has no head commit")
	}
	return pull, nil
}

// findPull looks from the newest pull request back. The listing cannot be narrowed to a branch.
func (c *Client) findPull(ctx context.Context, state api.StateType, pages int, wanted func(*forge.Pull) bool) (*forge.Pull, error) {
	for page := 1; page <= pages; page++ {
		options := api.ListPullRequestsOptions{State: state, ListOptions: api.ListOptions{Page: page, PageSize: perPage}}
		listed, err := checked(c.sdk(ctx).ListRepoPullRequests(c.owner, c.name, options))
		if err != nil || len(listed) == 0 {
			return nil, err
		}
		for _, p := range listed {
			if pull := newPull(p); wanted(pull) {
				return pull, nil
			}
		}
	}
	return nil, nil
}

// How many pages of pull requests are searched.
const openPages, closedPages = 1000, 4

func onBranch(branch string) func(*forge.Pull) bool {
	return func(pull *forge.Pull) bool { return pull.Branch == branch && !pull.Fork }
}

// PullFor implements [forge.Pulls].
func (c *Client) PullFor(ctx context.Context, branch string) (*forge.Pull, error) {
	return c.findPull(ctx, api.StateOpen, openPages, onBranch(branch))
}

// LatestPull implements [forge.Pulls]. Of those that are closed, it knows only the newest.
func (c *Client) LatestPull(ctx context.Context, branch string) (*forge.Pull, error) {
	pull, err := c.PullFor(ctx, branch)
	if pull != nil || err != nil {
		return pull, err
	}
	return c.findPull(ctx, api.StateClosed, closedPages, onBranch(branch))
}

// PullAt implements [forge.Pulls].
func (c *Client) PullAt(ctx context.Context, commit string) (*forge.Pull, error) {
	return c.findPull(ctx, api.StateOpen, openPages, func(pull *forge.Pull) bool { return pull.Head == commit })
}

// SetBody implements [forge.Pulls].
func (c *Client) SetBody(ctx context.Context, number int, body string) error {
	return errorOf(c.sdk(ctx).EditPullRequest(c.owner, c.name, int64(number), api.EditPullRequestOption{Body: &body}))
}

// FormerHeads implements [forge.HeadLister]. A force-push erases the earlier pushes from the
// timeline, and leaves the head that it replaced. Older ones are known only if they were reviewed.
func (c *Client) FormerHeads(ctx context.Context, number int) ([]string, error) {
	reviews, err := c.listReviews(ctx, number)
	if err != nil {
		return nil, err
	}
	timeline, err := c.timeline(ctx, number)
	if err != nil {
		return nil, err
	}
	var heads []string
	for _, review := range reviews {
		heads = append(heads, review.CommitID)
	}
	for _, entry := range timeline {
		var push struct {
			Forced  bool     `json:"is_force_push"`
			Commits []string `json:"commit_ids"`
		}
		if entry.Type != "pull_push" || json.Unmarshal([]byte(entry.Body), &push) != nil {
			continue
		}
		if !push.Forced {
			push.Commits = push.Commits[max(len(push.Commits)-1, 0):]
		}
		heads = append(heads, push.Commits...)
	}
	slices.Reverse(heads)
	return slices.DeleteFunc(heads, func(head string) bool { return !forge.IsCommit(head) }), nil
}
