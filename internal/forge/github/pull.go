package github

import (
	"context"
	"errors"
	"strings"

	api "github.com/google/go-github/v60/github"

	"github.com/lensgate/lensgate/internal/forge"
)

func newPull(p *api.PullRequest) *forge.Pull {
	pull := &forge.Pull{
		Number: p.GetNumber(), Title: p.GetTitle(), Body: p.GetBody(),
		Author: p.GetUser().GetLogin(), Bot: p.GetUser().GetType() == "Bot",
		Merged: !p.GetMergedAt().IsZero(), Draft: p.GetDraft(), Closed: p.GetState() == "closed",
		Fork: p.GetHead().GetRepo().GetFullName() != p.GetBase().GetRepo().GetFullName(),
		Head: p.GetHead().GetSHA(), Branch: p.GetHead().GetRef(), BaseTip: p.GetBase().GetSHA(), Base: p.GetBase().GetRef(),
		HeadRepoPushed: p.GetHead().GetRepo().GetPushedAt().Time,
	}
	if pull.Author == "ghost" { // GitHub's name for a deleted account
		pull.Author = ""
	}
	if p != nil {
		for _, label := range p.Labels {
			pull.Labels = append(pull.Labels, label.GetName())
		}
	}
	return pull
}

// Pull returns a pull request as it is now.
func (c *Client) Pull(ctx context.Context, number int) (*forge.Pull, error) {
	p, _, err := c.api.PullRequests.Get(ctx, c.owner, c.name, number)
	if err != nil {
		return nil, err
	}
	if !forge.IsCommit(p.GetHead().GetSHA()) {
		return nil, errors.New("GitHub's answer has no head commit")
	}
	return newPull(p), nil
}

// PullFor returns the open pull request of a branch of this repository, or nil.
func (c *Client) PullFor(ctx context.Context, branch string) (*forge.Pull, error) {
	return c.pullFor(ctx, branch, "open")
}

func (c *Client) pullFor(ctx context.Context, branch, state string) (*forge.Pull, error) {
	options := &api.PullRequestListOptions{State: state, Head: c.owner + ":" + branch}
	pulls, _, err := c.api.PullRequests.List(ctx, c.owner, c.name, options)
	for _, p := range pulls {
		pull := newPull(p)
		if pull.Branch == branch && !pull.Fork {
			return pull, nil
		}
	}
	return nil, err
}

// PullAt implements [forge.Pulls].
func (c *Client) PullAt(ctx context.Context, commit string) (*forge.Pull, error) {
	pulls, err := listAll(func(o api.ListOptions) ([]*api.PullRequest, *api.Response, error) {
		return c.api.PullRequests.List(ctx, c.owner, c.name, &api.PullRequestListOptions{State: "open", ListOptions: o})
	})
	for _, p := range pulls {
		if p.GetHead().GetSHA() == commit {
			return newPull(p), nil
		}
	}
	return nil, err
}

// LatestPull implements [forge.Pulls].
func (c *Client) LatestPull(ctx context.Context, branch string) (*forge.Pull, error) {
	return c.pullFor(ctx, branch, "all")
}

// SetBody implements [forge.Pulls].
func (c *Client) SetBody(ctx context.Context, number int, body string) error {
	_, _, err := c.api.PullRequests.Edit(ctx, c.owner, c.name, number, &api.PullRequest{Body: &body})
	return classify(err)
}

const approvalMark = "<!-- lensgate:approval -->"

// Approvals lists lensgate's approvals under a login, or under any if it is "".
func (c *Client) Approvals(ctx context.Context, number int, login string) ([]forge.Approval, error) {
	reviews, err := c.listReviews(ctx, number)
	var ours []forge.Approval
	for _, r := range reviews {
		byLensgate := r.GetState() == "APPROVED" && strings.Contains(r.GetBody(), approvalMark)
		if byLensgate && (login == "" || strings.EqualFold(r.GetUser().GetLogin(), login)) {
			ours = append(ours, forge.Approval{ID: r.GetID(), Commit: r.GetCommitID()})
		}
	}
	return ours, err
}

// Approve submits an approving review of one commit.
func (c *Client) Approve(ctx context.Context, number int, commit, text string) error {
	request := &api.PullRequestReviewRequest{
		CommitID: &commit, Event: api.String("APPROVE"), Body: api.String(text + "\n" + approvalMark),
	}
	_, _, err := c.api.PullRequests.CreateReview(onlyOnce(ctx), c.owner, c.name, number, request)
	return err
}

// Withdraw dismisses an approval.
func (c *Client) Withdraw(ctx context.Context, number int, a forge.Approval, why string) error {
	request := &api.PullRequestReviewDismissalRequest{Message: &why}
	_, _, err := c.api.PullRequests.DismissReview(ctx, c.owner, c.name, number, a.ID, request)
	return err
}
