package gitlab

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	api "gitlab.com/gitlab-org/api/client-go/v3"

	"github.com/lensgate/lensgate/internal/forge"
)

// Threads implements [forge.Threads].
func (c *Client) Threads(ctx context.Context, number int) ([]forge.Thread, error) {
	mr, err := c.mergeRequest(ctx, number)
	if err != nil {
		return nil, err
	}
	threads, err := c.listThreads(ctx, number, mr.SHA)
	if err != nil {
		return nil, err
	}
	var remarks [][]forge.Remark
	for _, thread := range threads {
		remarks = append(remarks, thread.Remarks)
	}
	return threads, c.addHistory(ctx, number, remarks...)
}

// listThreads lists the discussions of the diff, as they are at a head. GitLab moves each along
// with a push, so one that is left at another head is outdated.
func (c *Client) listThreads(ctx context.Context, number int, head string) ([]forge.Thread, error) {
	discussions, err := list[api.Discussion](ctx, c, c.path("merge_requests/%d/discussions", number), nil)
	var threads []forge.Thread
	for _, discussion := range discussions {
		var thread forge.Thread
		var position *api.NotePosition
		for _, note := range discussion.Notes {
			if note != nil && !note.System && note.Type == api.DiffNote {
				position = cmp.Or(position, note.Position)
				thread.Resolved = note.Resolved // a later reply opens it again
				thread.Remarks = append(thread.Remarks, newRemark(*note))
			}
		}
		if position == nil {
			continue
		}
		thread.ID = thread.Remarks[0].ID
		thread.File = cmp.Or(position.NewPath, position.OldPath)
		thread.Old = position.NewLine == 0 && position.OldLine != 0
		thread.Outdated = position.HeadSHA != head
		if !thread.Outdated {
			thread.Line = int(cmp.Or(position.NewLine, position.OldLine))
		}
		c.discussions.Store(thread.ID, discussion.ID)
		threads = append(threads, thread)
	}
	return threads, err
}

// discussionPath returns the path of a thread, which GitLab knows by an id of another kind.
func (c *Client) discussionPath(ctx context.Context, number int, thread int64) (string, error) {
	if _, known := c.discussions.Load(thread); !known {
		if _, err := c.listThreads(ctx, number, ""); err != nil {
			return "", err
		}
	}
	id, known := c.discussions.Load(thread)
	if !known {
		return "", fmt.Errorf("%w: merge request %d has no thread %d", forge.ErrRejected, number, thread)
	}
	return c.path("merge_requests/%d/discussions/%s", number, api.PathEscape(fmt.Sprint(id))), nil
}

// Reply implements [forge.Threads].
func (c *Client) Reply(ctx context.Context, number int, thread int64, body string) error {
	path, err := c.discussionPath(ctx, number, thread)
	if err != nil {
		return err
	}
	_, err = create[api.Note](ctx, c, path+"/notes", api.AddMergeRequestDiscussionNoteOptions{Body: &body})
	return err
}

// Resolve implements [forge.Threads].
func (c *Client) Resolve(ctx context.Context, number int, thread int64, resolved bool) error {
	path, err := c.discussionPath(ctx, number, thread)
	if err != nil {
		return err
	}
	return c.write(ctx, http.MethodPut, path, api.ResolveMergeRequestDiscussionOptions{Resolved: &resolved})
}

// SuggestionInfo implements [forge.Threads]. GitLab's fence counts from the thread's last line, whatever its range.
func (*Client) SuggestionInfo(lines int) string {
	const mostAbove = 100
	if lines-1 > mostAbove {
		return ""
	}
	return fmt.Sprintf("suggestion:-%d+0", max(lines-1, 0))
}
