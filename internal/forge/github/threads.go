package github

import (
	"context"
	"regexp"
	"strconv"

	api "github.com/google/go-github/v60/github"

	"github.com/lensgate/lensgate/internal/forge"
)

// Threads implements [forge.Threads].
func (c *Client) Threads(ctx context.Context, number int) ([]forge.Thread, error) {
	comments, err := listAll(func(o api.ListOptions) ([]*api.PullRequestComment, *api.Response, error) {
		options := &api.PullRequestListCommentsOptions{Sort: "created", Direction: "asc", ListOptions: o}
		return c.api.PullRequests.ListComments(ctx, c.owner, c.name, number, options)
	})
	var threads []forge.Thread
	threadOf := map[int64]int{}
	for _, comment := range comments {
		i, known := threadOf[comment.GetInReplyTo()]
		if !known { // the first, or a reply to one that was deleted
			t := forge.Thread{
				ID: comment.GetID(), File: comment.GetPath(), Old: comment.GetSide() == "LEFT", Hunk: comment.GetDiffHunk(),
			}
			if comment.GetSubjectType() != "file" {
				t.Line = comment.GetLine()
				t.Outdated = comment.Line == nil
			}
			i = len(threads)
			threads = append(threads, t)
		}
		threadOf[comment.GetID()] = i
		if comment.InReplyTo != nil {
			threadOf[comment.GetInReplyTo()] = i
		}
		threads[i].Remarks = append(threads[i].Remarks, newRemark(comment))
	}
	return threads, err
}

// Hunks implements [forge.Threads]. GitHub lists 3,000 files at most.
func (c *Client) Hunks(ctx context.Context, number int) (map[string][]forge.Hunk, error) {
	files, err := listAll(func(o api.ListOptions) ([]*api.CommitFile, *api.Response, error) {
		return c.api.PullRequests.ListFiles(ctx, c.owner, c.name, number, &o)
	})
	hunks := map[string][]forge.Hunk{}
	for _, file := range files {
		hunks[file.GetFilename()] = append(hunks[file.GetFilename()], hunksOf(file.GetPatch())...)
	}
	return hunks, classify(err)
}

var hunkHeader = regexp.MustCompile(`(?m)^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@`)

func hunksOf(patch string) (hunks []forge.Hunk) {
	span := func(start, count string) forge.Span {
		first, _ := strconv.Atoi(start)
		lines, err := strconv.Atoi(count)
		if err != nil {
			lines = 1 // a header leaves that count out
		}
		return forge.Span{First: first, Last: first + lines - 1}
	}
	for _, m := range hunkHeader.FindAllStringSubmatch(patch, -1) {
		hunks = append(hunks, forge.Hunk{Old: span(m[1], m[2]), New: span(m[3], m[4])})
	}
	return hunks
}

func (c *Client) listReviews(ctx context.Context, number int) ([]*api.PullRequestReview, error) {
	return listAll(func(o api.ListOptions) ([]*api.PullRequestReview, *api.Response, error) {
		return c.api.PullRequests.ListReviews(ctx, c.owner, c.name, number, &o)
	})
}

// Reviews implements [forge.Threads].
func (c *Client) Reviews(ctx context.Context, number int) ([]forge.PostedReview, error) {
	listed, err := c.listReviews(ctx, number)
	var reviews []forge.PostedReview
	for _, r := range listed {
		remark := forge.Remark{
			ID: r.GetID(), Author: r.GetUser().GetLogin(), Body: r.GetBody(), At: r.GetSubmittedAt().UTC(),
			Bot: r.GetUser().GetType() == "Bot",
		}
		reviews = append(reviews, forge.PostedReview{Remark: remark, Draft: r.GetState() == "PENDING"})
	}
	return reviews, err
}

// reviewRequest leaves out the event, and so asks for a draft.
func reviewRequest(review forge.Review) *api.PullRequestReviewRequest {
	request := &api.PullRequestReviewRequest{CommitID: &review.Commit}
	if review.Body != "" {
		request.Body = &review.Body
	}
	for _, r := range review.Remarks {
		comment := &api.DraftReviewComment{Path: &r.File, Line: &r.Line, Side: api.String("RIGHT"), Body: &r.Body}
		if r.Old {
			comment.Side = api.String("LEFT")
		}
		if r.Start != 0 && r.Start != r.Line {
			comment.StartLine, comment.StartSide = &r.Start, comment.Side
		}
		request.Comments = append(request.Comments, comment)
	}
	return request
}

// Review implements [forge.Threads].
func (c *Client) Review(ctx context.Context, number int, review forge.Review) error {
	request := reviewRequest(review)
	request.Event = api.String(string(review.Kind))
	_, _, err := c.api.PullRequests.CreateReview(onlyOnce(ctx), c.owner, c.name, number, request)
	return classify(err)
}

// TryReview implements [forge.Threads], with a pending review, which only its author sees.
func (c *Client) TryReview(ctx context.Context, number int, review forge.Review) error {
	draft, _, err := c.api.PullRequests.CreateReview(onlyOnce(ctx), c.owner, c.name, number, reviewRequest(review))
	if err != nil {
		return classify(err)
	}
	return c.DiscardDraft(ctx, number, draft.GetID())
}

// DiscardDraft implements [forge.Threads].
func (c *Client) DiscardDraft(ctx context.Context, number int, id int64) error {
	_, _, err := c.api.PullRequests.DeletePendingReview(ctx, c.owner, c.name, number, id)
	return ignoreNotFound(err)
}

// Reply implements [forge.Threads].
func (c *Client) Reply(ctx context.Context, number int, thread int64, body string) error {
	path := c.path("pulls/%d/comments/%d/replies", number, thread)
	_, err := c.post(onlyOnce(ctx), path, map[string]string{"body": body}, nil)
	return err
}

// SuggestionInfo implements [forge.Threads]. GitHub's fence replaces the commented lines.
func (*Client) SuggestionInfo(int) string { return "suggestion" }
