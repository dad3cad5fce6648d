package gitea

import (
	"cmp"
	"context"
	"errors"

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
func (c *Client) findPull(
	ctx context.Context, state api.StateType, pages int, wanted func(*forge.Pull) bool,
) (*forge.Pull, error) {
	for page := 1; page <= pages; page++ {
		options := api.ListPullRequestsOptions{State: state, ListOptions: api.ListOptions{Page: page, PageSize: perPage}}
		listed, err := checked(c.sdk(ctx).ListRepoPullRequests(c.owner, c.name, options))
		if err != nil || len(listed) == 0 {
			return nil, err
		}
		for _, p := range listed {
			pull := newPull(p)
			if wanted(pull) {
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
