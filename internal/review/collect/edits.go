package collect

import "context"

// A commitSource can name the files whose uncommitted edits it leaves out.
type commitSource interface {
	EditsLeftOut(ctx context.Context) map[string]bool
}

// EditsLeftOut names the files whose uncommitted edits a source leaves out, if the source can tell.
func EditsLeftOut(ctx context.Context, source any) map[string]bool {
	commits, canTell := source.(commitSource)
	if !canTell {
		return nil
	}
	return commits.EditsLeftOut(ctx)
}
