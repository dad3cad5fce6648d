package github

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	api "github.com/google/go-github/v60/github"
)

// A Pull is a pull request.
type Pull struct {
	Number         int
	Title, Body    string
	Author         string // "" if unknown
	Bot, Draft     bool
	Fork, Closed   bool
	Merged         bool
	Labels         []string
	Head, Branch   string
	BaseTip, Base  string    // the base's commit, which may be out of date, and its branch
	HeadRepoPushed time.Time // the last push to any branch of the head's repository
}

func newPull(p *api.PullRequest) *Pull {
	pull := &Pull{
		Number: p.GetNumber(), Title: p.GetTitle(), Body: p.GetBody(), Author: p.GetUser().GetLogin(), Bot: p.GetUser().GetType() == "Bot",
		Merged: !p.GetMergedAt().IsZero(), Draft: p.GetDraft(), Closed: p.GetState() == "closed", Fork: p.GetHead().GetRepo().GetFullName() != p.GetBase().GetRepo().GetFullName(),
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
func (c *Client) Pull(ctx context.Context, number int) (*Pull, error) {
	p, _, err := c.api.PullRequests.Get(ctx, c.owner, c.name, number)
	if err != nil {
		return nil, err
	}
	if !IsCommit(p.GetHead().GetSHA()) {
		return nil, errors.New("GitHub's answer has no head commit")
	}
	return newPull(p), nil
}

// PullFor returns the open pull request of a branch of this repository, or nil.
func (c *Client) PullFor(ctx context.Context, branch string) (*Pull, error) {
	return c.pullFor(ctx, branch, "open")
}

func (c *Client) pullFor(ctx context.Context, branch, state string) (*Pull, error) {
	pulls, _, err := c.api.PullRequests.List(ctx, c.owner, c.name, &api.PullRequestListOptions{State: state, Head: c.owner + ":" + branch})
	for _, p := range pulls {
		if pull := newPull(p); pull.Branch == branch && !pull.Fork {
			return pull, nil
		}
	}
	return nil, err
}

const sectionStart, sectionEnd = "<!-- lensgate:start -->", "<!-- lensgate:end -->"

// section finds our part of a description: the last pair of marks that are alone
// on their lines. If there is none, it is the empty span at the end.
func section(body string) (start, end int) {
	start, end = len(body), len(body)
	open, offset := -1, 0
	for line := range strings.Lines(body) {
		switch mark := strings.TrimRight(line, "\r\n"); {
		case mark == sectionStart:
			open = offset
		case mark == sectionEnd && open >= 0:
			start, end, open = open, offset+len(mark), -1
		}
		offset += len(line)
	}
	return start, end
}

// Description returns what the author wrote.
func (p *Pull) Description() string {
	start, end := section(p.Body)
	return strings.TrimSpace(p.Body[:start] + p.Body[end:])
}

var fenced = regexp.MustCompile("(?s)(```|~~~).*(```|~~~)")

// blocks returns a description from its first fence to its last: where a walkthrough can be.
func blocks(body string) string { return fenced.FindString((&Pull{Body: body}).Description()) }

// Describe puts text in our section of a description, and leaves every other byte.
// GitHub has no conditional write for this, so p should have just been read.
func (c *Client) Describe(ctx context.Context, p *Pull, text string) error {
	start, end := section(p.Body)
	before := p.Body[:start]
	if start == end && before != "" {
		before += "\n\n"
	}
	body := before + sectionStart + "\n" + strings.TrimSpace(text) + "\n" + sectionEnd + p.Body[end:]
	if len(body) > MaxText {
		return errors.New("the description has no room left")
	}
	if body == p.Body {
		return nil
	}
	_, _, err := c.api.PullRequests.Edit(ctx, c.owner, c.name, p.Number, &api.PullRequest{Body: &body})
	return err
}

const approvalMark = "<!-- lensgate:approval -->"

// An Approval is a standing approving review that lensgate gave.
type Approval struct {
	ID     int64
	Commit string
}

// Approvals lists lensgate's approvals under a login, or under any if it is "".
func (c *Client) Approvals(ctx context.Context, number int, login string) ([]Approval, error) {
	reviews, err := all(func(o api.ListOptions) ([]*api.PullRequestReview, *api.Response, error) {
		return c.api.PullRequests.ListReviews(ctx, c.owner, c.name, number, &o)
	})
	var ours []Approval
	for _, r := range reviews {
		if r.GetState() == "APPROVED" && strings.Contains(r.GetBody(), approvalMark) && (login == "" || strings.EqualFold(r.GetUser().GetLogin(), login)) {
			ours = append(ours, Approval{r.GetID(), r.GetCommitID()})
		}
	}
	return ours, err
}

// Approve submits an approving review of one commit.
func (c *Client) Approve(ctx context.Context, number int, commit, text string) error {
	_, _, err := c.api.PullRequests.CreateReview(ctx, c.owner, c.name, number,
		&api.PullRequestReviewRequest{CommitID: &commit, Event: api.String("APPROVE"), Body: api.String(text + "\n" + approvalMark)})
	return err
}

// Withdraw dismisses an approval.
func (c *Client) Withdraw(ctx context.Context, number int, a Approval, why string) error {
	_, _, err := c.api.PullRequests.DismissReview(ctx, c.owner, c.name, number, a.ID, &api.PullRequestReviewDismissalRequest{Message: &why})
	return err
}
