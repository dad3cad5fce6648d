package hosted

import (
	"context"
	"fmt"
	"slices"

	"github.com/lensgate/lensgate/internal/forge"
)

// findCommentThread finds the thread of a comment whose event does not name it.
func (r *run) findCommentThread(ctx context.Context) error {
	if r.event.Ignored != "" || r.event.Comment == nil || !r.event.Comment.ThreadUnknown {
		return nil
	}
	threads, err := r.Forge.Threads(ctx, r.event.Number)
	if err != nil {
		return fmt.Errorf("read the threads of pull request %d: %w", r.event.Number, err)
	}
	comment := *r.event.Comment
	for _, thread := range threads {
		if slices.ContainsFunc(thread.Remarks, func(remark forge.Remark) bool { return remark.ID == comment.ID }) {
			comment.Thread = thread.ID
		}
	}
	r.event.Comment = &comment
	return nil
}
