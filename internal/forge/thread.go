package forge

import "context"

// Threads is the discussion of a pull request's lines.
type Threads interface {
	// Threads lists them, oldest first.
	Threads(ctx context.Context, number int) ([]Thread, error)
	// Hunks returns, for each file, the lines that can be remarked on. These are the
	// forge's own, which need not be git's, and a large file may have none.
	Hunks(ctx context.Context, number int) (map[string][]Hunk, error)
	// Reviews lists the reviews, oldest first, with the token's own draft if it has one.
	Reviews(ctx context.Context, number int) ([]PostedReview, error)
	// Review posts remarks together. With [ErrRejected], none of them was posted.
	Review(ctx context.Context, number int, review Review) error
	// TryReview returns the error that Review would, and posts nothing that others can see.
	// If it is cut short, it may leave a draft.
	TryReview(ctx context.Context, number int, review Review) error
	// DiscardDraft removes the token's own draft, which would keep it from reviewing.
	DiscardDraft(ctx context.Context, number int, id int64) error
	Reply(ctx context.Context, number int, thread int64, body string) error
	// Resolve marks a thread as dealt with, or as open again.
	Resolve(ctx context.Context, number int, thread int64, resolved bool) error
	// SuggestionInfo returns the info string of a fence that replaces a remark's lines
	// with one click, or "" if the forge has none.
	SuggestionInfo(lines int) string
}

// A Thread is a remark on some code, and the replies to it. Its id is that of the first.
type Thread struct {
	ID   int64  `json:"id"`
	File string `json:"file"`
	// Line is 0 if it is on the whole file, or outdated. Old means a line of the base.
	Line     int  `json:"line"`
	Old      bool `json:"old_side,omitempty"`
	Outdated bool `json:"outdated"`
	// Resolved is left unset by a forge that is a [ResolvedLister].
	Resolved bool `json:"resolved,omitempty"`
	// Hunk is the forge's copy of the diff, up to the line that was commented on.
	Hunk    string   `json:"diff_hunk"`
	Remarks []Remark `json:"comments"`
}

// A ResolvedLister is a forge whose list of threads does not say which of them are resolved.
type ResolvedLister interface {
	// ResolvedThreads returns the ids of those that are.
	ResolvedThreads(ctx context.Context, number int) ([]int64, error)
}

// A Hunk is the lines that one part of a diff shows, of the base and of the head.
type Hunk struct{ Old, New Span }

// A Span is a run of lines. It is empty if Last is less than First.
type Span struct{ First, Last int }

// A Review is remarks on one commit that are posted together.
type Review struct {
	Commit  string
	Kind    ReviewKind
	Body    string
	Remarks []LineRemark
}

// A ReviewKind is a review's verdict.
type ReviewKind string

// The kinds of review.
const (
	Commenting        ReviewKind = "COMMENT"
	Approving         ReviewKind = "APPROVE"
	RequestingChanges ReviewKind = "REQUEST_CHANGES"
)

// A LineRemark starts a thread on lines of one hunk.
type LineRemark struct {
	File, Body string
	// Line is the last of its lines, and Start the first if there are several.
	Start, Line int
	Old         bool // they are lines of the base
}

// A PostedReview is a review without its remarks.
type PostedReview struct {
	Remark
	Draft bool
}

// Approvals keeps lensgate's own approval of a pull request.
type Approvals interface {
	// Approvals lists lensgate's approvals under a login, or under any if it is "".
	Approvals(ctx context.Context, number int, login string) ([]Approval, error)
	Approve(ctx context.Context, number int, commit, text string) error
	Withdraw(ctx context.Context, number int, a Approval, why string) error
}

// An Approval is one that lensgate gave, and that has not been withdrawn.
type Approval struct {
	ID     int64
	Commit string
}
