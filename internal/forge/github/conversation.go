package github

import (
	"context"
	"fmt"
	"net/http"
	"time"

	api "github.com/google/go-github/v60/github"
)

// A Thread is a review comment and the replies to it. Its id is that of the first.
type Thread struct {
	ID   int64  `json:"id"`
	File string `json:"file"`
	// Line is 0 if it is on the whole file, or outdated. Old means a line of the base.
	Line     int  `json:"line"`
	Old      bool `json:"old_side,omitempty"`
	Outdated bool `json:"outdated"`
	// Hunk is the host's copy of the diff, up to the line that was commented on.
	Hunk    string   `json:"diff_hunk"`
	Remarks []Remark `json:"comments"`
}

// A Remark is one comment of a thread.
type Remark struct {
	ID     int64     `json:"id"`
	Author string    `json:"author"`
	Body   string    `json:"body"`
	At     time.Time `json:"at"`
}

// Threads lists a pull request's review threads, oldest first.
func (c *Client) Threads(ctx context.Context, number int) ([]Thread, error) {
	comments, err := all(func(o api.ListOptions) ([]*api.PullRequestComment, *api.Response, error) {
		return c.api.PullRequests.ListComments(ctx, c.owner, c.name, number, &api.PullRequestListCommentsOptions{Sort: "created", Direction: "asc", ListOptions: o})
	})
	var threads []Thread
	threadOf := map[int64]int{}
	for _, comment := range comments {
		i, known := threadOf[comment.GetInReplyTo()]
		if !known { // the first, or a reply to one that was deleted
			t := Thread{ID: comment.GetID(), File: comment.GetPath(), Old: comment.GetSide() == "LEFT", Hunk: comment.GetDiffHunk()}
			if comment.GetSubjectType() != "file" {
				t.Line, t.Outdated = comment.GetLine(), comment.Line == nil
			}
			i, threads = len(threads), append(threads, t)
		}
		if threadOf[comment.GetID()] = i; comment.InReplyTo != nil {
			threadOf[comment.GetInReplyTo()] = i
		}
		threads[i].Remarks = append(threads[i].Remarks, Remark{comment.GetID(), comment.GetUser().GetLogin(), comment.GetBody(), comment.GetCreatedAt().UTC()})
	}
	return threads, err
}

// LatestPull returns the newest pull request of a branch of this repository, open or not, or nil.
func (c *Client) LatestPull(ctx context.Context, branch string) (*Pull, error) {
	return c.pullFor(ctx, branch, "all")
}

// A Voice posts what a person wrote. Only the console has one.
type Voice struct {
	client *Client
	number int
}

// Voice returns the means to speak on a pull request.
func (c *Client) Voice(number int) Voice { return Voice{c, number} }

// A LineRemark is a comment on a line of the head.
type LineRemark struct {
	File, Body string
	Line       int
}

// The kinds of review that a person can give.
const (
	Commenting        = "COMMENT"
	Approving         = "APPROVE"
	RequestingChanges = "REQUEST_CHANGES"
)

// once marks a request that must not be repeated unless it is known to have been refused.
type once struct{}

// Review posts remarks as one review of a commit.
func (v Voice) Review(ctx context.Context, commit, kind, body string, remarks []LineRemark) error {
	review := &api.PullRequestReviewRequest{CommitID: &commit, Event: &kind}
	if body != "" {
		review.Body = &body
	}
	for _, r := range remarks {
		review.Comments = append(review.Comments, &api.DraftReviewComment{Path: &r.File, Line: &r.Line, Side: api.String("RIGHT"), Body: &r.Body})
	}
	_, _, err := v.client.api.PullRequests.CreateReview(context.WithValue(ctx, once{}, true), v.client.owner, v.client.name, v.number, review)
	return err
}

// Reply adds to a thread.
func (v Voice) Reply(ctx context.Context, thread int64, body string) error {
	c := v.client
	request, err := c.api.NewRequest(http.MethodPost, fmt.Sprintf("repos/%s/%s/pulls/%d/comments/%d/replies", c.owner, c.name, v.number, thread), map[string]string{"body": body})
	if err == nil {
		_, err = c.api.Do(context.WithValue(ctx, once{}, true), request, nil)
	}
	return err
}
