package gitea

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	api "code.gitea.io/sdk/gitea"

	"github.com/lensgate/lensgate/internal/forge"
)

// What lensgate posts has ownMark in it, and the first remark of a finding's thread starts with findingMark.
const ownMark, findingMark = "<!-- lensgate:", ownMark + "finding "

// lineComments lists the published comments on lines, oldest first.
func (c *Client) lineComments(ctx context.Context, number int) ([]*api.PullReviewComment, error) {
	reviews, err := c.listReviews(ctx, number)
	if err != nil {
		return nil, err
	}
	var comments []*api.PullReviewComment
	for _, review := range reviews {
		if review.CodeCommentsCount == 0 || review.State == api.ReviewStatePending {
			continue
		}
		listed, err := checked(c.sdk(ctx).ListPullReviewComments(c.owner, c.name, int64(number), review.ID))
		if err != nil {
			return nil, err
		}
		comments = append(comments, listed...)
	}
	slices.SortFunc(comments, func(a, b *api.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	return comments, nil
}

// groupIntoThreads sorts comments into threads, which Gitea has only on its pages. A reply that was
// made there has the line and the review of what it answers. Any other comment joins the thread
// on its line if that line is still the same, which its commit shows.
//
// Each finding has a thread of its own. A reply that could be to either of two belongs to
// neither, so that a waiver which names no finding cannot release the wrong one.
func groupIntoThreads(comments []*api.PullReviewComment) (threads [][]*api.PullReviewComment) {
	type place struct {
		path      string
		line, old uint64
	}
	at := map[place][]int{}
	for _, comment := range comments {
		here := place{comment.Path, comment.LineNum, comment.OldLineNum}
		var sameReview, sameLine []int
		for _, i := range at[here] {
			if threads[i][0].ReviewID == comment.ReviewID {
				sameReview = append(sameReview, i)
			}
			if threads[i][0].CommitID == comment.CommitID {
				sameLine = append(sameLine, i)
			}
		}
		candidates := sameReview
		if len(candidates) == 0 {
			candidates = sameLine
		}
		if len(candidates) == 1 && !strings.HasPrefix(comment.Body, findingMark) {
			threads[candidates[0]] = append(threads[candidates[0]], comment)
			continue
		}
		at[here] = append(at[here], len(threads))
		threads = append(threads, []*api.PullReviewComment{comment})
	}
	return threads
}

// Threads implements [forge.Threads]. The API does not say which are outdated, and a line stays
// where it was when the thread began.
func (c *Client) Threads(ctx context.Context, number int) ([]forge.Thread, error) {
	comments, err := c.lineComments(ctx, number)
	var threads []forge.Thread
	for _, conversation := range groupIntoThreads(comments) {
		first := conversation[0]
		thread := forge.Thread{
			ID: first.ID, File: first.Path, Line: int(first.LineNum + first.OldLineNum), Old: first.OldLineNum != 0,
			Hunk: first.DiffHunk, Resolved: first.Resolver != nil,
		}
		for _, comment := range conversation {
			remark := newRemark(comment.ID, comment.Reviewer, comment.Body, comment.Created, comment.Updated)
			if err := c.readAcknowledgement(ctx, &remark); err != nil {
				return nil, err
			}
			thread.Remarks = append(thread.Remarks, remark)
		}
		threads = append(threads, thread)
	}
	return threads, err
}

// Reply implements [forge.Threads], with a review of one remark on the thread's line. Gitea 1.25 has no call for it.
func (c *Client) Reply(ctx context.Context, number int, thread int64, body string) error {
	comments, err := c.lineComments(ctx, number)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(comments, func(comment *api.PullReviewComment) bool { return comment.ID == thread })
	if i < 0 {
		return fmt.Errorf("%w: there is no thread %d", forge.ErrRejected, thread)
	}
	reply := api.CreatePullReviewComment{
		Path: comments[i].Path, NewLineNum: int64(comments[i].LineNum), OldLineNum: int64(comments[i].OldLineNum), Body: body,
	}
	options := api.CreatePullReviewOptions{State: api.ReviewStateComment, Comments: []api.CreatePullReviewComment{reply}}
	return c.submit(ctx, number, options)
}

// Resolve implements [forge.Threads]. Gitea 1.25 has no such call, and its answer is a refusal.
func (c *Client) Resolve(ctx context.Context, _ int, thread int64, resolved bool) error {
	call := c.sdk(ctx).UnresolvePullReviewComment
	if resolved {
		call = c.sdk(ctx).ResolvePullReviewComment
	}
	err := classify(call(c.owner, c.name, thread))
	if statusOf(err) == http.StatusMethodNotAllowed {
		return fmt.Errorf("%w: its API has no call for that", forge.ErrRejected)
	}
	return err
}

// SuggestionInfo implements [forge.Threads]. Gitea has no suggestions.
func (*Client) SuggestionInfo(int) string { return "" }
