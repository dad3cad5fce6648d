package gitlab

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
)

// approvalMark ends the note that goes with an approval. GitLab's own record has no commit, and
// does not tell lensgate's approval from one that the token's owner gave by hand.
var approvalMark = regexp.MustCompile(`<!-- lensgate:approval ([0-9a-f]+) -->\s*$`)

// Approvals implements [forge.Approvals].
func (c *Client) Approvals(ctx context.Context, number int, login string) ([]forge.Approval, error) {
	state, err := get[api.MergeRequestApprovals](ctx, c, c.path("merge_requests/%d/approvals", number), nil)
	if err != nil || len(state.ApprovedBy) == 0 {
		return nil, err
	}
	notes, err := c.notes(ctx, number)
	var ours []forge.Approval
	for _, approver := range state.ApprovedBy {
		if approver == nil || approver.User == nil || login != "" && !strings.EqualFold(approver.User.Username, login) {
			continue
		}
		for _, note := range slices.Backward(notes) {
			mark := approvalMark.FindStringSubmatch(note.Body)
			if mark != nil && note.Author.ID == approver.User.ID {
				ours = append(ours, forge.Approval{ID: note.ID, Commit: mark[1]})
				break
			}
		}
	}
	return ours, err
}

// Approve implements [forge.Approvals].
func (c *Client) Approve(ctx context.Context, number int, commit, text string) error {
	err := c.approve(ctx, number, commit)
	if !forge.IsRefusal(err) && err != nil {
		return errors.Join(err, c.unapprove(ctx, number)) // it may have been given
	}
	if err != nil {
		return err
	}
	if err := c.AddComment(ctx, number, text+"\n\n<!-- lensgate:approval "+commit+" -->"); err != nil {
		return errors.Join(err, c.unapprove(ctx, number)) // without its note, no later run would withdraw it
	}
	return nil
}

// approve first takes back any approval of an earlier commit, since GitLab refuses a second.
func (c *Client) approve(ctx context.Context, number int, commit string) error {
	if err := c.unapprove(ctx, number); err != nil {
		return err
	}
	path := c.path("merge_requests/%d/approve", number)
	_, err := create[struct{}](ctx, c, path, api.ApproveMergeRequestOptions{SHA: &commit})
	return err
}

func (c *Client) unapprove(ctx context.Context, number int) error {
	err := c.write(ctx, http.MethodPost, c.path("merge_requests/%d/unapprove", number), nil)
	if statusOf(err) == http.StatusNotFound { // there was none
		return nil
	}
	return err
}

// Withdraw implements [forge.Approvals]. The approval's note then says why.
func (c *Client) Withdraw(ctx context.Context, number int, a forge.Approval, why string) error {
	if err := c.unapprove(ctx, number); err != nil {
		return err
	}
	return c.Edit(ctx, number, forge.Ref{ID: a.ID}, why)
}
