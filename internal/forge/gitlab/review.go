package gitlab

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
)

// reviewMark ends the note that stands for a review, since GitLab's API has no such thing.
// Its draft notes will not do: publishing them also publishes any that the token's owner has begun.
const reviewMark = "\n\n<!-- lensgate:end of review -->"

// Reviews implements [forge.Threads].
func (c *Client) Reviews(ctx context.Context, number int) ([]forge.PostedReview, error) {
	notes, err := c.notes(ctx, number)
	var reviews []forge.PostedReview
	for _, note := range notes {
		body, isReview := strings.CutSuffix(note.Body, reviewMark)
		if isReview {
			note.Body = body
			reviews = append(reviews, forge.PostedReview{Remark: newRemark(note)})
		}
	}
	return reviews, err
}

// positions returns the position of each of a review's remarks, or why the review cannot be posted.
func (c *Client) positions(ctx context.Context, number int, review forge.Review) ([]*api.PositionOptions, error) {
	if review.Kind == forge.RequestingChanges {
		return nil, fmt.Errorf("%w: lensgate cannot request changes on GitLab; send the remarks as a comment", forge.ErrRejected)
	}
	if len(review.Remarks) == 0 {
		return nil, nil
	}
	v, err := c.versionAt(ctx, number, review.Commit)
	if err != nil {
		return nil, err
	}
	positions := make([]*api.PositionOptions, len(review.Remarks))
	for i, remark := range review.Remarks {
		positions[i], err = v.position(remark)
		if err != nil {
			return nil, err
		}
	}
	return positions, nil
}

// TryReview implements [forge.Threads], by GitLab's own diff. It writes nothing.
func (c *Client) TryReview(ctx context.Context, number int, review forge.Review) error {
	_, err := c.positions(ctx, number, review)
	return err
}

// DiscardDraft implements [forge.Threads]. No draft is ever made.
func (*Client) DiscardDraft(context.Context, int, int64) error { return nil }

// Review implements [forge.Threads]. It starts the threads one by one, and writes the review's
// own note last. If it is cut short, calling it again posts only what is missing.
func (c *Client) Review(ctx context.Context, number int, review forge.Review) error {
	positions, err := c.positions(ctx, number, review)
	if err != nil {
		return err
	}
	started, err := c.startThreads(ctx, number, review, positions)
	if err == nil && review.Kind == forge.Approving {
		err = c.approve(ctx, number, review.Commit)
	}
	if err == nil && strings.TrimSpace(review.Body) != "" {
		err = c.AddComment(ctx, number, review.Body+reviewMark)
	}
	if forge.IsRefusal(err) { // A refusal promises the caller that nothing was posted.
		for _, note := range started {
			err = errors.Join(err, c.Delete(ctx, number, note))
		}
	}
	return err
}

// startThreads returns the notes that it made, even with an error.
func (c *Client) startThreads(
	ctx context.Context, number int, review forge.Review, at []*api.PositionOptions,
) ([]forge.Ref, error) {
	if len(review.Remarks) == 0 {
		return nil, nil
	}
	threads, err := c.listThreads(ctx, number, review.Commit)
	if err != nil {
		return nil, err
	}
	self := c.Self(ctx)
	var started []forge.Ref
	for i, remark := range review.Remarks {
		isThere := slices.ContainsFunc(threads, func(t forge.Thread) bool {
			first := t.Remarks[0]
			samePlace := !t.Outdated && t.File == remark.File && (t.Line == remark.Line || t.Line == 0)
			if !samePlace || first.Author != self {
				return false
			}
			return strings.TrimSpace(first.Body) == strings.TrimSpace(withoutQuickActions(remark.Body))
		})
		if isThere {
			continue
		}
		discussion, err := c.startThread(ctx, number, remark.Body, *at[i])
		if err != nil {
			return started, err
		}
		if len(discussion.Notes) > 0 && discussion.Notes[0] != nil {
			started = append(started, forge.Ref{ID: discussion.Notes[0].ID, InThread: true})
		}
	}
	return started, nil
}

// startThread falls back on the whole file if GitLab rejects lines that its diff shows.
func (c *Client) startThread(ctx context.Context, number int, body string, at api.PositionOptions) (api.Discussion, error) {
	path := c.path("merge_requests/%d/discussions", number)
	options := api.CreateMergeRequestDiscussionOptions{Body: &body, Position: &at}
	discussion, err := create[api.Discussion](ctx, c, path, options)
	if !errors.Is(err, forge.ErrRejected) {
		return discussion, err
	}
	at.PositionType = new("file")
	at.OldLine, at.NewLine, at.LineRange = nil, nil, nil
	return create[api.Discussion](ctx, c, path, options)
}
