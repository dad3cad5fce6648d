package gitea

import (
	"context"
	"fmt"
	"slices"
	"strings"

	api "code.gitea.io/sdk/gitea"

	"github.com/lensgate/lensgate/diff"
	"github.com/lensgate/lensgate/internal/forge"
)

// Hunks implements [forge.Threads]. The listing of files has no patches, so they come from the diff.
func (c *Client) Hunks(ctx context.Context, number int) (map[string][]forge.Hunk, error) {
	patch, err := c.open(ctx, fmt.Sprintf("/pulls/%d.diff", number))
	if err != nil {
		return nil, err
	}
	defer func() { _ = patch.Close() }()
	hunks := map[string][]forge.Hunk{}
	_, err = diff.Parse(patch, func(file *diff.File) error {
		for _, hunk := range file.Hunks {
			hunks[file.Path] = append(hunks[file.Path], spansOf(hunk))
		}
		file.Hunks = nil
		return nil
	})
	return hunks, err
}

func spansOf(hunk diff.Hunk) forge.Hunk {
	spans := forge.Hunk{
		Old: forge.Span{First: hunk.OldStart, Last: hunk.OldStart - 1},
		New: forge.Span{First: hunk.NewStart, Last: hunk.NewStart - 1},
	}
	for line := range strings.Lines(hunk.Body) {
		if line[0] == ' ' || line[0] == '-' {
			spans.Old.Last++
		}
		if line[0] == ' ' || line[0] == '+' {
			spans.New.Last++
		}
	}
	return spans
}

func (c *Client) listReviews(ctx context.Context, number int) ([]*api.PullReview, error) {
	return listAll(func(r *api.PullReview) int64 { return r.ID }, func(o api.ListOptions) ([]*api.PullReview, error) {
		return checked(c.sdk(ctx).ListPullReviews(c.owner, c.name, int64(number), api.ListPullReviewsOptions{ListOptions: o}))
	})
}

// Reviews implements [forge.Threads].
func (c *Client) Reviews(ctx context.Context, number int) ([]forge.PostedReview, error) {
	listed, err := c.listReviews(ctx, number)
	var reviews []forge.PostedReview
	for _, r := range listed {
		if r.State != api.ReviewStateRequestReview {
			remark := newRemark(r.ID, r.Reviewer, r.Body, r.Submitted, r.Submitted)
			reviews = append(reviews, forge.PostedReview{Remark: remark, Draft: r.State == api.ReviewStatePending})
		}
	}
	return reviews, err
}

// TryReview implements [forge.Threads]. The server takes a remark on any line of any file, and
// shows it beside no code, so the lines are checked here.
func (c *Client) TryReview(ctx context.Context, number int, review forge.Review) error {
	if len(review.Remarks) == 0 {
		return nil
	}
	hunks, err := c.Hunks(ctx, number)
	if err != nil {
		return err
	}
	for _, remark := range review.Remarks {
		shown := slices.ContainsFunc(hunks[remark.File], func(hunk forge.Hunk) bool {
			span := hunk.New
			if remark.Old {
				span = hunk.Old
			}
			return span.First <= remark.Line && remark.Line <= span.Last && (remark.Start == 0 || span.First <= remark.Start)
		})
		if !shown {
			return fmt.Errorf("%w: the diff does not show line %d of %s", forge.ErrRejected, remark.Line, remark.File)
		}
	}
	return nil
}

var reviewStates = map[forge.ReviewKind]api.ReviewStateType{
	forge.Commenting:        api.ReviewStateComment,
	forge.Approving:         api.ReviewStateApproved,
	forge.RequestingChanges: api.ReviewStateRequestChanges,
}

// Review implements [forge.Threads]. A remark has one line, so a range is given its last.
func (c *Client) Review(ctx context.Context, number int, review forge.Review) error {
	if err := c.TryReview(ctx, number, review); err != nil {
		return err
	}
	options := api.CreatePullReviewOptions{State: reviewStates[review.Kind], Body: review.Body, CommitID: review.Commit}
	for _, remark := range review.Remarks {
		comment := api.CreatePullReviewComment{Path: remark.File, Body: remark.Body, NewLineNum: int64(remark.Line)}
		if remark.Old {
			comment.OldLineNum, comment.NewLineNum = comment.NewLineNum, 0
		}
		options.Comments = append(options.Comments, comment)
	}
	return c.submit(ctx, number, options)
}

func (c *Client) submit(ctx context.Context, number int, options api.CreatePullReviewOptions) error {
	if err := options.Validate(); err != nil {
		return fmt.Errorf("%w: %w", forge.ErrRejected, err)
	}
	if err := c.clearDraft(ctx, number); err != nil {
		return err
	}
	return errorOf(c.sdk(ctx).CreatePullReview(c.owner, c.name, int64(number), options))
}

// clearDraft is needed because the server adds a review's remarks one by one to its author's draft,
// and then publishes all of that. What a failed call of ours left there is discarded, and a person's is not.
func (c *Client) clearDraft(ctx context.Context, number int) error {
	reviews, err := c.Reviews(ctx, number)
	if err != nil {
		return err
	}
	for _, review := range reviews {
		if !review.Draft || review.Author != c.Self(ctx) {
			continue
		}
		comments, err := checked(c.sdk(ctx).ListPullReviewComments(c.owner, c.name, int64(number), review.ID))
		if err != nil {
			return err
		}
		isByHand := func(comment *api.PullReviewComment) bool { return !strings.Contains(comment.Body, ownMark) }
		if slices.ContainsFunc(comments, isByHand) {
			return fmt.Errorf("%w: %s has a pending review, which this would publish; submit or discard that first",
				forge.ErrForbidden, review.Author)
		}
		if err := c.DiscardDraft(ctx, number, review.ID); err != nil {
			return err
		}
	}
	return nil
}

// DiscardDraft implements [forge.Threads].
func (c *Client) DiscardDraft(ctx context.Context, number int, id int64) error {
	return ignoreNotFound(classify(c.sdk(ctx).DeletePullReview(c.owner, c.name, int64(number), id)))
}

const approvalMark = ownMark + "approval -->"

// Approvals implements [forge.Approvals].
func (c *Client) Approvals(ctx context.Context, number int, login string) ([]forge.Approval, error) {
	reviews, err := c.listReviews(ctx, number)
	var ours []forge.Approval
	for _, r := range reviews {
		stands := r.State == api.ReviewStateApproved && !r.Dismissed && strings.Contains(r.Body, approvalMark)
		if stands && (login == "" || strings.EqualFold(loginOf(r.Reviewer), login)) {
			ours = append(ours, forge.Approval{ID: r.ID, Commit: r.CommitID})
		}
	}
	return ours, err
}

// Approve implements [forge.Approvals].
func (c *Client) Approve(ctx context.Context, number int, commit, text string) error {
	return c.Review(ctx, number, forge.Review{Commit: commit, Kind: forge.Approving, Body: text + "\n" + approvalMark})
}

// Withdraw implements [forge.Approvals]. Only an administrator may dismiss a review, but its author may delete it.
func (c *Client) Withdraw(ctx context.Context, number int, a forge.Approval, why string) error {
	options := api.DismissPullReviewOptions{Message: why}
	err := classify(c.sdk(ctx).DismissPullReview(c.owner, c.name, int64(number), a.ID, options))
	if forge.IsRefusal(err) {
		return c.DiscardDraft(ctx, number, a.ID)
	}
	return err
}
